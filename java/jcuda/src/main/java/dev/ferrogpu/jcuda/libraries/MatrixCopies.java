package dev.ferrogpu.jcuda.libraries;

import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_MAPPING_ERROR;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_SUCCESS;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaStream_t;
import org.jspecify.annotations.Nullable;

/**
 * {@code cublasSetMatrix} and its kin as copies of the runtime API, which checks the host's range
 * and uses the transfer engine. A vector is a matrix of one row.
 *
 * @param stream null for the calls that take none
 */
public record MatrixCopies(int kind, @Nullable cudaStream_t stream) {
  /** Returns whether {@code host} has a known size: it is not a bare native address. */
  public static boolean takes(@Nullable Pointer host) {
    return host != null && PointerAccess.capacity(host) >= 0;
  }

  /** Returns the copies to the device of the calls that take no stream. */
  public static MatrixCopies upload() {
    return new MatrixCopies(cudaMemcpyHostToDevice, null);
  }

  /** Returns the copies to the device on a stream. */
  public static MatrixCopies upload(@Nullable cudaStream_t stream) {
    return new MatrixCopies(cudaMemcpyHostToDevice, stream == null ? new cudaStream_t() : stream);
  }

  /** Returns the copies to the host of the calls that take no stream. */
  public static MatrixCopies download() {
    return new MatrixCopies(cudaMemcpyDeviceToHost, null);
  }

  /** Returns the copies to the host on a stream. */
  public static MatrixCopies download(@Nullable cudaStream_t stream) {
    return new MatrixCopies(cudaMemcpyDeviceToHost, stream == null ? new cudaStream_t() : stream);
  }

  /** Copies a matrix whose columns lie {@code lda} and {@code ldb} elements apart. */
  public int copy(long rows, long cols, long size, Pointer from, long lda, Pointer to, long ldb) {
    if (rows < 0 || cols < 0 || size <= 0 || lda <= 0 || ldb <= 0) {
      return CUBLAS_STATUS_INVALID_VALUE;
    }
    if (rows == 0 || cols == 0) {
      return CUBLAS_STATUS_SUCCESS;
    }
    try {
      long width = Math.multiplyExact(rows, size);
      int code =
          cols == 1 || (lda == rows && ldb == rows)
              ? flat(to, from, Math.multiplyExact(width, cols))
              : pitched(
                  to,
                  Math.multiplyExact(ldb, size),
                  from,
                  Math.multiplyExact(lda, size),
                  width,
                  cols);
      return code == cudaError.cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
    } catch (ArithmeticException e) {
      return CUBLAS_STATUS_INVALID_VALUE;
    } catch (CudaException e) {
      // The runtime API's exceptions are enabled, but cuBLAS's setting is the one that counts.
      return CUBLAS_STATUS_MAPPING_ERROR;
    }
  }

  private int flat(Pointer to, Pointer from, long bytes) {
    return stream == null
        ? JCuda.cudaMemcpy(to, from, bytes, kind)
        : JCuda.cudaMemcpyAsync(to, from, bytes, kind, stream);
  }

  private int pitched(
      Pointer to, long toPitch, Pointer from, long fromPitch, long width, long height) {
    return stream == null
        ? JCuda.cudaMemcpy2D(to, toPitch, from, fromPitch, width, height, kind)
        : JCuda.cudaMemcpy2DAsync(to, toPitch, from, fromPitch, width, height, kind, stream);
  }
}
