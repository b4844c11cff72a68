package jcuda.jcublas;

import static jcuda.cudaDataType.CUDA_C_32F;
import static jcuda.cudaDataType.CUDA_C_64F;
import static jcuda.cudaDataType.CUDA_R_16F;
import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.cudaDataType.CUDA_R_32I;
import static jcuda.cudaDataType.CUDA_R_64F;

import dev.ferrogpu.jcuda.internal.Checks;

/**
 * Before CUDA 11, a {@code cudaDataType} gave the precision of {@code cublasGemmEx}. JCuda's
 * methods without {@code _new} still take one.
 */
final class JCublas2Calls {
  /** The bits of a math mode that are not flags. */
  private static final int MODE_BITS = 0xf;

  private JCublas2Calls() {}

  static int cublasMigrateComputeType_new(cublasHandle handle, int dataType, int[] computeType) {
    Checks.holds(computeType, 1, "computeType");
    int migrated = computeType(handle, dataType);
    if (migrated == dataType) {
      return JCublas2.LIBRARY.check(
          "cublasMigrateComputeType", cublasStatus.CUBLAS_STATUS_NOT_SUPPORTED);
    }
    computeType[0] = migrated;
    return cublasStatus.CUBLAS_STATUS_SUCCESS;
  }

  /** Returns the {@link cublasComputeType} for a data type. Other values are left to cuBLAS. */
  static int computeType(cublasHandle handle, int dataType) {
    int[] mode = {cublasMath.CUBLAS_DEFAULT_MATH};
    JCublas2.cublasGetMathMode(handle, mode);
    // Each pedantic compute type follows its plain one.
    int pedantic = (mode[0] & MODE_BITS) == cublasMath.CUBLAS_PEDANTIC_MATH ? 1 : 0;
    return switch (dataType) {
      case CUDA_R_16F -> cublasComputeType.CUBLAS_COMPUTE_16F + pedantic;
      case CUDA_R_32F, CUDA_C_32F -> cublasComputeType.CUBLAS_COMPUTE_32F + pedantic;
      case CUDA_R_64F, CUDA_C_64F -> cublasComputeType.CUBLAS_COMPUTE_64F + pedantic;
      case CUDA_R_32I -> cublasComputeType.CUBLAS_COMPUTE_32I + pedantic;
      default -> dataType;
    };
  }
}
