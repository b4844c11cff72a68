package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.NestedArray;
import dev.ferrogpu.internal.Span;
import java.lang.reflect.Array;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * What device memory can do once its element type is known.
 *
 * @param <A> the Java array of that type
 * @param <M> the class of the memory itself
 */
public abstract class TypedMemory<A, M extends TypedMemory<A, M>> extends DeviceMemory {
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  private final Function<Span, M> viewer;

  TypedMemory(Span span, ElementType type, Function<Span, M> viewer) {
    super(span, type);
    this.viewer = viewer;
  }

  /**
   * A view of {@code length} elements from {@code offset} on. It ends with this memory.
   *
   * @throws IndexOutOfBoundsException if they don't lie within it
   */
  public final M slice(long offset, long length) {
    Objects.checkFromIndexSize(offset, length, length());
    return viewer.apply(span.slice(offset * type.bytes, length * type.bytes));
  }

  /** As {@link #slice(long, long)}. */
  public final M slice(int offset, int length) {
    return slice((long) offset, (long) length);
  }

  /** As {@link #slice(long, long)}. */
  public final M slice(int offset, long length) {
    return slice((long) offset, length);
  }

  /** As {@link #slice(long, long)}. */
  public final M slice(long offset, int length) {
    return slice(offset, (long) length);
  }

  /** The same memory, with its copies and fills going to {@code stream}. */
  public final M on(Stream stream) {
    return viewer.apply(span.on(Objects.requireNonNull(stream, "stream")));
  }

  /** Copies from an array of the same length, and has read it on return. */
  public final void upload(A from) {
    region().upload(HostRange.ofWhole(from, type, length()));
  }

  /** Copies {@link #length()} elements from {@code from[offset]} on. */
  public final void upload(A from, int offset) {
    region().upload(HostRange.of(from, type, offset, length()));
  }

  /**
   * Copies from rows, one after the other, and has read them on return.
   *
   * @throws IllegalArgumentException unless they are all as long, and together as long as this
   */
  public final void upload(A[] rows) {
    region().upload(range(new NestedArray(rows)));
  }

  /** As {@link #upload(Object[])}, from slices of rows. */
  public final void upload(A[][] slices) {
    region().upload(range(new NestedArray(slices)));
  }

  /**
   * Waits for the work that writes this memory, and returns a copy of it.
   *
   * @throws IllegalStateException if it is too long for an array
   */
  public final A download() {
    A values = newArray();
    download(values);
    return values;
  }

  /** Waits for the work that writes this memory, and copies it to an array of the same length. */
  public final void download(A to) {
    region().download(HostRange.ofWhole(to, type, length()));
  }

  /** Waits for the work that writes this memory, and copies it to {@code to[offset]} and on. */
  public final void download(A to, int offset) {
    region().download(HostRange.of(to, type, offset, length()));
  }

  /**
   * Waits for the work that writes this memory, and copies it to rows, one after the other.
   *
   * @throws IllegalArgumentException unless they are all as long, and together as long as this
   */
  public final void download(A[] rows) {
    region().download(range(new NestedArray(rows)));
  }

  /** As {@link #download(Object[])}, to slices of rows. */
  public final void download(A[][] slices) {
    region().download(range(new NestedArray(slices)));
  }

  /**
   * Queues a copy from an array, without waiting for earlier work. The array has been read on
   * return; the future completes when the device has the values.
   */
  public final CompletableFuture<Void> uploadAsync(A from) {
    return region().uploadAsync(HostRange.ofWhole(from, type, length()));
  }

  /** Queues a copy into a new array. Work that is queued later doesn't change what arrives. */
  public final CompletableFuture<A> downloadAsync() {
    return downloadAsync(newArray());
  }

  /** Queues a copy into an array, which must be left alone until the future completes. */
  public final CompletableFuture<A> downloadAsync(A to) {
    return region().downloadAsync(HostRange.ofWhole(to, type, length()), to);
  }

  /** Queues a copy from memory of the same length, which may overlap this. */
  public final void copyFrom(M from) {
    region().copyFrom(from.region());
  }

  @SuppressWarnings("unchecked") // Each subclass names itself as M.
  final M holding(A values) {
    return handle.closedOnFailure(
        () -> {
          upload(values);
          return (M) this;
        });
  }

  private HostRange range(NestedArray array) {
    return HostRange.ofRows(array, type, length());
  }

  @SuppressWarnings("unchecked") // Each subclass pairs A with its element type.
  private A newArray() {
    if (length() > LONGEST_ARRAY) {
      throw new IllegalStateException(this + " is too long for one array; download it in slices");
    }
    return (A) Array.newInstance(type.primitive, (int) length());
  }
}
