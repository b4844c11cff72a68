package dev.ferrogpu.array;

import dev.ferrogpu.internal.Wire.ArrayIndex;
import dev.ferrogpu.internal.Wire.ArrayIndexKind;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One entry between NumPy's square brackets, for {@link GpuArray#get(Index...)}. A negative
 * position counts from the end, and a slice's ends are moved in if they lie outside the axis.
 *
 * <pre>{@code
 * m.get(Index.at(2), Index.range(1, -1));   // m[2, 1:-1]
 * m.get(Index.REST, Index.ALL.step(-1));    // m[..., ::-1]
 * m.get(Index.ALL, Index.of(columns));      // m[:, columns]
 * }</pre>
 */
public final class Index {
  private static final long OPEN = Long.MIN_VALUE;

  /** A whole axis: {@code :}. */
  public static final Index ALL = new Index(ArrayIndexKind.SLICE, OPEN, OPEN, 1);

  /** A new axis of length 1: {@code None}. */
  public static final Index NEW_AXIS = new Index(ArrayIndexKind.NEW_AXIS, 0, 0, 1);

  /** All the axes that the other entries leave: {@code ...}. */
  public static final Index REST = new Index(ArrayIndexKind.REST, 0, 0, 1);

  private final int kind;
  private final long start;
  private final long stop;
  private final long step;
  private final @Nullable GpuArray array;

  private Index(int kind, long start, long stop, long step) {
    this(kind, start, stop, step, null);
  }

  private Index(int kind, long start, long stop, long step, @Nullable GpuArray array) {
    this.array = array;
    this.kind = kind;
    this.start = start;
    this.stop = stop;
    this.step = step;
  }

  /** One position, whose axis the result then lacks. */
  public static Index at(Number position) {
    return new Index(ArrayIndexKind.AT, whole(position), 0, 1);
  }

  /**
   * An array of indices along one axis, or a mask of bools over as many axes as it has. Several
   * such entries broadcast together, as in NumPy.
   */
  public static Index of(GpuArray selector) {
    return new Index(ArrayIndexKind.ARRAY, 0, 0, 1, Objects.requireNonNull(selector, "selector"));
  }

  /** From {@code start} up to {@code stop}, without it: {@code start:stop}. */
  public static Index range(Number start, Number stop) {
    return new Index(ArrayIndexKind.SLICE, whole(start), whole(stop), 1);
  }

  /** From a position to the end: {@code start:}. */
  public static Index from(Number start) {
    return new Index(ArrayIndexKind.SLICE, whole(start), OPEN, 1);
  }

  /** From the start up to a position, without it: {@code :stop}. */
  public static Index until(Number stop) {
    return new Index(ArrayIndexKind.SLICE, OPEN, whole(stop), 1);
  }

  /**
   * This slice in other steps. A negative step goes backwards.
   *
   * @throws IllegalStateException if this is not a slice
   */
  public Index step(Number step) {
    if (kind != ArrayIndexKind.SLICE) {
      throw new IllegalStateException("only a slice has steps");
    }
    return new Index(kind, start, stop, whole(step));
  }

  /** The arrays that a call with these entries works for, unless none of them is an array. */
  static @Nullable GpuArrays among(GpuArrays first, Index[] indices) {
    GpuArrays deciding = null;
    for (Index index : indices) {
      if (index.array != null) {
        deciding = (deciding == null ? first : deciding).or(index.array);
      }
    }
    return deciding;
  }

  /** The caller keeps the entries reachable until the native call returns. */
  static long[] words(Index... indices) {
    long[] words = new long[ArrayIndex.WORDS * indices.length];
    for (int i = 0, at = 0; i < indices.length; i++, at += ArrayIndex.WORDS) {
      Index index = indices[i];
      words[at + ArrayIndex.KIND] = index.kind;
      words[at + ArrayIndex.START] = index.array == null ? index.start : index.array.id();
      words[at + ArrayIndex.STOP] = index.stop;
      words[at + ArrayIndex.STEP] = index.step;
    }
    return words;
  }

  private static long whole(Number number) {
    return Math.max(Words.whole(number), OPEN + 1);
  }
}
