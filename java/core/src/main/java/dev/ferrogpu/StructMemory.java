package dev.ferrogpu;

import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.RecordLayout;
import dev.ferrogpu.internal.Span;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * Device memory of C structs, which the host sees as records. A kernel takes it as a pointer to the
 * struct, and takes one record as the struct by value.
 *
 * <p>A record's components are the struct's members, in the same order, and with the same names or
 * all of them in snake case. Each is a primitive, another record, a {@link VectorType}, or an array
 * of these with an {@link ArrayLength}. In a named module, the record's package must be open to
 * {@code dev.ferrogpu}.
 *
 * <p>The first launch that passes a record's class to a parameter has the kernel's compiler check
 * each member's name, type and offset, and throws {@link IllegalArgumentException} for one that
 * differs. That costs one more compile, which the disk cache keeps. PTX and cubin have no types.
 *
 * @param <R> the record
 */
public final class StructMemory<R extends Record> extends DeviceMemory {
  final RecordLayout<R> layout;

  StructMemory(Span span, RecordLayout<R> layout) {
    super(span, layout.elementType(), layout.bytes());
    this.layout = layout;
  }

  /** The class of the records. */
  public Class<R> recordType() {
    return layout.type();
  }

  /**
   * A view of {@code length} structs from {@code offset} on. It ends with this memory.
   *
   * @throws IndexOutOfBoundsException if they don't lie within it
   */
  public StructMemory<R> slice(long offset, long length) {
    Objects.checkFromIndexSize(offset, length, length());
    return new StructMemory<>(span.slice(offset * layout.bytes(), length * layout.bytes()), layout);
  }

  /** As {@link #slice(long, long)}. */
  public StructMemory<R> slice(int offset, int length) {
    return slice((long) offset, (long) length);
  }

  /** As {@link #slice(long, long)}. */
  public StructMemory<R> slice(int offset, long length) {
    return slice((long) offset, length);
  }

  /** As {@link #slice(long, long)}. */
  public StructMemory<R> slice(long offset, int length) {
    return slice(offset, (long) length);
  }

  /** The same memory, with its copies going to {@code stream}. */
  public StructMemory<R> on(Stream stream) {
    return new StructMemory<>(span.on(Objects.requireNonNull(stream, "stream")), layout);
  }

  /** Copies from a list of the same length, and has read it on return. */
  public void upload(List<R> from) {
    region().upload(range(layout.pack(from, length())));
  }

  /**
   * Waits for the work that writes this memory, and returns a copy of it.
   *
   * @throws IllegalStateException if it is 2 GiB or more; download it in slices
   */
  public List<R> download() {
    ByteBuffer bytes = layout.room(length());
    region().download(range(bytes));
    return layout.unpack(bytes);
  }

  /** Queues a copy into a new list. Work that is queued later doesn't change what arrives. */
  public CompletableFuture<List<R>> downloadAsync() {
    ByteBuffer bytes = layout.room(length());
    return region().downloadAsync(range(bytes), bytes).thenApply(layout::unpack);
  }

  /** Queues a copy from memory of the same length, which may overlap this. */
  public void copyFrom(StructMemory<R> from) {
    region().copyFrom(from.region());
  }

  private HostRange range(ByteBuffer bytes) {
    return HostRange.toWrite(bytes, type, byteSize() / type.bytes);
  }
}
