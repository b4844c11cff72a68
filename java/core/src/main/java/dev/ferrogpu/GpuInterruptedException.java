package dev.ferrogpu;

/**
 * The thread was interrupted while it waited for the device. Its interrupt flag stays set, and the
 * queued work goes on.
 */
public final class GpuInterruptedException extends GpuException {
  private static final long serialVersionUID = 1;

  /** An interrupted wait. */
  public GpuInterruptedException(String message) {
    super(message);
  }
}
