package jcuda.driver;

import org.jspecify.annotations.Nullable;

/** Work on the host that a stream or graph runs in its turn. */
public interface CUhostFn {
  /** Runs on a thread of the driver, and must not call CUDA. An exception is logged. */
  void call(@Nullable Object userData);
}
