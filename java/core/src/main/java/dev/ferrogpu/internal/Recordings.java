package dev.ferrogpu.internal;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Knows which threads are within {@code Gpu.record}, whose work is recorded and not run. */
public final class Recordings {
  /** Spares all calls the thread-local look-up while no thread records. */
  private static final AtomicInteger UNDER_WAY = new AtomicInteger();

  private static final ThreadLocal<@Nullable Handle> RECORDER = new ThreadLocal<>();

  private Recordings() {}

  /** The recorder that this thread's launches, fills and device copies go to, if any. */
  public static @Nullable Handle current() {
    return UNDER_WAY.get() == 0 ? null : RECORDER.get();
  }

  /** Called before work that a recording can't hold. */
  public static void refuse() {
    if (current() != null) {
      throw new IllegalStateException(
          "this call can't be recorded: a recording holds launches, fills and copies within the"
              + " device. Make it before or after gpu.record");
    }
  }

  /** Runs {@code work} with {@code recorder} as this thread's, or with none. */
  public static void record(@Nullable Handle recorder, Runnable work) {
    Handle outer = current();
    UNDER_WAY.incrementAndGet();
    try {
      RECORDER.set(recorder);
      work.run();
    } finally {
      RECORDER.set(outer);
      UNDER_WAY.decrementAndGet();
    }
  }
}
