package dev.ferrogpu;

/**
 * A failure of a driver, a compiler or the native library.
 *
 * <p>Mistakes in a call are reported as Java reports them elsewhere, with {@link
 * IllegalArgumentException}, {@link IllegalStateException} and {@link IndexOutOfBoundsException}.
 */
public class GpuException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String call;
  private final String errorName;
  private final int errorCode;

  /** A failure that no driver reported. */
  public GpuException(String message) {
    this(message, "", "", 0);
  }

  /** A failure that the driver function {@code call} reported. */
  public GpuException(String message, String call, String errorName, int errorCode) {
    super(message);
    this.call = call;
    this.errorName = errorName;
    this.errorCode = errorCode;
  }

  /** The driver function that failed, such as {@code cuMemAlloc}; empty if none did. */
  public String call() {
    return call;
  }

  /** The driver's name for the error, such as {@code CUDA_ERROR_OUT_OF_MEMORY}; or empty. */
  public String errorName() {
    return errorName;
  }

  /** The driver's code for the error; 0 if no driver reported one. */
  public int errorCode() {
    return errorCode;
  }
}
