package jcuda.runtime;

import org.jspecify.annotations.Nullable;

/** Code that a stream runs on a thread of the driver. It must not call CUDA. */
public interface cudaHostFn {
  /** Runs with the object that was queued beside it. */
  void call(@Nullable Object userData);
}
