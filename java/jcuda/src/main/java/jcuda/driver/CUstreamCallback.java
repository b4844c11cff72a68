package jcuda.driver;

import org.jspecify.annotations.Nullable;

/** Work on the host that follows a stream's earlier work, whether or not that succeeded. */
public interface CUstreamCallback {
  /**
   * Runs on a thread of the driver, and must not call CUDA. An exception is logged.
   *
   * @param status the stream's {@link CUresult}
   */
  void call(@Nullable CUstream hStream, int status, @Nullable Object userData);
}
