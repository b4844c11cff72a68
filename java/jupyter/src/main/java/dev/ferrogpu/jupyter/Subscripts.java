package dev.ferrogpu.jupyter;

import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.Index;
import java.util.Arrays;

/** What Kotlin's square brackets do with an array. */
public final class Subscripts {
  private Subscripts() {}

  /** The positions of a Kotlin range, which has its last. Negative ones count from the end. */
  public static Index slice(long first, long last, long step) {
    if (step > 0 ? first > last : first < last) {
      return Index.range(0, 0);
    }
    if ((first < 0) != (last < 0)) {
      throw new IllegalArgumentException(
          "the range from %d to %d counts from both ends; use Index.range".formatted(first, last));
    }
    long stop = last + Long.signum(step);
    return ((stop < 0) == (last < 0) ? Index.range(first, stop) : Index.from(first)).step(step);
  }

  /** Sets what {@code array.filter(mask)} would give, from an array or a number. */
  public static void assignWhere(GpuArray array, GpuArray mask, Object value) {
    long[] shape = array.shape();
    if (!Arrays.equals(mask.shape(), Arrays.copyOf(shape, Math.min(shape.length, mask.rank())))) {
      throw new IllegalArgumentException(mask + " can't select from " + array);
    }
    long[] joined = Arrays.copyOfRange(shape, Math.max(0, mask.rank() - 1), shape.length);
    if (value instanceof GpuArray && mask.rank() > 0) {
      joined[0] = mask.size();
      GpuArray changed = array.copy().reshape(joined).scatter(mask.flatNonzero(), value);
      array.assign(changed.reshape(shape));
      return;
    }
    GpuArray spread = mask;
    while (spread.rank() < shape.length) {
      spread = spread.expandDims(-1);
    }
    Object converted =
        value instanceof Number number
            ? array.arrays().full(array.dtype(), number, 1).get(0)
            : value;
    array.assign(spread.where(converted, array));
  }
}
