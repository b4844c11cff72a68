package jcuda;

/** A complex number in double precision. The operations return new objects. */
public class cuDoubleComplex {
  /** The real part. */
  public double x;

  /** The imaginary part. */
  public double y;

  private cuDoubleComplex(double x, double y) {
    this.x = x;
    this.y = y;
  }

  /** Returns the number with the real part {@code r} and the imaginary part {@code i}. */
  public static cuDoubleComplex cuCmplx(double r, double i) {
    return new cuDoubleComplex(r, i);
  }

  /** Returns the real part. */
  public static double cuCreal(cuDoubleComplex z) {
    return z.x;
  }

  /** Returns the imaginary part. */
  public static double cuCimag(cuDoubleComplex z) {
    return z.y;
  }

  /** Returns the complex conjugate. */
  public static cuDoubleComplex cuConj(cuDoubleComplex z) {
    return new cuDoubleComplex(z.x, -z.y);
  }

  /** Returns {@code a + b}. */
  public static cuDoubleComplex cuCadd(cuDoubleComplex a, cuDoubleComplex b) {
    return new cuDoubleComplex(a.x + b.x, a.y + b.y);
  }

  /** Returns {@code a * b}. */
  public static cuDoubleComplex cuCmul(cuDoubleComplex a, cuDoubleComplex b) {
    return new cuDoubleComplex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
  }

  /** Returns {@code a / b}. */
  public static cuDoubleComplex cuCdiv(cuDoubleComplex a, cuDoubleComplex b) {
    // Dividing through by the length of b keeps its square from overflowing.
    double length = cuCabs(b);
    double cos = b.x / length;
    double sin = b.y / length;
    return new cuDoubleComplex((a.x * cos + a.y * sin) / length, (a.y * cos - a.x * sin) / length);
  }

  /** Returns the absolute value. */
  public static double cuCabs(cuDoubleComplex z) {
    return Math.hypot(z.x, z.y);
  }

  @Override
  public String toString() {
    return "(" + x + "," + y + ")";
  }
}
