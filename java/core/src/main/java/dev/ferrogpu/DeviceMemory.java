package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.MemoryNatives;
import dev.ferrogpu.internal.RecordLayout;
import dev.ferrogpu.internal.RecordingNatives;
import dev.ferrogpu.internal.Recordings;
import dev.ferrogpu.internal.Region;
import dev.ferrogpu.internal.Segments;
import dev.ferrogpu.internal.Span;
import java.nio.Buffer;
import java.util.concurrent.CompletableFuture;

/**
 * Linear memory on a device, of any element type.
 *
 * <p>A copy covers all of this memory; take a {@linkplain TypedMemory#slice slice} for less. A
 * buffer must have exactly that much remaining, and its position doesn't move. It may be of this
 * element type, or a {@code ByteBuffer}, which for types wider than a byte must be in the native
 * order.
 *
 * <p>The {@code as…} methods reinterpret the memory, and throw {@link IllegalArgumentException} if
 * it isn't whole elements of the new type. Closing their result is closing this.
 */
public abstract class DeviceMemory extends Resource {
  final Span span;
  final ElementType type;
  private final int elementBytes;

  DeviceMemory(Span span, ElementType type) {
    this(span, type, type.bytes);
  }

  /** Each element is {@code elementBytes} long, and made of values of {@code type}. */
  DeviceMemory(Span span, ElementType type, int elementBytes) {
    super(span.gpu(), span.handle(), span.owner());
    if ((span.offset() | span.bytes()) % type.bytes != 0) {
      throw new IllegalArgumentException(
          "%d bytes at offset %d are not whole %ss".formatted(span.bytes(), span.offset(), type));
    }
    this.span = span;
    this.type = type;
    this.elementBytes = elementBytes;
  }

  /** The number of elements. */
  public final long length() {
    return span.bytes() / elementBytes;
  }

  /** The size in bytes. */
  public final long byteSize() {
    return span.bytes();
  }

  /** Copies from a buffer, and has read it on return. */
  public final void upload(Buffer from) {
    region().upload(HostRange.toRead(from, type, byteSize() / type.bytes));
  }

  /** Copies from the start of pinned memory, and has read it on return. */
  public final void upload(PinnedMemory from) {
    region().upload(from.range(byteSize()));
  }

  /** Waits for the work that writes this memory, and copies it into a buffer. */
  public final void download(Buffer to) {
    region().download(HostRange.toWrite(to, type, byteSize() / type.bytes));
  }

  /** Waits for the work that writes this memory, and copies it to the start of pinned memory. */
  public final void download(PinnedMemory to) {
    region().download(to.range(byteSize()));
  }

  /**
   * Copies from a {@code java.lang.foreign.MemorySegment} of as many bytes, and has read it on
   * return. Its arena can't be closed meanwhile. The type is {@code Object} since Java 17 has no
   * such class.
   */
  public final void uploadSegment(Object from) {
    region().upload(Segments.toRead(from, byteSize()));
  }

  /**
   * Waits for the work that writes this memory, and copies it into a segment, as {@link
   * #uploadSegment} takes one.
   */
  public final void downloadSegment(Object to) {
    region().download(Segments.toWrite(to, byteSize()));
  }

  /** Queues a copy from a buffer, which must not change until the future completes. */
  public final CompletableFuture<Void> uploadAsync(Buffer from) {
    return region().uploadAsync(HostRange.toRead(from, type, byteSize() / type.bytes));
  }

  /** Queues a copy from pinned memory, which must not change until the future completes. */
  public final CompletableFuture<Void> uploadAsync(PinnedMemory from) {
    return region().uploadAsync(from.range(byteSize()));
  }

  /** Queues a copy into a buffer. Work that is queued later doesn't change what arrives. */
  public final <B extends Buffer> CompletableFuture<B> downloadAsync(B to) {
    return region().downloadAsync(HostRange.toWrite(to, type, byteSize() / type.bytes), to);
  }

  /** Queues a copy into pinned memory. Work that is queued later doesn't change what arrives. */
  public final CompletableFuture<PinnedMemory> downloadAsync(PinnedMemory to) {
    return region().downloadAsync(to.range(byteSize()), to);
  }

  /** Queues a copy of the texels of an image, which must be as many bytes. */
  public final void copyFrom(Raster from) {
    region().copyFrom(from.region());
  }

  /**
   * The {@code CUdeviceptr} of the first element, or the {@code cl_mem} of the whole allocation.
   * Waits for the work queued on this memory. Nothing checks or orders what is done with the
   * result, and it dangles once the memory is closed.
   */
  public final long nativeHandle() {
    long start = MemoryNatives.expose(handle, span.stream().handle);
    return gpu.device().backend() == Backend.CUDA ? start + span.offset() : start;
  }

  /** The same bytes as booleans. */
  public final BooleanMemory asBooleans() {
    return new BooleanMemory(span);
  }

  /** The same bytes as bytes. */
  public final ByteMemory asBytes() {
    return new ByteMemory(span);
  }

  /** The same bytes as shorts. */
  public final ShortMemory asShorts() {
    return new ShortMemory(span);
  }

  /** The same bytes as chars. */
  public final CharMemory asChars() {
    return new CharMemory(span);
  }

  /** The same bytes as ints. */
  public final IntMemory asInts() {
    return new IntMemory(span);
  }

  /** The same bytes as longs. */
  public final LongMemory asLongs() {
    return new LongMemory(span);
  }

  /** The same bytes as floats. */
  public final FloatMemory asFloats() {
    return new FloatMemory(span);
  }

  /** The same bytes as doubles. */
  public final DoubleMemory asDoubles() {
    return new DoubleMemory(span);
  }

  /** The same bytes as structs, which the host sees as records. */
  public final <R extends Record> StructMemory<R> asStructs(Class<R> recordType) {
    RecordLayout<R> layout = RecordLayout.of(recordType);
    if (span.bytes() % layout.bytes() != 0) {
      throw new IllegalArgumentException(
          "%d bytes are not whole structs of %d".formatted(span.bytes(), layout.bytes()));
    }
    return new StructMemory<>(span, layout);
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + "[" + length() + "]";
  }

  final Region region() {
    return span.rows(span.bytes(), 1, span.bytes());
  }

  final void fillBits(long bits) {
    Handle recorder = Recordings.current();
    if (recorder == null) {
      MemoryNatives.fill(
          handle, span.stream().handle, span.offset(), span.bytes(), bits, type.bytes);
    } else {
      RecordingNatives.addFill(recorder, handle, span.offset(), span.bytes(), bits, type.bytes);
    }
  }
}
