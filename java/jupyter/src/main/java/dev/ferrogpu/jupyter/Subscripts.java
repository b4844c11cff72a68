package dev.ferrogpu.jupyter;

import dev.ferrogpu.array.Index;

/** What Kotlin's square brackets do with an array. */
public final class Subscripts {
  private Subscripts() {}

  /** The positions of a Kotlin range, which has its last. Negative ones count from the end. */
  public static Index slice(long first, long last, long step) {
    // These are also what 0..n - 1 and n - 1 downTo 0 become when n is 0.
    if (step > 0 ? first == 0 && last == -1 : first == -1 && last == 0) {
      throw new IllegalArgumentException(
          "the range from %d to %d may mean all elements or none; write %s, or a range with until"
              .formatted(first, last, step > 0 ? "Index.ALL" : "Index.ALL.step(-1)"));
    }
    // Kotlin moves the end of such a range to a whole number of steps, as if it ran through 0.
    if (Math.abs(step) > 1 && (first < 0) != (last < 0) && (first < last) == (step > 0)) {
      throw new IllegalArgumentException(
          "the range from %d in steps of %d counts from both ends; use Index.range and its step"
              .formatted(first, step));
    }
    long stop = last + Long.signum(step);
    return ((stop < 0) == (last < 0) ? Index.range(first, stop) : Index.from(first)).step(step);
  }
}
