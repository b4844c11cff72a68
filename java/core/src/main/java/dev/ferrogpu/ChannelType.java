package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Wire;
import java.util.Arrays;

/** How one channel of a texel is stored, and what a kernel reads from it. */
public enum ChannelType {
  /** An unsigned byte, read as a float from 0 to 1. */
  UNORM8(Wire.ChannelType.UNORM8, ElementType.BYTE),
  /** A signed byte, read as a float from -1 to 1. */
  SNORM8(Wire.ChannelType.SNORM8, ElementType.BYTE),
  /** An unsigned short, read as a float from 0 to 1. */
  UNORM16(Wire.ChannelType.UNORM16, ElementType.SHORT),
  /** A signed short, read as a float from -1 to 1. */
  SNORM16(Wire.ChannelType.SNORM16, ElementType.SHORT),
  /** An unsigned byte, read as it is. */
  UINT8(Wire.ChannelType.UINT8, ElementType.BYTE),
  /** A signed byte, read as it is. */
  INT8(Wire.ChannelType.INT8, ElementType.BYTE),
  /** An unsigned short, read as it is. */
  UINT16(Wire.ChannelType.UINT16, ElementType.SHORT),
  /** A signed short, read as it is. */
  INT16(Wire.ChannelType.INT16, ElementType.SHORT),
  /** An unsigned int, read as it is. */
  UINT32(Wire.ChannelType.UINT32, ElementType.INT),
  /** A signed int, read as it is. */
  INT32(Wire.ChannelType.INT32, ElementType.INT),
  /** A half-precision float, copied as a short and read as a float. */
  FLOAT16(Wire.ChannelType.FLOAT16, ElementType.SHORT),
  /** A float. */
  FLOAT32(Wire.ChannelType.FLOAT32, ElementType.FLOAT);

  /** The number that native code knows this by. */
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

  static ChannelType of(long code) {
    return Arrays.stream(values()).filter(it -> it.code == code).findFirst().orElseThrow();
  }
}
