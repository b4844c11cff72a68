package jcuda.jcublas;

import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_SUCCESS;

import dev.ferrogpu.jcuda.internal.Checks;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.function.IntConsumer;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;

/** The legacy API's last error, and its copies of arrays of complex numbers. */
final class JCublasCalls {
  /** What {@link #checkError} took from cuBLAS, until the program asks for it. */
  private static final ThreadLocal<Integer> TAKEN = new ThreadLocal<>();

  private JCublasCalls() {}

  /** Throws the error of the call that has just returned, if exceptions are enabled. */
  static void checkError(String name) {
    int status = JCublas.takeError();
    if (status != CUBLAS_STATUS_SUCCESS) {
      TAKEN.set(status);
    }
    JCublas.LIBRARY.check(name, status);
  }

  static int cublasGetError() {
    int status = JCublas.takeError();
    Integer taken = TAKEN.get();
    TAKEN.remove();
    return status == CUBLAS_STATUS_SUCCESS && taken != null ? taken : status;
  }

  static void printVector(int n, Pointer x) {
    printMatrix(n, x, 1);
  }

  static void printMatrix(int cols, Pointer matrix, int rows) {
    float[] values = new float[Math.multiplyExact(rows, cols)];
    JCublas.cublasGetVector(values.length, Sizeof.FLOAT, matrix, 1, Pointer.to(values), 1);
    StringBuilder text = new StringBuilder();
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < cols; column++) {
        text.append(String.format(Locale.ROOT, "%2.1f  ", values[column * rows + row]));
      }
      text.append(System.lineSeparator());
    }
    System.out.print(text);
  }

  static int cublasSetVector(int n, Object[] x, int offset, int incx, Pointer y, int incy) {
    return cublasSetMatrix(1, n, x, offset, incx, y, incy);
  }

  static int cublasGetVector(int n, Pointer x, int incx, Object[] y, int offset, int incy) {
    return cublasGetMatrix(1, n, x, incx, y, offset, incy);
  }

  /** {@code from} is a {@code cuComplex[]} or a {@code cuDoubleComplex[]}. */
  static int cublasSetMatrix(
      int rows, int cols, Object[] from, int offset, int lda, Pointer to, int ldb) {
    HostMatrix host = new HostMatrix(Checks.present(from, "A"), offset, rows, cols, lda);
    if (!host.isValid()) {
      return JCublas.LIBRARY.check("cublasSetMatrix", CUBLAS_STATUS_INVALID_VALUE);
    }
    ByteBuffer packed = host.room();
    host.forEachIndex(
        index -> {
          if (from[index] instanceof cuComplex single) {
            packed.putFloat(single.x).putFloat(single.y);
          } else {
            cuDoubleComplex value = (cuDoubleComplex) Checks.present(from[index], "A[i]");
            packed.putDouble(value.x).putDouble(value.y);
          }
        });
    return JCublas.cublasSetMatrix(
        rows, cols, host.size(), Pointer.to(packed), Math.max(rows, 1), to, ldb);
  }

  /**
   * {@code to} is a {@code cuComplex[]} or a {@code cuDoubleComplex[]}, whose objects are changed.
   */
  static int cublasGetMatrix(
      int rows, int cols, Pointer from, int lda, Object[] to, int offset, int ldb) {
    HostMatrix host = new HostMatrix(Checks.present(to, "B"), offset, rows, cols, ldb);
    if (!host.isValid()) {
      return JCublas.LIBRARY.check("cublasGetMatrix", CUBLAS_STATUS_INVALID_VALUE);
    }
    ByteBuffer packed = host.room();
    int status =
        JCublas.cublasGetMatrix(
            rows, cols, host.size(), from, lda, Pointer.to(packed), Math.max(rows, 1));
    if (status == CUBLAS_STATUS_SUCCESS) {
      host.forEachIndex(
          index -> {
            if (to[index] instanceof cuComplex single) {
              single.x = packed.getFloat();
              single.y = packed.getFloat();
            } else {
              cuDoubleComplex value = (cuDoubleComplex) Checks.present(to[index], "B[i]");
              value.x = packed.getDouble();
              value.y = packed.getDouble();
            }
          });
    }
    return status;
  }

  /** A matrix within an array of complex numbers, whose columns start {@code stride} apart. */
  @SuppressWarnings("ArrayRecordComponent") // It lives for one call, and is never compared.
  private record HostMatrix(Object[] values, int offset, int rows, int cols, int stride) {
    boolean isValid() {
      return offset >= 0 && rows >= 0 && cols >= 0 && stride >= Math.max(rows, 1);
    }

    int size() {
      return 2 * (values instanceof cuComplex[] ? Sizeof.FLOAT : Sizeof.DOUBLE);
    }

    /** Checks the array's length, and returns room for the matrix without gaps. */
    ByteBuffer room() {
      Checks.holds(
          values,
          rows == 0 || cols == 0 ? 0 : offset + (cols - 1L) * stride + rows,
          "the complex array");
      return ByteBuffer.allocate(Math.multiplyExact(rows * cols, size()))
          .order(ByteOrder.nativeOrder());
    }

    void forEachIndex(IntConsumer action) {
      for (int column = 0; column < cols; column++) {
        for (int row = 0; row < rows; row++) {
          action.accept(offset + column * stride + row);
        }
      }
    }
  }
}
