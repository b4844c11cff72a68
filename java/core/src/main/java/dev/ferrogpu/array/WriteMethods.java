package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArrayNatives;
import java.util.Objects;

/**
 * The methods that write a {@link GpuArray}, and return it. A write shows in all views of the same
 * elements. Its values are a number, or an array that broadcasts to what is written and may overlap
 * that. If they don't fit, or an index is out of range, nothing is written.
 */
public abstract sealed class WriteMethods extends ShapeMethods permits HostMethods {
  private static final Index[] EVERYTHING = {};

  WriteMethods() {}

  /** Sets the elements. */
  public final GpuArray assign(GpuArray source) {
    return write(EVERYTHING, source, false);
  }

  /** Sets every element. */
  public final GpuArray assign(Number value) {
    return write(EVERYTHING, value, false);
  }

  /** Adds to the elements, as NumPy's {@code +=} does. */
  public final GpuArray increaseBy(Object values) {
    return write(EVERYTHING, values, true);
  }

  /**
   * Sets what {@code get(indices)} would give. Of the values for an index that repeats, any one may
   * stay.
   */
  public final GpuArray set(Index[] indices, Object values) {
    return write(indices.clone(), values, false);
  }

  /** As {@link #set(Index[], Object)}, with one entry. */
  public final GpuArray set(Index index, Object values) {
    return write(new Index[] {index}, values, false);
  }

  /** As {@link #set(Index[], Object)}, with two entries. */
  public final GpuArray set(Index first, Index second, Object values) {
    return write(new Index[] {first, second}, values, false);
  }

  /** Sets what a mask of bools or an array of indices selects from the first axes. */
  public final GpuArray set(GpuArray selector, Object values) {
    return set(Index.of(selector), values);
  }

  /** As {@link #set(GpuArray, Object)}. */
  public final GpuArray scatter(GpuArray indices, Object values) {
    return set(indices, values);
  }

  /**
   * Adds to what {@code get(indices)} would give, and adds each value for an index that repeats.
   * Floats are added in no fixed order.
   */
  public final GpuArray scatterAdd(Index[] indices, Object values) {
    return write(indices.clone(), values, true);
  }

  /** As {@link #scatterAdd(Index[], Object)}, along the first axis. */
  public final GpuArray scatterAdd(GpuArray indices, Object values) {
    return write(new Index[] {Index.of(indices)}, values, true);
  }

  private GpuArray write(Index[] indices, Object values, boolean adding) {
    GpuArray self = self();
    GpuArrays by = Objects.requireNonNullElse(Index.among(self.arrays(), indices), self.arrays());
    long[] words = Index.words(indices);
    int kind = Words.kind(values);
    long value = Words.value(values);
    return self.run(
        by.or(values),
        new Object[] {indices, values},
        caller -> ArrayNatives.set(caller, self.id(), words, words.length, kind, value, adding));
  }
}
