package dev.ferrogpu;

import dev.ferrogpu.internal.Friend;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.ImageNatives;
import dev.ferrogpu.internal.MemoryNatives;

/** This package's side of {@link Friend}. */
final class Insider extends Friend {
  @Override
  public Handle handle(Gpu gpu) {
    return gpu.handle;
  }

  @Override
  public Handle handle(Resource resource) {
    return resource.handle;
  }

  @Override
  public long[] texels(Raster raster) {
    return raster.texels();
  }

  @Override
  public long[] texels(DeviceMemory memory, TexelFormat format) {
    if (!format.isHeldBy(memory.type) || memory.byteSize() % format.bytes() != 0) {
      throw new IllegalArgumentException(memory + " doesn't hold texels of " + format);
    }
    return memory.span.texels(format, memory.byteSize() / format.bytes(), 1, 0);
  }

  @Override
  public long[] encode(Sampler sampler) {
    return sampler.encode();
  }

  @Override
  public Sampler sampler(long[] encoded) {
    return new Sampler(encoded);
  }

  @Override
  public Program program(Gpu gpu, Handle handle) {
    return new Program(gpu, handle);
  }

  @Override
  public ByteMemory memory(Gpu gpu, Handle handle, boolean owner) {
    return new ByteMemory(Span.of(gpu, handle, MemoryNatives.bytes(handle), owner));
  }

  @Override
  public Image image(Gpu gpu, Handle handle) {
    return new Image(gpu, handle, ImageShape.decode(ImageNatives.shape(handle)));
  }

  @Override
  public Texture texture(Gpu gpu, Handle handle) {
    return new Texture(gpu, handle);
  }

  @Override
  public Stream stream(Gpu gpu, Handle handle) {
    return new Stream(gpu, handle, true);
  }
}
