package jcuda;

/** A complex number in single precision. The operations return new objects. */
public class cuComplex {
  /** The real part. */
  public float x;

  /** The imaginary part. */
  public float y;

  private cuComplex(float x, float y) {
    this.x = x;
    this.y = y;
  }

  /** Returns the number with the real part {@code r} and the imaginary part {@code i}. */
  public static cuComplex cuCmplx(float r, float i) {
    return new cuComplex(r, i);
  }

  /** Returns the real part. */
  public static float cuCreal(cuComplex z) {
    return z.x;
  }

  /** Returns the imaginary part. */
  public static float cuCimag(cuComplex z) {
    return z.y;
  }

  /** Returns the complex conjugate. */
  public static cuComplex cuConj(cuComplex z) {
    return new cuComplex(z.x, -z.y);
  }

  /** Returns {@code a + b}. */
  public static cuComplex cuCadd(cuComplex a, cuComplex b) {
    return new cuComplex(a.x + b.x, a.y + b.y);
  }

  /** Returns {@code a * b}. */
  public static cuComplex cuCmul(cuComplex a, cuComplex b) {
    return new cuComplex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
  }

  /** Returns {@code a / b}. */
  public static cuComplex cuCdiv(cuComplex a, cuComplex b) {
    // In double precision, no square of a float overflows.
    double square = (double) b.x * b.x + (double) b.y * b.y;
    return new cuComplex(
        (float) (((double) a.x * b.x + (double) a.y * b.y) / square),
        (float) (((double) a.y * b.x - (double) a.x * b.y) / square));
  }

  /** Returns the absolute value. */
  public static float cuCabs(cuComplex z) {
    return (float) Math.hypot(z.x, z.y);
  }

  @Override
  public String toString() {
    return "(" + x + "," + y + ")";
  }
}
