package dev.ferrogpu.array;

/**
 * The element-wise operations of a {@link GpuArray}.
 *
 * <p>Each gives a new array at once, and computes nothing until a value is needed. Shapes broadcast
 * and types promote as in NumPy 2: a Java number takes the array's precision, and an integer must
 * fit the array's type. Shapes, types or devices that don't go together throw {@link
 * IllegalArgumentException}. The names are those of Kotlin's operators where it has one.
 */
public abstract sealed class Elementwise permits GpuArray {
  Elementwise() {}

  abstract GpuArray apply(Operation operation, Object... operands);

  /** The sums. */
  public final GpuArray plus(GpuArray other) {
    return apply(Operation.ADD, this, other);
  }

  /** As {@link #plus(GpuArray)}. */
  public final GpuArray plus(Number other) {
    return apply(Operation.ADD, this, other);
  }

  /** The differences. */
  public final GpuArray minus(GpuArray other) {
    return apply(Operation.SUBTRACT, this, other);
  }

  /** As {@link #minus(GpuArray)}. */
  public final GpuArray minus(Number other) {
    return apply(Operation.SUBTRACT, this, other);
  }

  /** The number less each element. */
  public final GpuArray reverseMinus(Number left) {
    return apply(Operation.SUBTRACT, left, this);
  }

  /** The products. */
  public final GpuArray times(GpuArray other) {
    return apply(Operation.MULTIPLY, this, other);
  }

  /** As {@link #times(GpuArray)}. */
  public final GpuArray times(Number other) {
    return apply(Operation.MULTIPLY, this, other);
  }

  /** The quotients, which are floats even for integers. */
  public final GpuArray div(GpuArray other) {
    return apply(Operation.DIVIDE, this, other);
  }

  /** As {@link #div(GpuArray)}. */
  public final GpuArray div(Number other) {
    return apply(Operation.DIVIDE, this, other);
  }

  /** The number divided by each element. */
  public final GpuArray reverseDiv(Number left) {
    return apply(Operation.DIVIDE, left, this);
  }

  /** The quotients, rounded down. An integer divided by 0 gives 0. */
  public final GpuArray floorDiv(GpuArray other) {
    return apply(Operation.FLOOR_DIVIDE, this, other);
  }

  /** As {@link #floorDiv(GpuArray)}. */
  public final GpuArray floorDiv(Number other) {
    return apply(Operation.FLOOR_DIVIDE, this, other);
  }

  /** The remainders. As in NumPy, and unlike Java's, they have the divisor's sign. */
  public final GpuArray rem(GpuArray other) {
    return apply(Operation.REMAINDER, this, other);
  }

  /** As {@link #rem(GpuArray)}. */
  public final GpuArray rem(Number other) {
    return apply(Operation.REMAINDER, this, other);
  }

  /** The remainders of the number divided by each element. */
  public final GpuArray reverseRem(Number left) {
    return apply(Operation.REMAINDER, left, this);
  }

  /** The powers. */
  public final GpuArray pow(GpuArray other) {
    return apply(Operation.POWER, this, other);
  }

  /** As {@link #pow(GpuArray)}. */
  public final GpuArray pow(Number other) {
    return apply(Operation.POWER, this, other);
  }

  /** The number to the power of each element. */
  public final GpuArray reversePow(Number left) {
    return apply(Operation.POWER, left, this);
  }

  /** The lesser of each pair, or NaN if either is. */
  public final GpuArray minimum(GpuArray other) {
    return apply(Operation.MINIMUM, this, other);
  }

  /** As {@link #minimum(GpuArray)}. */
  public final GpuArray minimum(Number other) {
    return apply(Operation.MINIMUM, this, other);
  }

  /** The greater of each pair, or NaN if either is. */
  public final GpuArray maximum(GpuArray other) {
    return apply(Operation.MAXIMUM, this, other);
  }

  /** As {@link #maximum(GpuArray)}. */
  public final GpuArray maximum(Number other) {
    return apply(Operation.MAXIMUM, this, other);
  }

  /** The angles of the points that have this as y and the other as x. */
  public final GpuArray atan2(GpuArray other) {
    return apply(Operation.ARCTAN2, this, other);
  }

  /** As {@link #atan2(GpuArray)}. */
  public final GpuArray atan2(Number other) {
    return apply(Operation.ARCTAN2, this, other);
  }

  /** The lengths of the vectors with these two components. */
  public final GpuArray hypot(GpuArray other) {
    return apply(Operation.HYPOT, this, other);
  }

  /** As {@link #hypot(GpuArray)}. */
  public final GpuArray hypot(Number other) {
    return apply(Operation.HYPOT, this, other);
  }

