package jcuda.runtime;

import org.jspecify.annotations.Nullable;

/**
 * Code that runs on a thread of the driver once a stream's work has ended. It must not call CUDA.
 */
public interface cudaStreamCallback {
  /** Runs with the stream, its {@link cudaError}, and the object that was queued beside it. */
  void call(@Nullable cudaStream_t stream, int status, @Nullable Object userData);
}
