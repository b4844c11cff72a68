package dev.ferrogpu.jcuda.libraries;

import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaError;

/**
 * Device memory that stands in for a Java array during one call. The library may use it on any
 * stream, so each copy waits for the whole device. Failures throw {@link CudaException}.
 */
public final class DeviceCopy implements AutoCloseable {
  private final Pointer pointer = new Pointer();

  /** Allocates the memory. */
  public DeviceCopy(long bytes) {
    check(JCuda.cudaMalloc(pointer, Math.max(bytes, 1)));
  }

  /** Returns the memory's address. */
  public Pointer pointer() {
    return pointer;
  }

  /** Fills the start of the memory, for the work that is queued next. */
  public void upload(Pointer host, long bytes) {
    check(JCuda.cudaMemcpy(pointer, host, bytes, cudaMemcpyHostToDevice));
    check(JCuda.cudaDeviceSynchronize());
  }

  /** Reads the start of the memory, once all queued work is done. */
  public void download(Pointer host, long bytes) {
    check(JCuda.cudaDeviceSynchronize());
    check(JCuda.cudaMemcpy(host, pointer, bytes, cudaMemcpyDeviceToHost));
  }

  @Override
  public void close() {
    JCuda.cudaFree(pointer);
  }

  private static void check(int code) {
    if (code != cudaError.cudaSuccess) {
      throw new CudaException(cudaError.stringFor(code));
    }
  }
}
