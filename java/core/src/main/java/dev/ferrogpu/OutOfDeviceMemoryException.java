package dev.ferrogpu;

/** An allocation did not fit, even with the pool emptied. The {@link Gpu} stays usable. */
public final class OutOfDeviceMemoryException extends GpuException {
  private static final long serialVersionUID = 1;

  /** A failure that the driver function {@code call} reported. */
  public OutOfDeviceMemoryException(String message, String call, String errorName, int errorCode) {
    super(message, call, errorName, errorCode);
  }
}
