package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.NestedArray;
import dev.ferrogpu.internal.Segments;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Arrays;

/** Copies an array's elements into Java's arrays, buffers and segments. */
final class HostCopies {
  /** Some JVMs keep a few elements of the longest array for its header. */
  static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  private HostCopies() {}

  static Object toNewArray(GpuArray from, ElementType type) {
    DType dtype = converted(from, type);
    long count = from.size() * dtype.parts;
    if (count > LONGEST_ARRAY) {
      throw new IllegalArgumentException(
          count + " numbers don't fit a Java array; copy slices of them");
    }
    Object to = Array.newInstance(type.primitive, (int) count);
    download(from, dtype, HostRange.ofWhole(to, type, count));
    return to;
  }

  static void toArray(GpuArray from, Object to) {
    if (!(to instanceof Object[] rows)) {
      ElementType type = ElementType.ofArray(to);
      if (type == null) {
        throw new IllegalArgumentException(
            "copyTo takes an array of primitives, a buffer, a MemorySegment or device memory, not a"
                + " "
                + to.getClass().getSimpleName()
                + ". GpuArrays.array copies to another Gpu, and assign into a GpuArray");
      }
      DType dtype = converted(from, type);
      download(from, dtype, HostRange.ofWhole(to, type, from.size() * dtype.parts));
      return;
    }
    NestedArray nested = new NestedArray(rows);
    DType dtype = converted(from, nested.type());
    long[] shape = Arrays.copyOf(from.shape(), from.rank() + dtype.parts - 1);
    Arrays.fill(shape, from.rank(), shape.length, dtype.parts);
    // A Java array without rows says nothing of their length.
    boolean bothEmpty = from.size() == 0 && nested.length() == 0;
    if (!bothEmpty && !Arrays.equals(shape, Words.longs(nested.shape()))) {
      throw new IllegalArgumentException(
          "the shape " + Arrays.toString(shape) + " doesn't fit a " + nested);
    }
    download(from, dtype, HostRange.ofRows(nested, nested.type(), nested.length()));
  }

  static void toBuffer(GpuArray from, Buffer to) {
    DType dtype = from.dtype();
    download(from, dtype, HostRange.toWrite(to, dtype.carrier, from.size() * dtype.parts));
  }

  static void toSegment(GpuArray from, Object to) {
    DType dtype = from.dtype();
    download(from, dtype, Segments.toWrite(to, from.size() * dtype.bytes()));
  }

  /** The type that the elements take on their way into Java's. Complex numbers stay pairs. */
  private static DType converted(GpuArray from, ElementType type) {
    if (from.dtype().isComplex() && (type == ElementType.FLOAT || type == ElementType.DOUBLE)) {
      return type == ElementType.FLOAT ? DType.COMPLEX64 : DType.COMPLEX128;
    }
    return DType.of(type);
  }

  private static void download(GpuArray from, DType dtype, HostRange to) {
    Runnable release = to.hold();
    try {
      from.run(
          caller ->
              ArrayNatives.download(caller, from.id(), dtype.code(), Words.sides(to), to.object()));
    } finally {
      release.run();
    }
    to.finish();
  }
}
