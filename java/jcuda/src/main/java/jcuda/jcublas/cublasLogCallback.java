package jcuda.jcublas;

/** The type that {@link JCublas2#cublasSetLoggerCallback} names. Nothing calls it. */
public interface cublasLogCallback {
  /** Takes one line of the log. */
  void call(String msg);
}
