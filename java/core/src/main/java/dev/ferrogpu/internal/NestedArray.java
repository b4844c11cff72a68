package dev.ferrogpu.internal;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An array of arrays, to any depth, whose innermost rows are primitives of one type and length. */
public final class NestedArray {
  /** Reading a row's length misses the cache, which takes as long as copying this much. */
  private static final int CHECK_COST_BYTES = 256;

  private final ElementType type;
  private final int[] shape;

  /** Our own list, so that no other thread can swap in a row that has not been checked. */
  private final Object[] rows;

  /**
   * Checks an array.
   *
   * @throws IllegalArgumentException if it holds no primitives, or has a null or ragged part
   */
  public NestedArray(Object[] array) {
    Class<?> row = array.getClass();
    int depth = 1;
    for (; row.getComponentType().isArray(); row = row.getComponentType()) {
      depth++;
    }
    ElementType held = ElementType.of(row.getComponentType());
    if (held == null) {
      throw new IllegalArgumentException(
          "a copy needs arrays of primitives, not a " + array.getClass().getSimpleName());
    }
    type = held;
    shape = new int[depth];
    Object first = array;
    long count = 1;
    for (int axis = 0; axis < depth && first != null; axis++) {
      shape[axis] = Array.getLength(first);
      if (first instanceof Object[] parts) {
        count *= parts.length;
        first = parts.length > 0 ? parts[0] : null;
      }
      if (count > Integer.MAX_VALUE - 8) {
        throw new IllegalArgumentException("the array has too many rows for one copy");
      }
    }
    rows = new Object[(int) count];
    collect(array, 0, 0);
    Parallel.inParts(rows.length, CHECK_COST_BYTES, this::checkRows);
  }

  public ElementType type() {
    return type;
  }

  /** The length along each axis, outermost first. */
  public int[] shape() {
    return shape.clone();
  }

  /** The number of elements in all. */
  public long length() {
    return (long) rows.length * rowLength();
  }

  /** Whether this has those lengths along its axes, leaving aside all that are 1. */
  public boolean hasShape(int... lengths) {
    return Arrays.equals(withoutOnes(shape), withoutOnes(lengths));
  }

  @Override
  public String toString() {
    return type + subscripts(shape);
  }

  Object[] rows() {
    return rows;
  }

  private int rowLength() {
    return shape[shape.length - 1];
  }

  /** Lists the rows within {@code part}, which is the {@code index}th array along its axis. */
  private void collect(Object[] part, int axis, int index) {
    if (axis == shape.length - 2) {
      System.arraycopy(part, 0, rows, index * part.length, part.length);
      return;
    }
    for (int i = 0; i < part.length; i++) {
      Object inner = part[i];
      check(inner, axis + 1, index * part.length + i);
      collect((Object[]) inner, axis + 1, index * part.length + i);
    }
  }

  private void checkRows(int from, int to) {
    int length = rowLength();
    for (int i = from; i < to; i++) {
      if (rows[i] == null || Array.getLength(rows[i]) != length) {
        check(rows[i], shape.length - 1, i);
      }
    }
  }

  private void check(@Nullable Object part, int axis, int index) {
    if (part != null && Array.getLength(part) == shape[axis]) {
      return;
    }
    int[] place = new int[axis];
    for (int outer = axis - 1, rest = index; outer >= 0; rest /= shape[outer--]) {
      place[outer] = rest % shape[outer];
    }
    String found =
        part == null ? "is null" : "has length " + Array.getLength(part) + ", not " + shape[axis];
    throw new IllegalArgumentException(
        "the array is not rectangular: " + subscripts(place) + " " + found);
  }

  private static int[] withoutOnes(int[] lengths) {
    return IntStream.of(lengths).filter(length -> length != 1).toArray();
  }

  private static String subscripts(int[] numbers) {
    StringBuilder text = new StringBuilder();
    IntStream.of(numbers).forEach(n -> text.append('[').append(n).append(']'));
    return text.toString();
  }
}
