package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArrayRuleNatives;
import dev.ferrogpu.internal.ElementType;
import java.math.BigInteger;
import java.util.Locale;

/**
 * The type of an array's elements. In Java arrays and in device memory, an unsigned type has the
 * bits of the signed one, a float of 16 bits is a {@code short}, and a complex number is its two
 * parts.
 *
 * <p>On a device without float64, a result that NumPy would make {@link #FLOAT64} or {@link
 * #COMPLEX128} is {@link #FLOAT32} or {@link #COMPLEX64}, and asking for one of the former throws
 * {@link UnsupportedOperationException}.
 */
public enum DType {
  // Native code has the same order.
  BOOL(ElementType.BOOLEAN, 1),
  INT8(ElementType.BYTE, 1),
  UINT8(ElementType.BYTE, 1),
  INT16(ElementType.SHORT, 1),
  UINT16(ElementType.SHORT, 1),
  INT32(ElementType.INT, 1),
  UINT32(ElementType.INT, 1),
  INT64(ElementType.LONG, 1),
  UINT64(ElementType.LONG, 1),
  FLOAT16(ElementType.SHORT, 1),
  FLOAT32(ElementType.FLOAT, 1),
  FLOAT64(ElementType.DOUBLE, 1),
  COMPLEX64(ElementType.FLOAT, 2),
  COMPLEX128(ElementType.DOUBLE, 2),
  /** The upper half of a float32: its range, with 8 bits of precision. */
  BFLOAT16(ElementType.SHORT, 1);

  /**
   * The limits of a float type.
   *
   * @param bits the size of one number
   * @param eps the distance from 1 to the next greater number
   * @param min the least finite number, which is negative
   * @param max the greatest finite number
   * @param smallestNormal the least positive number that has the full precision
   * @param dtype the real type that these describe
   */
  public record FloatInfo(
      int bits, double eps, double min, double max, double smallestNormal, DType dtype) {}

  /**
   * The limits of an integer type.
   *
   * @param bits the size of one number
   * @param min the least number
   * @param max the greatest number
   */
  public record IntegerInfo(int bits, BigInteger min, BigInteger max) {}

  private static final DType[] ALL = values();

  /** The Java type that has the bits of an element, or of each of its {@link #parts}. */
  final ElementType carrier;

  final int parts;

  DType(ElementType carrier, int parts) {
    this.carrier = carrier;
    this.parts = parts;
  }

  static DType numbered(int code) {
    return ALL[code];
  }

  /** The type that has the values of Java's. */
  static DType of(ElementType type) {
    return switch (type) {
      case BOOLEAN -> BOOL;
      case BYTE -> INT8;
      case SHORT -> INT16;
      case CHAR -> UINT16;
      case INT -> INT32;
      case LONG -> INT64;
      case FLOAT -> FLOAT32;
      case DOUBLE -> FLOAT64;
    };
  }

  @SuppressWarnings("EnumOrdinal")
  int code() {
    return ordinal();
  }

  /** The size of one element. */
  public int bytes() {
    return carrier.bytes * parts;
  }

  /** Whether this is one of the eight integer types. Bool is none. */
  public boolean isInteger() {
    return isSignedInteger() || isUnsignedInteger();
  }

  /** Whether this is an integer type that has negative numbers. */
  public boolean isSignedInteger() {
    return this == INT8 || this == INT16 || this == INT32 || this == INT64;
  }

  /** Whether this is an integer type that has no negative numbers. */
  public boolean isUnsignedInteger() {
    return this == UINT8 || this == UINT16 || this == UINT32 || this == UINT64;
  }

  /** Whether this is one of the four real float types. */
  public boolean isFloat() {
    return this != BOOL && !isInteger() && !isComplex();
  }

  /** Whether this is {@link #COMPLEX64} or {@link #COMPLEX128}. */
  public boolean isComplex() {
    return parts == 2;
  }

  /**
   * The type that NumPy promotes these to, whatever a device has. Each is a {@code DType}, a {@link
   * GpuArray}, or a number or boolean, which is weak.
   */
  public static DType resultType(Object... operands) {
    int result = BOOL.code();
    for (Object operand : operands) {
      if (operand instanceof DType type) {
        result = ArrayRuleNatives.promote(result, type.code());
      } else if (operand instanceof GpuArray array) {
        result = ArrayRuleNatives.promote(result, array.dtype().code());
      }
    }
    for (Object operand : operands) {
      if (!(operand instanceof DType || operand instanceof GpuArray)) {
        result = ArrayRuleNatives.promoteWith(result, Words.kind(operand), Words.value(operand));
      }
    }
    return numbered(result);
  }

  /** Whether promotion can turn this type into the other, which NumPy calls a safe cast. */
  public boolean canCast(DType to) {
    return resultType(this, to) == to;
  }

  /**
   * The limits of this float type, or of this complex type's parts.
   *
   * @throws IllegalArgumentException for any other type
   */
  public FloatInfo finfo() {
    return switch (this) {
      case FLOAT16 -> floatInfo(10, 15);
      case BFLOAT16 -> floatInfo(7, Float.MAX_EXPONENT);
      case FLOAT32, COMPLEX64 -> FLOAT32.floatInfo(23, Float.MAX_EXPONENT);
      case FLOAT64, COMPLEX128 -> FLOAT64.floatInfo(52, Double.MAX_EXPONENT);
      default -> throw new IllegalArgumentException("finfo describes floats, not " + this);
    };
  }

  private FloatInfo floatInfo(int fractionBits, int maxExponent) {
    double eps = Math.scalb(1.0, -fractionBits);
    double max = Math.scalb(2 - eps, maxExponent);
    return new FloatInfo(8 * bytes(), eps, -max, max, Math.scalb(1.0, 1 - maxExponent), this);
  }

  /**
   * The limits of this integer type.
   *
   * @throws IllegalArgumentException for any other type
   */
  public IntegerInfo iinfo() {
    if (!isInteger()) {
      throw new IllegalArgumentException("iinfo describes integers, not " + this);
    }
    int bits = 8 * bytes();
    BigInteger end = BigInteger.ONE.shiftLeft(isSignedInteger() ? bits - 1 : bits);
    BigInteger min = isSignedInteger() ? end.negate() : BigInteger.ZERO;
    return new IntegerInfo(bits, min, end.subtract(BigInteger.ONE));
  }

  /** NumPy's name, such as {@code float32}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
