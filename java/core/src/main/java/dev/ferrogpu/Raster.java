package dev.ferrogpu;

import dev.ferrogpu.cuda.PitchedMemory;
import dev.ferrogpu.internal.Allocations;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.NestedArray;
import dev.ferrogpu.internal.Region;
import dev.ferrogpu.internal.Span;
import dev.ferrogpu.internal.TextureNatives;
import java.nio.Buffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Rows of texels on a device: an {@link Image}, or CUDA's pitched memory.
 *
 * <p>On the host, texels lie without gaps: channel by channel, then row by row, then slice by
 * slice. The array or buffer must be of exactly that size, and of the channels' type. Bytes do for
 * any format, and ints for four 8-bit channels, with the first channel in the low byte. For
 * channels wider than a byte, a {@code ByteBuffer} must be in the native order.
 */
public abstract sealed class Raster extends Resource permits Image, PitchedMemory {
  private final TexelFormat format;
  final int[] size;

  /** Null for an image. */
  private final @Nullable Span storage;

  private final long pitch;

  Raster(Gpu gpu, Handle handle, boolean owner, TexelFormat format, int[] size) {
    super(gpu, handle, owner);
    this.format = format;
    this.size = size;
    storage = null;
    pitch = 0;
  }

  /** Rows in {@code memory} that start {@code pitch} bytes apart. Closing this closes it. */
  protected Raster(ByteMemory memory, TexelFormat format, int width, int height, long pitch) {
    super(memory.gpu, memory.handle, memory.owner);
    this.format = format;
    this.pitch = pitch;
    size = new int[] {width, height, 1};
    storage = memory.span;
  }

  /** What each texel holds. */
  public final TexelFormat format() {
    return format;
  }

  /** The texels in a row. */
  public final int width() {
    return size[0];
  }

  /** The rows in a slice. */
  public final int height() {
    return size[1];
  }

  /** The slices, layers or faces. */
  public final int depth() {
    return size[2];
  }

  /** The size of the texels in bytes, without gaps. */
  public final long byteSize() {
    return (long) size[0] * size[1] * size[2] * format.bytes();
  }

  /** Copies from bytes, and has read them on return. */
  public final void upload(byte[] from) {
    region().upload(range(from, ElementType.BYTE));
  }

  /** Copies from shorts, and has read them on return. */
  public final void upload(short[] from) {
    region().upload(range(from, ElementType.SHORT));
  }

  /** Copies from ints, and has read them on return. */
  public final void upload(int[] from) {
    region().upload(range(from, ElementType.INT));
  }

  /** Copies from floats, and has read them on return. */
  public final void upload(float[] from) {
    region().upload(range(from, ElementType.FLOAT));
  }

  /**
   * Copies from a nested array of primitives, such as a {@code float[height][width]} or a {@code
   * float[depth][height][width]}, and has read it on return. A texel's channels lie side by side in
   * a row, or along one more axis.
   *
   * @throws IllegalArgumentException if the array has another shape or type
   */
  public final void upload(Object[] rows) {
    region().upload(range(new NestedArray(rows)));
  }

  /** Copies what remains of a buffer, and has read it on return. */
  public final void upload(Buffer from) {
    ElementType type = typeFor(from);
    region().upload(HostRange.toRead(from, type, byteSize() / type.bytes));
  }

  /** Waits for the work that writes the texels, and copies them to bytes. */
  public final void download(byte[] to) {
    region().download(range(to, ElementType.BYTE));
  }

  /** Waits for the work that writes the texels, and copies them to shorts. */
  public final void download(short[] to) {
    region().download(range(to, ElementType.SHORT));
  }

  /** Waits for the work that writes the texels, and copies them to ints. */
  public final void download(int[] to) {
    region().download(range(to, ElementType.INT));
  }

  /** Waits for the work that writes the texels, and copies them to floats. */
  public final void download(float[] to) {
    region().download(range(to, ElementType.FLOAT));
  }

  /**
   * Waits for the work that writes the texels, and copies them to a nested array that is shaped as
   * for {@link #upload(Object[])}.
   */
  public final void download(Object[] rows) {
    region().download(range(new NestedArray(rows)));
  }

  /** Waits for the work that writes the texels, and copies them to what remains of a buffer. */
  public final void download(Buffer to) {
    ElementType type = typeFor(to);
    region().download(HostRange.toWrite(to, type, byteSize() / type.bytes));
  }

  /** Queues a copy from a buffer, which must not change until the future completes. */
  public final CompletableFuture<Void> uploadAsync(Buffer from) {
    ElementType type = typeFor(from);
    return region().uploadAsync(HostRange.toRead(from, type, byteSize() / type.bytes));
  }

  /** Queues a copy into a buffer. Work that is queued later doesn't change what arrives. */
  public final <B extends Buffer> CompletableFuture<B> downloadAsync(B to) {
    ElementType type = typeFor(to);
    return region().downloadAsync(HostRange.toWrite(to, type, byteSize() / type.bytes), to);
  }

  /** Queues a copy from memory of as many bytes. */
  public final void copyFrom(DeviceMemory from) {
    region().copyFrom(from.region());
  }

  /** Queues a copy from texels of the same format and size. */
  public final void copyFrom(Raster from) {
    if (!format.equals(from.format) || !Arrays.equals(size, from.size)) {
      throw new IllegalArgumentException("can't copy " + from + " over " + this);
    }
    region().copyFrom(from.region());
  }

  /**
   * These texels as a kernel samples them. The texture keeps them alive.
   *
   * @throws IllegalArgumentException if the settings contradict each other or the format
   * @throws UnsupportedOperationException if the back end lacks one of them
   */
  public final Texture texture(Sampler sampler) {
    return new Texture(
        gpu(),
        Allocations.make(
            () -> TextureNatives.create(gpu().handle, handle, texels(), sampler.encode())));
  }

  @Override
  public final String toString() {
    return "%s[%d x %d x %d, %s]"
        .formatted(getClass().getSimpleName(), size[0], size[1], size[2], format);
  }

  Region region() {
    return Objects.requireNonNull(storage).rows((long) width() * format.bytes(), height(), pitch);
  }

  /** What a texture samples, as {@code wire.rs} reads it. */
  long[] texels() {
    return Objects.requireNonNull(storage).texels(format, width(), height(), pitch);
  }

  private HostRange range(Object array, ElementType given) {
    ElementType type = format.isHeldBy(given) ? given : format.type().element;
    return HostRange.ofWhole(array, type, byteSize() / type.bytes);
  }

  private HostRange range(NestedArray array) {
    ElementType type = format.isHeldBy(array.type()) ? array.type() : format.type().element;
    int each = format.bytes() / type.bytes;
    if (type == array.type()
        && !array.hasShape(depth(), height(), width() * each)
        && !array.hasShape(depth(), height(), width(), each)) {
      throw new IllegalArgumentException(
          "%s needs a %s%s[%d][%d], not a %s"
              .formatted(
                  this,
                  type,
                  depth() > 1 ? "[" + depth() + "]" : "",
                  height(),
                  width() * each,
                  array));
    }
    return HostRange.ofRows(array, type, byteSize() / type.bytes);
  }

  private ElementType typeFor(Buffer buffer) {
    boolean ints = buffer instanceof IntBuffer && format.isHeldBy(ElementType.INT);
    return ints ? ElementType.INT : format.type().element;
  }
}
