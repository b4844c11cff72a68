package dev.ferrogpu;

/** How one channel of a texel is stored, and what a kernel reads from it. */
public enum ChannelType {
  /** An unsigned byte, read as a float from 0 to 1. */
  UNORM8(0, ElementType.BYTE),
  /** A signed byte, read as a float from -1 to 1. */
  SNORM8(1, ElementType.BYTE),
  /** An unsigned short, read as a float from 0 to 1. */
  UNORM16(2, ElementType.SHORT),
  /** A signed short, read as a float from -1 to 1. */
  SNORM16(3, ElementType.SHORT),
  /** An unsigned byte, read as it is. */
  UINT8(4, ElementType.BYTE),
  /** A signed byte, read as it is. */
  INT8(5, ElementType.BYTE),
  /** An unsigned short, read as it is. */
  UINT16(6, ElementType.SHORT),
  /** A signed short, read as it is. */
  INT16(7, ElementType.SHORT),
  /** An unsigned int, read as it is. */
  UINT32(8, ElementType.INT),
  /** A signed int, read as it is. */
  INT32(9, ElementType.INT),
  /** A half-precision float, copied as a short and read as a float. */
  FLOAT16(10, ElementType.SHORT),
  /** A float. */
  FLOAT32(11, ElementType.FLOAT);

  /** The number that native code knows this by, which is its place in the list. */
  final int code;

  final ElementType element;

  ChannelType(int code, ElementType element) {
    this.code = code;
    this.element = element;
  }

  /** The size of one channel in bytes. */
  public int bytes() {
    return element.bytes;
  }
}
