package jcuda.jcudnn;

/** The type that {@link JCudnn#cudnnSetCallback} names. Nothing calls it. */
public interface cudnnCallback {
  /** Takes one message of the log, with its {@link cudnnSeverity}. */
  void call(int sev, Object udata, cudnnDebug dbg, String msg);
}
