package dev.ferrogpu.internal;

import java.util.stream.IntStream;

/** Spreads work on the host over the cores, where one alone would be slower than the copy. */
public final class Parallel {
  /** Enough work to be worth waking a thread for. */
  private static final int PART_BYTES = 1 << 20;

  public interface Part {
    void run(int from, int to);
  }

  private Parallel() {}

  /** Covers {@code count} items of that size with parts. A single part runs on this thread. */
  public static void inParts(int count, int itemBytes, Part part) {
    int step = Math.max(1, PART_BYTES / itemBytes);
    if (count <= step) {
      part.run(0, count);
      return;
    }
    IntStream.rangeClosed(0, (count - 1) / step)
        .parallel()
        .forEach(i -> part.run(i * step, i * step + Math.min(step, count - i * step)));
  }
}
