package dev.ferrogpu.internal;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.stream.IntStream;

/** An array of arrays, to any depth, whose innermost rows are primitives of one type and length. */
public final class NestedArray {
  private final ElementType type;
  private final int[] shape;

  /** Our own list, so that no other thread can swap in a row that has not been checked. */
  private final Object[] rows;

  private int collected;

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
    collect(array, new int[depth], 0);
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
    return type + subscripts(shape, shape.length);
  }

  Object[] rows() {
    return rows;
  }

  private int rowLength() {
    return shape[shape.length - 1];
  }

  private void collect(Object part, int[] place, int axis) {
    if (part == null || Array.getLength(part) != shape[axis]) {
      String found =
          part == null ? "is null" : "has length " + Array.getLength(part) + ", not " + shape[axis];
      throw new IllegalArgumentException(
          "the array is not rectangular: " + subscripts(place, axis) + " " + found);
    }
    if (axis == shape.length - 1) {
      rows[collected++] = part;
      return;
    }
    for (place[axis] = 0; place[axis] < shape[axis]; place[axis]++) {
      collect(((Object[]) part)[place[axis]], place, axis + 1);
    }
  }

  private static int[] withoutOnes(int[] lengths) {
    return IntStream.of(lengths).filter(length -> length != 1).toArray();
  }

  private static String subscripts(int[] numbers, int count) {
    StringBuilder text = new StringBuilder();
    IntStream.of(numbers).limit(count).forEach(n -> text.append('[').append(n).append(']'));
    return text.toString();
  }
}
