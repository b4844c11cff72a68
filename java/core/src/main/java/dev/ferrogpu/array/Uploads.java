package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArraySourceNatives;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.NestedArray;
import dev.ferrogpu.internal.Segments;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes arrays of all that {@link GpuArrays#array} takes. */
final class Uploads {
  private Uploads() {}

  /** The shape is the caller's own copy. Without one, values keep theirs, and bits have no axes. */
  static GpuArray of(GpuArrays arrays, Object values, DType dtype, long[] shape) {
    if (values instanceof Buffer buffer) {
      return ofBuffer(arrays, buffer, dtype, shape);
    }
    if (Segments.isSegment(values)) {
      long bytes = Segments.byteSize(values);
      long[] fitted = fitted(shape, dtype, bytes, "segment");
      return upload(arrays, Segments.toRead(values, bytes), dtype, fitted);
    }
    GpuArray own = of(arrays, values, dtype);
    GpuArray converted = own.dtype() == dtype ? own : replace(own, it -> it.astype(dtype));
    return shape.length == 0 ? converted : replace(converted, it -> it.reshape(shape));
  }

  /** The result need not have the wanted type, but converts to it without further loss. */
  static GpuArray of(GpuArrays arrays, Object values, @Nullable DType wanted) {
    if (Objects.requireNonNull(values, "values") instanceof GpuArray array) {
      return arrays.device.equals(array.arrays().device)
          ? arrays.make(
              array,
              (gpu, caller) -> ArraySourceNatives.copy(gpu, caller, arrays.device, array.id()))
          : Chunks.copy(array, arrays);
    }
    if (values instanceof Buffer || Segments.isSegment(values)) {
      throw new IllegalArgumentException(
          "a buffer or segment needs a type and a shape, as in array(values, DType.FLOAT32, -1)");
    }
    Class<?> innermost = values.getClass();
    while (innermost.isArray()) {
      innermost = innermost.getComponentType();
    }
    return isUploadable(arrays, innermost, wanted)
        ? ofPrimitives(arrays, values, null)
        : new Literal(values).upload(arrays, wanted);
  }

  /** Doubles that are to become something else must do so on the host if the device has none. */
  static boolean isUploadable(GpuArrays arrays, Class<?> element, @Nullable DType wanted) {
    return element.isPrimitive()
        && (element != double.class || wanted == null || arrays.gpu().device().supportsFp64());
  }

  /** An array of primitives or a nested one, in another shape of the same size if one is given. */
  static GpuArray ofPrimitives(GpuArrays arrays, Object values, long @Nullable [] shape) {
    ElementType type = ElementType.ofArray(values);
    if (type != null) {
      int length = Array.getLength(values);
      HostRange from = HostRange.ofWhole(values, type, length);
      return upload(arrays, from, DType.of(type), shape == null ? new long[] {length} : shape);
    }
    NestedArray nested = new NestedArray((Object[]) values);
    HostRange from = HostRange.ofRows(nested, nested.type(), nested.length());
    return upload(
        arrays, from, DType.of(nested.type()), shape == null ? Words.longs(nested.shape()) : shape);
  }

  private static GpuArray ofBuffer(GpuArrays arrays, Buffer buffer, DType dtype, long[] shape) {
    ElementType held = buffer instanceof ByteBuffer ? ElementType.BYTE : dtype.carrier;
    if (!held.buffer.isInstance(buffer)) {
      throw new IllegalArgumentException(
          "the bits of %s lie in a %s, not in a %s"
              .formatted(dtype, held.buffer.getSimpleName(), buffer.getClass().getSimpleName()));
    }
    long bytes = (long) buffer.remaining() * held.bytes;
    long[] fitted = fitted(shape, dtype, bytes, "buffer");
    HostRange from = HostRange.toRead(buffer, dtype.carrier, bytes / dtype.carrier.bytes);
    return upload(arrays, from, dtype, fitted);
  }

  /** The shape in which elements take exactly so many bytes, with a length in place of a -1. */
  static long[] fitted(long[] shape, DType dtype, long bytes, String holder) {
    long[] fitted = shape.clone();
    int open = -1;
    long taken = dtype.bytes();
    for (int axis = 0; axis < fitted.length; axis++) {
      long length = fitted[axis];
      if (length == -1 && open < 0) {
        open = axis;
      } else if (length < 0) {
        throw new IllegalArgumentException(
            "the shape %s has a negative length; one may be -1".formatted(Arrays.toString(shape)));
      } else {
        taken = length > 0 && taken > Long.MAX_VALUE / length ? Long.MAX_VALUE : taken * length;
      }
    }
    if (open < 0 ? taken != bytes : taken == 0 || bytes % taken != 0) {
      throw new IllegalArgumentException(
          "the %s has %d bytes, %s elements of %s, which don't fit the shape %s"
              .formatted(
                  holder,
                  bytes,
                  bytes % dtype.bytes() == 0 ? "or " + bytes / dtype.bytes() : "and so no whole",
                  dtype,
                  Arrays.toString(shape)));
    }
    if (open >= 0) {
      fitted[open] = bytes / taken;
    }
    return fitted;
  }

  static GpuArray upload(GpuArrays arrays, HostRange from, DType dtype, long[] shape) {
    long[] sides = Words.sides(from);
    Runnable release = from.hold();
    try {
      GpuArray array =
          arrays.make(
              (gpu, caller) ->
                  ArraySourceNatives.upload(
                      gpu, caller, arrays.device, dtype.code(), shape, sides, from.object()));
      from.finish();
      return array;
    } finally {
      release.run();
    }
  }

  /** What a step makes of an array that nobody else has, which needn't wait for the collector. */
  static GpuArray replace(GpuArray array, UnaryOperator<GpuArray> step) {
    try {
      return step.apply(array);
    } finally {
      array.release();
    }
  }
}
