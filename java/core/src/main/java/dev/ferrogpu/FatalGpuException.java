package dev.ferrogpu;

/**
 * The {@link Gpu} is lost with all its memory, as after a kernel's illegal access. Closing it is
 * still safe.
 */
public final class FatalGpuException extends GpuException {
  private static final long serialVersionUID = 1;

  private final boolean restartRequired;

  /** A failure that the driver function {@code call} reported. */
  public FatalGpuException(
      String message, String call, String errorName, int errorCode, boolean restartRequired) {
    super(message, call, errorName, errorCode);
    this.restartRequired = restartRequired;
  }

  /** Whether only a new process can use the device again; if not, a new {@link Gpu} can. */
  public boolean restartRequired() {
    return restartRequired;
  }
}
