package jcuda.libraries;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.cudaDataType;

/** The four element types, by their letters in BLAS. */
enum Precision {
  S(4, false, cudaDataType.CUDA_R_32F),
  D(8, false, cudaDataType.CUDA_R_64F),
  C(8, true, cudaDataType.CUDA_C_32F),
  Z(16, true, cudaDataType.CUDA_C_64F);

  final int bytes;
  final boolean complex;
  final int dataType;

  Precision(int bytes, boolean complex, int dataType) {
    this.bytes = bytes;
    this.complex = complex;
    this.dataType = dataType;
  }

  Precision real() {
    return this == S || this == C ? S : D;
  }

  /** Returns a pointer into a Java array that holds the matrix. */
  Pointer inArray(Matrix matrix) {
    ByteBuffer packed =
        ByteBuffer.allocate(matrix.re.length * bytes).order(ByteOrder.nativeOrder());
    for (int i = 0; i < matrix.re.length; i++) {
      put(packed, matrix.re[i]);
      if (complex) {
        put(packed, matrix.im[i]);
      }
    }
    return Pointer.to(packed.array());
  }

  private void put(ByteBuffer packed, double value) {
    if (real() == S) {
      packed.putFloat((float) value);
    } else {
      packed.putDouble(value);
    }
  }

  Matrix read(ByteBuffer packed, int rows, int cols) {
    Matrix matrix = new Matrix(rows, cols);
    for (int i = 0; i < rows * cols; i++) {
      matrix.re[i] = real() == S ? packed.getFloat() : packed.getDouble();
      matrix.im[i] = !complex ? 0 : real() == S ? packed.getFloat() : packed.getDouble();
    }
    return matrix;
  }

  /** Returns a scalar as the calls take it that pass it by value. */
  Object byValue(Matrix scalar) {
    return switch (this) {
      case S -> (Object) (float) scalar.re[0];
      case D -> (Object) scalar.re[0];
      case C -> cuComplex.cuCmplx((float) scalar.re[0], (float) scalar.im[0]);
      case Z -> cuDoubleComplex.cuCmplx(scalar.re[0], scalar.im[0]);
    };
  }

  void assertClose(Matrix expected, Matrix actual) {
    double tolerance = real() == S ? 1e-4 : 1e-11;
    assertEquals(expected.re.length, actual.re.length);
    for (int i = 0; i < expected.re.length; i++) {
      double allowed = tolerance * (1 + Math.hypot(expected.re[i], expected.im[i]));
      assertEquals(expected.re[i], actual.re[i], allowed, "real part " + i);
      assertEquals(expected.im[i], actual.im[i], allowed, "imaginary part " + i);
    }
  }
}
