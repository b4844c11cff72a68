package dev.ferrogpu.internal;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Image;
import dev.ferrogpu.Program;
import dev.ferrogpu.Raster;
import dev.ferrogpu.Resource;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.Texture;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lets {@code dev.ferrogpu.cuda} use what {@code dev.ferrogpu} keeps from its users. */
public abstract class Friend {
  private static @Nullable Friend instance;

  /** Called once, as {@link Gpu} is initialised. */
  public static void introduce(Friend friend) {
    instance = friend;
  }

  /** Needs a {@link Gpu} to exist. */
  public static Friend get() {
    return Objects.requireNonNull(instance);
  }

  public abstract Handle handle(Gpu gpu);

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
}
