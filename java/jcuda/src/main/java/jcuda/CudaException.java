package jcuda;

/** A call failed while exceptions were enabled. The message starts with the result's name. */
public class CudaException extends RuntimeException {
  // JCuda's value, so that its serialized exceptions can be read.
  private static final long serialVersionUID = 1587809813906124159L;

  /** Makes an exception with a message. */
  public CudaException(String message) {
    super(message);
  }

  /** Makes an exception with a message and a cause. */
  public CudaException(String message, Throwable cause) {
    super(message, cause);
  }
}
