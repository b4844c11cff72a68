package dev.ferrogpu.array;

import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.Wire.ArrayOperand;
import dev.ferrogpu.internal.Wire.ArrayOperandKind;
import dev.ferrogpu.internal.Wire.CopySides;
import java.math.BigInteger;
import java.util.Objects;
import java.util.function.IntFunction;

/** Arguments in the form in which they cross JNI. */
final class Words {
  private Words() {}

  /** Arrays and numbers. The caller keeps the arrays reachable until the native call returns. */
  static long[] operands(Object... operands) {
    long[] words = new long[ArrayOperand.WORDS * operands.length];
    for (int i = 0, at = 0; i < operands.length; i++, at += ArrayOperand.WORDS) {
      words[at + ArrayOperand.KIND] = kind(operands[i]);
      words[at + ArrayOperand.VALUE] = value(operands[i]);
    }
    return words;
  }

  /** The first word of an operand. */
  static int kind(Object operand) {
    if (operand instanceof GpuArray) {
      return ArrayOperandKind.ARRAY;
    } else if (operand instanceof Number number) {
      return isInteger(number) ? ArrayOperandKind.INTEGER : ArrayOperandKind.FLOAT;
    } else if (operand instanceof Boolean) {
      return ArrayOperandKind.BOOLEAN;
    }
    throw new IllegalArgumentException(
        "a %s is neither a GpuArray nor a number; GpuArrays.array uploads Java's arrays"
            .formatted(Objects.requireNonNull(operand, "operand").getClass().getSimpleName()));
  }

  /** The second word of an operand. */
  static long value(Object operand) {
    return switch (kind(operand)) {
      case ArrayOperandKind.ARRAY -> ((GpuArray) operand).id();
      case ArrayOperandKind.INTEGER -> whole((Number) operand);
      case ArrayOperandKind.FLOAT -> Double.doubleToRawLongBits(((Number) operand).doubleValue());
      default -> (Boolean) operand ? 1 : 0;
    };
  }

  /** A list among the arguments of an operation. */
  record Listed(int length, IntFunction<Object> element) {}

  static Listed list(int[] elements) {
    return new Listed(elements.length, i -> elements[i]);
  }

  static Listed list(long[] elements) {
    return new Listed(elements.length, i -> elements[i]);
  }

  static Listed list(double[] elements) {
    return new Listed(elements.length, i -> elements[i]);
  }

  static Listed list(GpuArray[] elements) {
    return new Listed(elements.length, i -> elements[i]);
  }

  static Listed list(String text) {
    return new Listed(text.length(), i -> (int) text.charAt(i));
  }

  /** The arguments, with each list written out after its length. */
  static Object[] flat(Object... arguments) {
    int count = arguments.length;
    for (Object argument : arguments) {
      count += argument instanceof Listed list ? list.length : 0;
    }
    Object[] all = new Object[count];
    int at = 0;
    for (Object argument : arguments) {
      if (argument instanceof Listed list) {
        all[at++] = list.length;
        for (int i = 0; i < list.length; i++) {
          all[at++] = list.element.apply(i);
        }
      } else {
        all[at++] = argument;
      }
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
}
