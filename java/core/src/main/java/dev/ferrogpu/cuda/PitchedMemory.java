package dev.ferrogpu.cuda;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Raster;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;

/**
 * Rows of texels in linear memory, padded so that each starts aligned. A kernel can both take it as
 * a pointer, stepping {@link #pitch()} bytes from row to row, and sample it as a 2D texture.
 */
public final class PitchedMemory extends Raster {
  /** The largest texture alignment of any CUDA device, and what {@code cuMemAllocPitch} uses. */
  private static final long ALIGNMENT = 512;

  private final ByteMemory memory;
  private final long pitch;

  private PitchedMemory(ByteMemory memory, TexelFormat format, int width, int height, long pitch) {
    super(memory, format, width, height, pitch);
    this.memory = memory;
    this.pitch = pitch;
  }

  static PitchedMemory allocate(Gpu gpu, TexelFormat format, int width, int height) {
    long pitch = ((long) width * format.bytes() + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (width < 1 || height < 1 || pitch > Long.MAX_VALUE / height) {
      throw new IllegalArgumentException("pitched memory can't be " + width + " x " + height);
    }
    return new PitchedMemory(gpu.bytes(pitch * height), format, width, height, pitch);
  }

  /** Bytes from the start of one row to the start of the next. */
  public long pitch() {
    return pitch;
  }

  /** All the bytes, with the padding. Closing them closes this. */
  public ByteMemory memory() {
    return memory;
  }

  /** The same memory, with its copies going to {@code stream}. */
  public PitchedMemory on(Stream stream) {
    return new PitchedMemory(memory.on(stream), format(), width(), height(), pitch);
  }
}
