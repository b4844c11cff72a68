package dev.ferrogpu;

import dev.ferrogpu.internal.Handle;

/**
 * Something that a {@link Gpu} made. It is freed when it is closed, when its Gpu is closed, or else
 * after it has become unreachable. Any thread may use it.
 */
public abstract class Resource implements AutoCloseable {
  final Gpu gpu;
  final Handle handle;

  /** False for a view of part of another resource. */
  final boolean owner;

  Resource(Gpu gpu, Handle handle, boolean owner) {
    this.gpu = gpu;
    this.handle = handle;
    this.owner = owner;
  }

  /** The Gpu, or scope of one, that this belongs to. */
  public final Gpu gpu() {
    return gpu;
  }

  /** Whether this can still be used. Once it can't, calls throw {@link IllegalStateException}. */
  public final boolean isOpen() {
    return handle.isOpen();
  }

  /**
   * Frees this resource once the work that is queued on it is done. Closing it again, or closing a
   * view such as a slice, does nothing.
   */
  @Override
  public void close() {
    if (owner) {
      handle.close();
    }
  }
}
