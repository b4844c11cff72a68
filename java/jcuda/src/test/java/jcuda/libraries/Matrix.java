package jcuda.libraries;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Random;
import java.util.function.BiPredicate;

/** A complex matrix in column-major order, with the plain algorithms that tests compare with. */
final class Matrix {
  final int rows;
  final int cols;
  final double[] re;
  final double[] im;

  Matrix(int rows, int cols) {
    this.rows = rows;
    this.cols = cols;
    re = new double[rows * cols];
    im = new double[rows * cols];
  }

  static Matrix scalar(double re, double im) {
    Matrix result = new Matrix(1, 1);
    result.re[0] = re;
    result.im[0] = im;
    return result;
  }

  static Matrix identity(int n) {
    Matrix result = new Matrix(n, n);
    for (int i = 0; i < n; i++) {
      result.re[i * n + i] = 1;
    }
    return result;
  }

  /** Its parts are multiples of 1/64 between -1 and 1, which a float holds exactly. */
  static Matrix random(Random random, boolean complex, int rows, int cols) {
    Matrix result = new Matrix(rows, cols);
    for (int i = 0; i < rows * cols; i++) {
      result.re[i] = random.nextInt(-64, 65) / 64.0;
      result.im[i] = complex ? random.nextInt(-64, 65) / 64.0 : 0;
    }
    return result;
  }

  /** Returns the product of matrices, or with {@code other} as a scalar if that is 1 by 1. */
  Matrix times(Matrix other) {
    if (other.re.length == 1 && cols != 1) {
      return shaped(re.length, 1).times(other).shaped(rows, cols);
    }
    assertEquals(cols, other.rows);
    Matrix result = new Matrix(rows, other.cols);
    for (int column = 0; column < other.cols; column++) {
      for (int k = 0; k < cols; k++) {
        for (int row = 0; row < rows; row++) {
          int a = k * rows + row;
          int b = column * cols + k;
          result.re[column * rows + row] += re[a] * other.re[b] - im[a] * other.im[b];
          result.im[column * rows + row] += re[a] * other.im[b] + im[a] * other.re[b];
        }
      }
    }
    return result;
  }

  Matrix plus(Matrix other) {
    Matrix result = new Matrix(rows, cols);
    for (int i = 0; i < re.length; i++) {
      result.re[i] = re[i] + other.re[i];
      result.im[i] = im[i] + other.im[i];
    }
    return result;
  }

  /** Returns the first numbers in another shape. */
  Matrix shaped(int newRows, int newCols) {
    Matrix result = new Matrix(newRows, newCols);
    System.arraycopy(re, 0, result.re, 0, result.re.length);
    System.arraycopy(im, 0, result.im, 0, result.im.length);
    return result;
  }

  Matrix columns(int first, int count) {
    Matrix result = new Matrix(rows, count);
    System.arraycopy(re, first * rows, result.re, 0, result.re.length);
    System.arraycopy(im, first * rows, result.im, 0, result.im.length);
    return result;
  }

  Matrix transposed() {
    return mirrored(1);
  }

  /** Returns the conjugate transpose. */
  Matrix adjoint() {
    return mirrored(-1);
  }

  private Matrix mirrored(int imaginarySign) {
    Matrix result = new Matrix(/* rows= */ cols, /* cols= */ rows);
    for (int i = 0; i < re.length; i++) {
      int mirror = i % rows * cols + i / rows;
      result.re[mirror] = re[i];
      result.im[mirror] = imaginarySign * im[i];
    }
    return result;
  }

  /** Returns a copy with zeros wherever {@code kept} refuses the row and column. */
  Matrix where(BiPredicate<Integer, Integer> kept) {
    Matrix result = new Matrix(rows, cols);
    for (int i = 0; i < re.length; i++) {
      if (kept.test(i % rows, i / rows)) {
        result.re[i] = re[i];
        result.im[i] = im[i];
      }
    }
    return result;
  }

  Matrix lower() {
    return where((row, column) -> row >= column);
  }

  /** Returns the square matrix that has this vector on its diagonal. */
  Matrix diagonal() {
    Matrix result = new Matrix(rows, rows);
    for (int i = 0; i < rows; i++) {
      result.re[i * rows + i] = re[i];
      result.im[i * rows + i] = im[i];
    }
    return result;
  }

  /** Adds so much to the diagonal that this matrix and its triangles are well conditioned. */
  Matrix dominant() {
    return plus(identity(rows).times(scalar(2 * rows, 0)));
  }
}
