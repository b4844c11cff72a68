package dev.ferrogpu;

import dev.ferrogpu.internal.Handle;

/**
 * Something that a {@link Gpu} made. It is freed when it is closed, when its Gpu is closed, or else
 * after it has become unreachable. Any thread may use it.
 */
public abstract class Resource implements AutoCloseable {
  /** What made this. {@link #gpu()} may have changed since. */
  final Gpu gpu;

  final Handle handle;

  /** False for a view of part of another resource. */
  final boolean owner;

  Resource(Gpu gpu, Handle handle, boolean owner) {
    this.gpu = gpu;
    this.handle = handle;
    this.owner = owner;
    if (owner) {
      gpu.noteOrigin(handle, this);
    }
  }

  /** The Gpu, or scope of one, that this belongs to. */
  public final Gpu gpu() {
    Gpu heir = handle.heir;
    return heir == null || isLent() ? gpu : heir;
  }

  /** Whether this is a view for a scope of something that the scope doesn't own. */
  boolean isLent() {
    return false;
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
