package dev.ferrogpu.array;

import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.Wire.ArrayOperand;
import dev.ferrogpu.internal.Wire.ArrayOperandKind;
import dev.ferrogpu.internal.Wire.CopySides;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Objects;

/** Arguments in the form in which they cross JNI. */
final class Words {
  private Words() {}

  /** Arrays and numbers. The caller keeps the arrays reachable until the native call returns. */
  static long[] operands(Object... operands) {
    long[] words = new long[ArrayOperand.WORDS * operands.length];
    for (int i = 0, at = 0; i < operands.length; i++, at += ArrayOperand.WORDS) {
      Object operand = Objects.requireNonNull(operands[i], "operand");
      int kind;
      long value;
      if (operand instanceof GpuArray array) {
        kind = ArrayOperandKind.ARRAY;
        value = array.id();
      } else if (operand instanceof Number number && isInteger(number)) {
        kind = ArrayOperandKind.INTEGER;
        value = whole(number);
      } else if (operand instanceof Number number) {
        kind = ArrayOperandKind.FLOAT;
        value = Double.doubleToRawLongBits(number.doubleValue());
      } else if (operand instanceof Boolean flag) {
        kind = ArrayOperandKind.BOOLEAN;
        value = flag ? 1 : 0;
      } else {
        throw new IllegalArgumentException(
            "a %s is neither a GpuArray nor a number; GpuArrays.array uploads Java's arrays"
                .formatted(operand.getClass().getSimpleName()));
      }
      words[at + ArrayOperand.KIND] = kind;
      words[at + ArrayOperand.VALUE] = value;
    }
    return words;
  }

  /** The operands, followed by each element of an array of primitives. */
  static Object[] withElements(Object elements, Object... operands) {
    Object[] all = Arrays.copyOf(operands, operands.length + Array.getLength(elements));
    for (int i = operands.length; i < all.length; i++) {
      all[i] = Array.get(elements, i - operands.length);
    }
    return all;
  }

  static long whole(Number number) {
    if (!isInteger(number)) {
      throw new IllegalArgumentException("an integer is needed, not " + number);
    }
    return number instanceof BigInteger big ? big.longValueExact() : number.longValue();
  }

  private static boolean isInteger(Number number) {
    return number instanceof Integer
        || number instanceof Long
        || number instanceof Short
        || number instanceof Byte
        || number instanceof BigInteger;
  }

  static long[] longs(int... values) {
    long[] longs = new long[values.length];
    for (int i = 0; i < values.length; i++) {
      longs[i] = values[i];
    }
    return longs;
  }

  /** The host's side of a copy. The device's side is the array. */
  static long[] sides(HostRange host) {
    long[] words = new long[CopySides.WORDS];
    words[CopySides.HOST_KIND] = host.kind();
    words[CopySides.HOST_SIZE] = host.size();
    words[CopySides.HOST_OFFSET] = host.offset();
    return words;
  }

  /** The number of elements in a shape. Native code refuses one that overflows. */
  static long size(long[] shape) {
    long size = 1;
    for (long length : shape) {
      size *= length;
    }
    return size;
  }
}
