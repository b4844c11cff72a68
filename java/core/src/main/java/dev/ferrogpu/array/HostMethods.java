package dev.ferrogpu.array;

import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.Segments;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.file.Path;
import java.util.Arrays;

/** The methods of a {@link GpuArray} that bring its elements to the host. They wait for them. */
public abstract sealed class HostMethods extends WriteMethods permits GpuArray {
  HostMethods() {}

  /** The one element, which may not be complex. */
  public final double toDouble() {
    return Double.longBitsToDouble(
        self()
            .ask(caller -> Double.doubleToRawLongBits(ArrayNatives.toDouble(caller, self().id()))));
  }

  /** The one element, as Java's cast would give it. */
  public final long toLong() {
    return self().ask(caller -> ArrayNatives.toLong(caller, self().id()));
  }

  /** Whether the one element is true or not zero. */
  public final boolean toBoolean() {
    return toDouble() != 0;
  }

  /** The elements in row-major order, converted. A complex one is its real and imaginary part. */
  public final float[] toFloats() {
    return (float[]) HostCopies.toNewArray(self(), ElementType.FLOAT);
  }

  /** As {@link #toFloats()}. */
  public final double[] toDoubles() {
    return (double[]) HostCopies.toNewArray(self(), ElementType.DOUBLE);
  }

  /** The elements in row-major order, converted as by {@link #astype}. */
  public final long[] toLongs() {
    return (long[]) HostCopies.toNewArray(self(), ElementType.LONG);
  }

  /** As {@link #toLongs()}. */
  public final int[] toInts() {
    return (int[]) HostCopies.toNewArray(self(), ElementType.INT);
  }

  /** As {@link #toLongs()}. */
  public final short[] toShorts() {
    return (short[]) HostCopies.toNewArray(self(), ElementType.SHORT);
  }

  /** As {@link #toLongs()}. */
  public final byte[] toBytes() {
    return (byte[]) HostCopies.toNewArray(self(), ElementType.BYTE);
  }

  /** As {@link #toLongs()}. */
  public final boolean[] toBooleans() {
    return (boolean[]) HostCopies.toNewArray(self(), ElementType.BOOLEAN);
  }

  /**
   * Writes the elements into something that exists, and returns it.
   *
   * <ul>
   *   <li>A Java array of as many primitives, or a nested one of this shape, gets them converted.
   *   <li>{@link DeviceMemory} of as many elements gets them converted, without a wait.
   *   <li>A {@link Buffer}, or a {@code java.lang.foreign.MemorySegment} of any size, gets their
   *       bits, as in {@link GpuArrays#array(Buffer, DType, long...)}.
   * </ul>
   */
  public final <T> T copyTo(T target) {
    if (target instanceof DeviceMemory to) {
      ElementType type = Internals.get().type(to);
      DType dtype =
          self().dtype().isComplex() && self().dtype().carrier == type
              ? self().dtype()
              : DType.of(type);
      GpuArray over = self().arrays().wrap(to, dtype, self().shape());
      try {
        over.assign(self());
      } finally {
        over.release();
      }
    } else if (target instanceof Buffer to) {
      HostCopies.toBuffer(self(), to);
    } else if (Segments.isSegment(target)) {
      HostCopies.toSegment(self(), target);
    } else {
      HostCopies.toArray(self(), target);
    }
    return target;
  }

  /**
   * Writes a NumPy {@code .npy} file. One that is there is replaced only if that succeeds.
   *
   * @throws IllegalArgumentException for bfloat16, which such a file can't hold
   */
  public final void save(Path file) throws IOException {
    Npy.save(file, self());
  }

  /** The elements as NumPy prints them, with only the ends of a large array. Waits for them. */
  public final String preview() {
    String[] text = new String[1];
    self().run(caller -> text[0] = ArrayNatives.preview(caller, self().id()));
    return text[0];
  }

  /**
   * The value of an array of one element, which this waits for. Any other array gives its type and
   * shape, and computes nothing; see {@link #preview()}. So does one whose value can't be had, as
   * in the step of {@code repeat}. This never throws.
   */
  @Override
  public final String toString() {
    String outline = "GpuArray (released)";
    try {
      outline = "GpuArray " + self().dtype() + Arrays.toString(self().shape());
      return self().size() == 1 ? valueAsText() : outline;
    } catch (IllegalStateException | IllegalArgumentException e) {
      return outline;
    } catch (GpuException | UnsupportedOperationException e) {
      return outline + " (" + e.getMessage() + ")";
    }
  }

  private String valueAsText() {
    return switch (self().dtype()) {
      case BOOL -> Boolean.toString(toBoolean());
      case UINT64 -> Long.toUnsignedString(toLong());
      case FLOAT16, BFLOAT16, FLOAT32 -> Float.toString((float) toDouble());
      case FLOAT64 -> Double.toString(toDouble());
      case COMPLEX64 -> complexAsText(Arrays.toString(toFloats()));
      case COMPLEX128 -> complexAsText(Arrays.toString(toDoubles()));
      default -> Long.toString(toLong());
    };
  }

  /** Turns {@code [1.0, -2.0]} into {@code 1.0-2.0j}. */
  private static String complexAsText(String parts) {
    return parts.substring(1, parts.length() - 1).replace(", -", "-").replace(", ", "+") + "j";
  }
}