  /** These magnitudes with the other's signs. */
  public final GpuArray copySign(GpuArray other) {
    return apply(Operation.COPYSIGN, this, other);
  }

  /** As {@link #copySign(GpuArray)}. */
  public final GpuArray copySign(Number other) {
    return apply(Operation.COPYSIGN, this, other);
  }

  /** Whether each pair is equal. */
  public final GpuArray equal(GpuArray other) {
    return apply(Operation.EQUAL, this, other);
  }

  /** As {@link #equal(GpuArray)}. */
  public final GpuArray equal(Number other) {
    return apply(Operation.EQUAL, this, other);
  }

  /** Whether each pair differs. */
  public final GpuArray notEqual(GpuArray other) {
    return apply(Operation.NOT_EQUAL, this, other);
  }

  /** As {@link #notEqual(GpuArray)}. */
  public final GpuArray notEqual(Number other) {
    return apply(Operation.NOT_EQUAL, this, other);
  }

  /** Whether each element is less than the other's. */
  public final GpuArray less(GpuArray other) {
    return apply(Operation.LESS, this, other);
  }

  /** As {@link #less(GpuArray)}. */
  public final GpuArray less(Number other) {
    return apply(Operation.LESS, this, other);
  }

  /** Whether each element is at most the other's. */
  public final GpuArray lessEqual(GpuArray other) {
    return apply(Operation.LESS_EQUAL, this, other);
  }

  /** As {@link #lessEqual(GpuArray)}. */
  public final GpuArray lessEqual(Number other) {
    return apply(Operation.LESS_EQUAL, this, other);
  }

  /** Whether each element is greater than the other's. */
  public final GpuArray greater(GpuArray other) {
    return apply(Operation.GREATER, this, other);
  }

  /** As {@link #greater(GpuArray)}. */
  public final GpuArray greater(Number other) {
    return apply(Operation.GREATER, this, other);
  }

  /** Whether each element is at least the other's. */
  public final GpuArray greaterEqual(GpuArray other) {
    return apply(Operation.GREATER_EQUAL, this, other);
  }

  /** As {@link #greaterEqual(GpuArray)}. */
  public final GpuArray greaterEqual(Number other) {
    return apply(Operation.GREATER_EQUAL, this, other);
  }

  /** The bits that both have, which for bools is logical and. */
  public final GpuArray and(GpuArray other) {
    return apply(Operation.BITWISE_AND, this, other);
  }

  /** As {@link #and(GpuArray)}. */
  public final GpuArray and(Number other) {
    return apply(Operation.BITWISE_AND, this, other);
  }

  /** The bits that either has, which for bools is logical or. */
  public final GpuArray or(GpuArray other) {
    return apply(Operation.BITWISE_OR, this, other);
  }

  /** As {@link #or(GpuArray)}. */
  public final GpuArray or(Number other) {
    return apply(Operation.BITWISE_OR, this, other);
  }

  /** The bits that only one has. */
  public final GpuArray xor(GpuArray other) {
    return apply(Operation.BITWISE_XOR, this, other);
  }

  /** As {@link #xor(GpuArray)}. */
  public final GpuArray xor(Number other) {
    return apply(Operation.BITWISE_XOR, this, other);
  }

  /** The bits shifted left. A shift by the whole width or more gives 0. */
  public final GpuArray shl(GpuArray other) {
    return apply(Operation.LEFT_SHIFT, this, other);
  }

  /** As {@link #shl(GpuArray)}. */
  public final GpuArray shl(Number other) {
    return apply(Operation.LEFT_SHIFT, this, other);
  }

  /** The bits shifted right, with a signed type's sign filling in. */
  public final GpuArray shr(GpuArray other) {
    return apply(Operation.RIGHT_SHIFT, this, other);
  }

  /** As {@link #shr(GpuArray)}. */
  public final GpuArray shr(Number other) {
    return apply(Operation.RIGHT_SHIFT, this, other);
  }

  /** The negated elements. */
  public final GpuArray unaryMinus() {
    return apply(Operation.NEGATIVE, this);
  }

  /** The magnitudes, which are real for complex numbers. */
  public final GpuArray abs() {
    return apply(Operation.ABSOLUTE, this);
  }

  /** The elements divided by their magnitudes: -1, 0 or 1 for real numbers. */
  public final GpuArray sign() {
    return apply(Operation.SIGN, this);
  }

  /** The squares. */
  public final GpuArray square() {
    return apply(Operation.SQUARE, this);
  }

  /** The elements rounded down. */
  public final GpuArray floor() {
    return apply(Operation.FLOOR, this);
  }

