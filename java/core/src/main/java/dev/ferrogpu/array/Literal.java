package dev.ferrogpu.array;

import dev.ferrogpu.internal.HostRange;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Values as a program writes them down: a number, or collections and arrays of them. */
final class Literal {
  /** That of an array. It also ends the search in a list that holds itself. */
  private static final int MOST_AXES = 32;

  /** Any other number is of the widest float. */
  private static final Map<Class<?>, DType> TYPES =
      Map.of(
          Boolean.class, DType.BOOL,
          Byte.class, DType.INT8,
          Short.class, DType.INT16,
          Character.class, DType.UINT16,
          Integer.class, DType.INT32,
          Long.class, DType.INT64,
          BigInteger.class, DType.INT64,
          Float.class, DType.FLOAT32);

  private final Object values;
  private long[] shape = {};

  /** The first of the innermost lists, unless the values are one number. */
  private @Nullable Object firstRow;

  /** The shape is that of the first element along each axis. */
  Literal(Object values) {
    this.values = values;
    for (Object first = values; first != null && lengthOf(first) >= 0; first = firstOf(first)) {
      if (shape.length == MOST_AXES) {
        throw new IllegalArgumentException("an array has at most " + MOST_AXES + " axes");
      }
      shape = Arrays.copyOf(shape, shape.length + 1);
      shape[shape.length - 1] = lengthOf(first);
      firstRow = first;
    }
  }

  GpuArray upload(GpuArrays arrays, @Nullable DType wanted) {
    Class<?> element = firstRow == null ? null : firstRow.getClass().getComponentType();
    if (element != null && Uploads.isUploadable(arrays, element, wanted)) {
      Object[] rows = partsAt(shape.length - 1);
      if (Arrays.stream(rows).allMatch(element.arrayType()::isInstance)) {
        for (int i = 0; i < rows.length; i++) {
          checkLength(lengthOf(rows[i]), shape.length - 1, i);
        }
        Object typed = Array.newInstance(element.arrayType(), rows.length);
        System.arraycopy(rows, 0, typed, 0, rows.length);
        return Uploads.ofPrimitives(arrays, typed, shape);
      }
    }
    Object[] numbers = partsAt(shape.length);
    DType widest = arrays.gpu().device().supportsFp64() ? DType.FLOAT64 : DType.FLOAT32;
    DType own = typeOf(numbers, widest);
    DType dtype = wanted == null ? own : wanted;
    dtype =
        switch (dtype) {
          // Java has no such numbers, so the device converts them.
          case FLOAT16, BFLOAT16, COMPLEX64, COMPLEX128 -> widest;
          default -> dtype;
        };
    Object bits = bitsOf(numbers, dtype);
    return Uploads.upload(
        arrays, HostRange.ofWhole(bits, dtype.carrier, numbers.length), dtype, shape);
  }

  /** All that lies so many axes deep, in row-major order. */
  private Object[] partsAt(int depth) {
    if (Arrays.stream(shape).asDoubleStream().limit(depth).reduce(1, (a, b) -> a * Math.max(b, 1))
        > HostCopies.LONGEST_ARRAY) {
      throw new IllegalArgumentException(
          "the shape " + Arrays.toString(shape) + " is too large for lists; copy from a segment");
    }
    Object[] level = {values};
    for (int axis = 0; axis < depth; axis++) {
      int length = (int) shape[axis];
      Object[] next = new Object[level.length * length];
      for (int i = 0; i < level.length; i++) {
        checkLength(lengthOf(level[i]), axis, i);
        System.arraycopy(partsOf(level[i]), 0, next, i * length, length);
      }
      level = next;
    }
    return level;
  }

  /** NumPy's promotion of the numbers' own types. Without any, it is the widest float. */
  private DType typeOf(Object[] numbers, DType widest) {
    Set<DType> types = EnumSet.noneOf(DType.class);
    for (int i = 0; i < numbers.length; i++) {
      Object number = numbers[i];
      if (i > 0 && number != null && number.getClass() == numbers[i - 1].getClass()) {
        continue;
      }
      if (!(number instanceof Number || number instanceof Boolean || number instanceof Character)) {
        throw notANumber(number, i);
      }
      types.add(TYPES.getOrDefault(number.getClass(), widest));
    }
    DType common = types.isEmpty() ? widest : DType.resultType(types.toArray());
    return common == DType.FLOAT64 ? widest : common;
  }

