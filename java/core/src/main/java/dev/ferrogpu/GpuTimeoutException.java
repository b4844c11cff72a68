package dev.ferrogpu;

/** A wait for the device outlasted its timeout. The queued work goes on. */
public final class GpuTimeoutException extends GpuException {
  private static final long serialVersionUID = 1;

  /** A wait that timed out. */
  public GpuTimeoutException(String message) {
    super(message);
  }
}