  /** The elements rounded up. */
  public final GpuArray ceil() {
    return apply(Operation.CEIL, this);
  }

  /** The elements rounded towards zero. */
  public final GpuArray trunc() {
    return apply(Operation.TRUNC, this);
  }

  /** The nearest whole numbers, with halves going to the even one. */
  public final GpuArray round() {
    return apply(Operation.ROUND, this);
  }

  /** The square roots. */
  public final GpuArray sqrt() {
    return apply(Operation.SQRT, this);
  }

  /** The cube roots. */
  public final GpuArray cbrt() {
    return apply(Operation.CBRT, this);
  }

  /** The powers of e. */
  public final GpuArray exp() {
    return apply(Operation.EXP, this);
  }

  /** The powers of 2. */
  public final GpuArray exp2() {
    return apply(Operation.EXP2, this);
  }

  /** The powers of e less 1, which stay accurate near 0. */
  public final GpuArray expm1() {
    return apply(Operation.EXPM1, this);
  }

  /** The natural logarithms. */
  public final GpuArray log() {
    return apply(Operation.LOG, this);
  }

  /** The logarithms to base 2. */
  public final GpuArray log2() {
    return apply(Operation.LOG2, this);
  }

  /** The logarithms to base 10. */
  public final GpuArray log10() {
    return apply(Operation.LOG10, this);
  }

  /** The natural logarithms of 1 more, which stay accurate near 0. */
  public final GpuArray log1p() {
    return apply(Operation.LOG1P, this);
  }

  /** The sines of radians. */
  public final GpuArray sin() {
    return apply(Operation.SIN, this);
  }

  /** The cosines of radians. */
  public final GpuArray cos() {
    return apply(Operation.COS, this);
  }

  /** The tangents of radians. */
  public final GpuArray tan() {
    return apply(Operation.TAN, this);
  }

  /** The inverse sines. */
  public final GpuArray asin() {
    return apply(Operation.ARCSIN, this);
  }

  /** The inverse cosines. */
  public final GpuArray acos() {
    return apply(Operation.ARCCOS, this);
  }

  /** The inverse tangents. */
  public final GpuArray atan() {
    return apply(Operation.ARCTAN, this);
  }

  /** The hyperbolic sines. */
  public final GpuArray sinh() {
    return apply(Operation.SINH, this);
  }

  /** The hyperbolic cosines. */
  public final GpuArray cosh() {
    return apply(Operation.COSH, this);
  }

  /** The hyperbolic tangents. */
  public final GpuArray tanh() {
    return apply(Operation.TANH, this);
  }

  /** The inverse hyperbolic sines. */
  public final GpuArray asinh() {
    return apply(Operation.ARCSINH, this);
  }

  /** The inverse hyperbolic cosines. */
  public final GpuArray acosh() {
    return apply(Operation.ARCCOSH, this);
  }

  /** The inverse hyperbolic tangents. */
  public final GpuArray atanh() {
    return apply(Operation.ARCTANH, this);
  }

  /** The error function. */
  public final GpuArray erf() {
    return apply(Operation.ERF, this);
  }

  /** Whether each element is NaN. */
  public final GpuArray isNaN() {
    return apply(Operation.ISNAN, this);
  }

  /** Whether each element is infinite. */
  public final GpuArray isInfinite() {
    return apply(Operation.ISINF, this);
  }

  /** Whether each element is neither infinite nor NaN. */
  public final GpuArray isFinite() {
    return apply(Operation.ISFINITE, this);
  }

  /** Whether each element is false or zero. */
  public final GpuArray not() {
    return apply(Operation.LOGICAL_NOT, this);
  }

  /** The inverted bits. */
  public final GpuArray inv() {
    return apply(Operation.INVERT, this);
  }

  /** The real parts. */
  public final GpuArray real() {
    return apply(Operation.REAL, this);
  }

  /** The imaginary parts. */
  public final GpuArray imag() {
    return apply(Operation.IMAG, this);
  }

  /** The complex conjugates. */
  public final GpuArray conj() {
    return apply(Operation.CONJUGATE, this);
  }

  /** The angles in the complex plane, in radians. */
  public final GpuArray angle() {
    return apply(Operation.ANGLE, this);
  }

  /** One choice where this is true or not zero, and the other elsewhere: arrays or numbers. */
  public final GpuArray where(Object ifTrue, Object ifFalse) {
    return apply(Operation.WHERE, this, ifTrue, ifFalse);
  }

  /** The elements moved into a range, whose ends are arrays or numbers. NaN stays NaN. */
  public final GpuArray clip(Object least, Object greatest) {
    return apply(Operation.MINIMUM, apply(Operation.MAXIMUM, this, least), greatest);
  }
}
