package dev.ferrogpu;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How many work items (CUDA's threads) a launch has, and how they form groups (CUDA's blocks).
 * Immutable.
 *
 * <p>Each axis is rounded up to whole groups, so a kernel must check its index. Without {@link
 * #group}, a group is 256, 16 x 16 or 8 x 8 x 4 items, halved for as long as the grid needs no more
 * or the kernel allows no more. A grid with no items launches nothing.
 */
public final class Grid {
  // The words are the dimensions, items, group and shared bytes, as grid.rs reads them.
  private static final int ITEMS = 1;
  private static final int GROUP = 4;
  private static final int SHARED = 7;

  private final long[] words;

  private Grid(long... words) {
    for (long word : words) {
      if (word < 0) {
        throw new IllegalArgumentException("a grid's sizes can't be negative: " + word);
      }
    }
    this.words = words;
  }

  /** {@code x} items. */
  public static Grid of(long x) {
    return new Grid(1, x, 1, 1, 0, 0, 0, 0);
  }

  /** As {@link #of(long)}. */
  public static Grid of(int x) {
    return of((long) x);
  }

  /** {@code x} by {@code y} items. */
  public static Grid of(long x, long y) {
    return new Grid(2, x, y, 1, 0, 0, 0, 0);
  }

  /** As {@link #of(long, long)}. */
  public static Grid of(int x, int y) {
    return of((long) x, (long) y);
  }

  /** As {@link #of(long, long)}. */
  public static Grid of(int x, long y) {
    return of((long) x, y);
  }

  /** As {@link #of(long, long)}. */
  public static Grid of(long x, int y) {
    return of(x, (long) y);
  }

  /** {@code x} by {@code y} by {@code z} items. */
  public static Grid of(long x, long y, long z) {
    return new Grid(3, x, y, z, 0, 0, 0, 0);
  }

  /** As {@link #of(long, long, long)}. */
  public static Grid of(int x, int y, int z) {
    return of((long) x, (long) y, (long) z);
  }

  /** As {@link #of(long, long, long)}. */
  public static Grid of(int x, int y, long z) {
    return of((long) x, (long) y, z);
  }

  /** As {@link #of(long, long, long)}. */
  public static Grid of(int x, long y, int z) {
    return of((long) x, y, (long) z);
  }

  /** As {@link #of(long, long, long)}. */
  public static Grid of(int x, long y, long z) {
    return of((long) x, y, z);
  }

  /** As {@link #of(long, long, long)}. */
  public static Grid of(long x, int y, int z) {
    return of(x, (long) y, (long) z);
  }

  /** As {@link #of(long, long, long)}. */
  public static Grid of(long x, int y, long z) {
    return of(x, (long) y, z);
  }

  /** As {@link #of(long, long, long)}. */
  public static Grid of(long x, long y, int z) {
    return of(x, y, (long) z);
  }

  /** {@code count} groups of {@code size} items, as in CUDA's {@code <<<count, size>>>}. */
  public static Grid groups(int count, int size) {
    return of((long) count * size).group(size);
  }

  /** This grid in groups of {@code x} items. */
  public Grid group(int x) {
    return group(x, 1, 1);
  }

  /** This grid in groups of {@code x} by {@code y} items. */
  public Grid group(int x, int y) {
    return group(x, y, 1);
  }

  /** This grid in groups of {@code x} by {@code y} by {@code z} items. */
  public Grid group(int x, int y, int z) {
    if (x < 1 || y < 1 || z < 1) {
      throw new IllegalArgumentException("a group can't be %d x %d x %d".formatted(x, y, z));
    }
    return with(GROUP, x, y, z);
  }

  /** This grid with that many bytes for a CUDA kernel's {@code extern __shared__} array. */
  public Grid sharedBytes(long bytes) {
    return with(SHARED, bytes);
  }

  /** As {@link #sharedBytes(long)}. */
  public Grid sharedBytes(int bytes) {
    return sharedBytes((long) bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Grid grid && Arrays.equals(words, grid.words);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(words);
  }

  @Override
  public String toString() {
    String items = Arrays.toString(Arrays.copyOfRange(words, ITEMS, ITEMS + (int) words[0]));
    String group = Arrays.toString(Arrays.copyOfRange(words, GROUP, SHARED));
    return "Grid" + items + (words[GROUP] == 0 ? "" : " in groups of " + group);
  }

  long[] encode() {
    return words;
  }

  private Grid with(int place, long... values) {
    long[] changed = words.clone();
    System.arraycopy(values, 0, changed, place, values.length);
    return new Grid(changed);
  }
}
