package dev.ferrogpu.array;

import dev.ferrogpu.internal.ElementType;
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

  /** Whether this is {@link #COMPLEX64} or {@link #COMPLEX128}. */
  public boolean isComplex() {
    return parts == 2;
  }

  /** NumPy's name, such as {@code float32}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