  private static Object bitsOf(Object[] values, DType dtype) {
    Object bits = Array.newInstance(dtype.carrier.primitive, values.length);
    for (int i = 0; i < values.length; i++) {
      Number number = asNumber(values[i]);
      switch (dtype.carrier) {
        case BOOLEAN -> ((boolean[]) bits)[i] = number.doubleValue() != 0;
        case BYTE -> ((byte[]) bits)[i] = (byte) integer(number, dtype);
        case SHORT, CHAR -> ((short[]) bits)[i] = (short) integer(number, dtype);
        case INT -> ((int[]) bits)[i] = (int) integer(number, dtype);
        case LONG -> ((long[]) bits)[i] = integer(number, dtype);
        case FLOAT -> ((float[]) bits)[i] = number.floatValue();
        case DOUBLE -> ((double[]) bits)[i] = number.doubleValue();
      }
    }
    return bits;
  }

  private static Number asNumber(Object value) {
    if (value instanceof Number number) {
      return number;
    }
    return value instanceof Character code ? (int) code : (Boolean) value ? 1 : 0;
  }

  /** The number rounded towards zero, which must fit the type. */
  private static long integer(Number number, DType dtype) {
    boolean isSigned = dtype.isSignedInteger();
    double near = number.doubleValue();
    int bits = Byte.SIZE * dtype.bytes() - (isSigned ? 1 : 0);
    if (Math.abs(near) < 0x1p62) {
      long value = number.longValue();
      if ((isSigned || value >= 0) && (value < 0 ? ~value : value) >> Math.min(bits, 63) == 0) {
        return value;
      }
    } else if (Double.isFinite(near)) {
      BigInteger value =
          number instanceof Double || number instanceof Float
              ? new BigDecimal(near).toBigInteger()
              : new BigDecimal(number.toString()).toBigInteger();
      if ((isSigned || near > 0) && value.bitLength() <= bits) {
        return value.longValue();
      }
    }
    throw new IllegalArgumentException("the number " + number + " doesn't fit " + dtype);
  }

  private void checkLength(int length, int axis, int index) {
    if (length != shape[axis]) {
      throw new IllegalArgumentException(
          "the values are not rectangular: %s %s, where the first has length %d"
              .formatted(
                  place(axis, index),
                  length < 0 ? "is no list" : "has length " + length,
                  shape[axis]));
    }
  }

  private IllegalArgumentException notANumber(@Nullable Object value, int index) {
    String problem =
        value == null
            ? "is null"
            : lengthOf(value) >= 0
                ? "is a list, where the first is a number; the values must be rectangular"
                : value instanceof GpuArray
                    ? "is a GpuArray; GpuArrays.stack joins those"
                    : "is a " + value.getClass().getSimpleName() + ", not a number or a boolean";
    return new IllegalArgumentException(place(shape.length, index) + " " + problem);
  }

  /** Names the part that lies so many axes deep, and has that place among all such. */
  private String place(int depth, long index) {
    StringBuilder subscripts = new StringBuilder();
    for (int axis = depth - 1; axis >= 0; index /= shape[axis--]) {
      subscripts.insert(0, "[" + index % shape[axis] + "]");
    }
    return "values" + subscripts;
  }

  /** Negative for what is neither a collection nor an array. */
  private static int lengthOf(@Nullable Object part) {
    if (part instanceof Collection<?> collection) {
      return collection.size();
    }
    return part != null && part.getClass().isArray() ? Array.getLength(part) : -1;
  }

  private static @Nullable Object firstOf(Object part) {
    if (lengthOf(part) == 0) {
      return null;
    }
    return part instanceof Collection<?> all ? all.iterator().next() : Array.get(part, 0);
  }

  private static Object[] partsOf(Object whole) {
    if (whole instanceof Collection<?> collection) {
      return collection.toArray();
    } else if (whole instanceof Object[] parts) {
      return parts;
    }
    Object[] boxed = new Object[Array.getLength(whole)];
    Arrays.setAll(boxed, i -> whole instanceof double[] doubles ? doubles[i] : Array.get(whole, i));
    return boxed;
  }
}
