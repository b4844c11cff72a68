package dev.ferrogpu;

import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.PinnedNatives;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * Host memory that the device reads and writes directly. A copy that is given this, or a buffer
 * that views it, needs no staging.
 */
public final class PinnedMemory extends Resource {
  private final long offset;
  private final long bytes;

  PinnedMemory(Gpu gpu, Handle handle, long bytes) {
    this(gpu, handle, true, 0, bytes);
  }

  private PinnedMemory(Gpu gpu, Handle handle, boolean owner, long offset, long bytes) {
    super(gpu, handle, owner);
    this.offset = offset;
    this.bytes = bytes;
  }

  /** The size in bytes. */
  public long byteSize() {
    return bytes;
  }

  /**
   * A view of {@code size} bytes from {@code from} on. It ends with this memory.
   *
   * @throws IndexOutOfBoundsException if they don't lie within it
   */
  public PinnedMemory slice(long from, long size) {
    Objects.checkFromIndexSize(from, size, bytes);
    return new PinnedMemory(gpu, handle, false, offset + from, size);
  }

  /** As {@link #slice(long, long)}. */
  public PinnedMemory slice(int from, int size) {
    return slice((long) from, (long) size);
  }

  /** As {@link #slice(long, long)}. */
  public PinnedMemory slice(int from, long size) {
    return slice((long) from, size);
  }

  /** As {@link #slice(long, long)}. */
  public PinnedMemory slice(long from, int size) {
    return slice(from, (long) size);
  }

  /**
   * The contents, in the native byte order. The buffer and all views of it stay valid after this
   * memory is closed; the pages are freed once none of them is reachable.
   *
   * @throws IllegalStateException if the size is 2 GiB or more; take a {@link #slice} first
   */
  public ByteBuffer buffer() {
    if (bytes > Integer.MAX_VALUE) {
      throw new IllegalStateException(this + " is too large for one buffer; view it in slices");
    }
    Handle pages = PinnedNatives.pages(handle).collectable();
    ByteBuffer view = (ByteBuffer) PinnedNatives.view(pages, offset, bytes);
    pages.outlive(view);
    return view.order(ByteOrder.nativeOrder());
  }

  @Override
  public String toString() {
    return "PinnedMemory[" + bytes + " bytes]";
  }

  HostRange range(long size) {
    if (size > bytes) {
      throw new IllegalArgumentException("the copy is of " + size + " bytes, too many for " + this);
    }
    return HostRange.pinned(handle, offset);
  }
}
