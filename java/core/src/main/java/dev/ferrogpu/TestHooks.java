package dev.ferrogpu;

import dev.ferrogpu.internal.GpuNatives;
import dev.ferrogpu.internal.Origins;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * What a test framework needs to watch a {@link Gpu}, as {@code @GpuTest} does. Set each hook
 * before the Gpu is used, since its scopes take over those that are set when they are opened.
 */
public final class TestHooks {
  // This is public because build tools put a test library on the class path, outside any module.

  /**
   * An object that is still open.
   *
   * @param object says what it is
   * @param stack the calls that made it, from the first one outside the library
   */
  public record Leak(String object, List<StackTraceElement> stack) {}

  private TestHooks() {}

  /** Turns checked mode on or off, whatever {@code FERROGPU_CHECK} says. */
  public static void setChecked(Gpu gpu, boolean checked) {
    GpuNatives.setGuards(gpu.handle, checked);
  }

  /** Tells {@code listener} of each source that has been compiled. */
  public static void onCompile(Gpu gpu, Consumer<Source> listener) {
    gpu.onCompile = Objects.requireNonNull(listener, "listener");
  }

  /** Notes where each object is made from now on. */
  public static void traceOrigins(Gpu gpu) {
    gpu.origins = new Origins();
  }

  /** Returns what has been made since {@link #traceOrigins} and is still open, oldest first. */
  public static List<Leak> leaks(Gpu gpu) {
    Origins origins = gpu.origins;
    return origins == null ? List.of() : origins.openIn(gpu.handle);
  }
}
