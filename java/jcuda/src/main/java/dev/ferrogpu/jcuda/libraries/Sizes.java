package dev.ferrogpu.jcuda.libraries;

import static jcuda.cudaDataType.CUDA_C_16BF;
import static jcuda.cudaDataType.CUDA_C_16F;
import static jcuda.cudaDataType.CUDA_C_32F;
import static jcuda.cudaDataType.CUDA_C_32I;
import static jcuda.cudaDataType.CUDA_C_64F;
import static jcuda.cudaDataType.CUDA_R_16BF;
import static jcuda.cudaDataType.CUDA_R_16F;
import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.cudaDataType.CUDA_R_32I;
import static jcuda.cudaDataType.CUDA_R_64F;

import jcuda.jcublas.cublasComputeType;
import jcuda.jcudnn.cudnnBackendAttributeType;

/** The bytes of an untyped argument whose type another argument gives. */
public final class Sizes {
  private Sizes() {}

  /** Returns the size of a scalar of a {@code cudaDataType}; 0 if no scalar has that type. */
  public static int of(int dataType) {
    return isComplex(dataType) ? 2 * real(dataType) : real(dataType);
  }

  /** Returns the size of such a scalar's real part. */
  public static int real(int dataType) {
    return switch (dataType) {
      case CUDA_R_16F, CUDA_C_16F, CUDA_R_16BF, CUDA_C_16BF -> 2;
      case CUDA_R_32F, CUDA_C_32F, CUDA_R_32I, CUDA_C_32I -> 4;
      case CUDA_R_64F, CUDA_C_64F -> 8;
      default -> 0;
    };
  }

  private static boolean isComplex(int dataType) {
    return switch (dataType) {
      case CUDA_C_16F, CUDA_C_16BF, CUDA_C_32F, CUDA_C_32I, CUDA_C_64F -> true;
      default -> false;
    };
  }

  /**
   * Returns the size of {@code alpha} and {@code beta} in {@code cublasGemmEx}, for either kind of
   * compute type.
   */
  public static int scale(int computeType, int resultType) {
    int real =
        switch (computeType) {
          case CUDA_R_16F,
              cublasComputeType.CUBLAS_COMPUTE_16F,
              cublasComputeType.CUBLAS_COMPUTE_16F_PEDANTIC ->
              2;
          // A double result needs a double scale, also with compute types that came after 12.6.
          default -> real(resultType) == 8 ? 8 : 4;
        };
    return isComplex(resultType) ? 2 * real : real;
  }

  /** Returns the size of {@code count} elements of a {@code cudnnBackendAttributeType}. */
  public static long attributes(int type, long count) {
    return LibraryCall.bytes(count, attribute(type));
  }

  private static int attribute(int type) {
    return switch (type) {
      case cudnnBackendAttributeType.CUDNN_TYPE_BOOLEAN,
          cudnnBackendAttributeType.CUDNN_TYPE_CHAR ->
          1;
      case cudnnBackendAttributeType.CUDNN_TYPE_HANDLE,
          cudnnBackendAttributeType.CUDNN_TYPE_INT64,
          cudnnBackendAttributeType.CUDNN_TYPE_DOUBLE,
          cudnnBackendAttributeType.CUDNN_TYPE_VOID_PTR,
          cudnnBackendAttributeType.CUDNN_TYPE_BACKEND_DESCRIPTOR ->
          8;
      case cudnnBackendAttributeType.CUDNN_TYPE_FRACTION -> 16;
      default -> 4;
    };
  }
}
