package dev.ferrogpu.internal;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.ChannelType;
import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Program;
import dev.ferrogpu.Raster;
import dev.ferrogpu.Resource;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;
import dev.ferrogpu.StructMemory;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.Texture;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The one way by which other packages reach what {@code dev.ferrogpu} keeps from its users. The
 * module exports this package to ferrogpu's own modules only.
 */
public abstract class Internals {
  private static @Nullable Internals registered;

  /** Makes the instance a constant, so that the JIT compiles its methods to field reads. */
  private static final class Holder {
    static final Internals INSTANCE = initialized();

    private Holder() {}
  }

  /** Called once, as {@link Gpu} is initialized. */
  public static void register(Internals internals) {
    registered = internals;
  }

  public static Internals get() {
    return Holder.INSTANCE;
  }

  private static Internals initialized() {
    try {
      MethodHandles.lookup().ensureInitialized(Gpu.class);
    } catch (IllegalAccessException e) {
      throw new LinkageError("Gpu is public", e);
    }
    return Objects.requireNonNull(registered);
  }

  public abstract Handle handle(Gpu gpu);

  public abstract boolean isScope(Gpu gpu);

  /** The outermost that has been closed among a Gpu or scope and those that it was opened from. */
  public abstract @Nullable Gpu closedOwner(Gpu gpu);

  public abstract Handle handle(Resource resource);

  public abstract long[] texels(Raster raster);

  public abstract long[] texels(DeviceMemory memory, TexelFormat format);

  public abstract long[] encode(Sampler sampler);

  public abstract Sampler sampler(long[] encoded);

  public abstract Program program(Gpu gpu, Handle handle);

  public abstract ByteMemory memory(Gpu gpu, Handle handle, boolean owner);

  public abstract Image image(Gpu gpu, Handle handle);

  public abstract Texture texture(Gpu gpu, Handle handle);

  public abstract Stream stream(Gpu gpu, Handle handle);

  public abstract Span span(DeviceMemory memory);

  public abstract ElementType type(DeviceMemory memory);

  public abstract ElementType type(ChannelType channel);

  public abstract int code(ChannelType channel);

  public abstract TexelFormat format(long channelType, long channels);

  public abstract long[] encode(Grid grid);

  public abstract String[] encode(Source source);

  public abstract DeviceMemory memory(Span span, ElementType type);

  public abstract RecordLayout<?> layout(StructMemory<?> memory);

  public abstract @Nullable String structDifference(
      Kernel kernel, int parameter, RecordLayout<?> layout);

  public abstract Completions completions(Stream stream);
}
