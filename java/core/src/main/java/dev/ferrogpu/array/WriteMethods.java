package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArrayNatives;

/** The methods that write a {@link GpuArray}. A write shows in all views of the same elements. */
public abstract sealed class WriteMethods extends ShapeMethods permits HostMethods {
  WriteMethods() {}

  /** Sets the elements from an array that broadcasts to this shape, and may overlap this one. */
  public final GpuArray assign(GpuArray source) {
    return assignFrom(source);
  }

  /** Sets every element. Like any write, it shows in all views of the same elements. */
  public final GpuArray assign(Number value) {
    return assignFrom(value);
  }

  /**
   * Sets what {@code get(selector)} would give, from an array that broadcasts to that or from a
   * number. The selector is a mask of bools, or indices as for {@link #scatter}. If the values
   * don't fit what a mask selects, nothing is written.
   */
  public final GpuArray set(GpuArray selector, Object values) {
    return self()
        .run(
            self().arrays().or(selector).or(values),
            new Object[] {selector, values},
            caller ->
                ArrayNatives.set(
                    caller, self().id(), selector.id(), Words.kind(values), Words.value(values)));
  }

  /**
   * Sets what {@code take(indices, 0)} would give, from an array or a number. Of the values for an
   * index that repeats, any one may stay. If an index is out of range, nothing is written.
   */
  public final GpuArray scatter(GpuArray indices, Object values) {
    return scatter(indices, values, false);
  }

  /** As {@link #scatter}, but adds each value. Floats are added in no fixed order. */
  public final GpuArray scatterAdd(GpuArray indices, Object values) {
    return scatter(indices, values, true);
  }

  private GpuArray assignFrom(Object source) {
    return self()
        .run(
            self().arrays().or(source),
            source,
            caller ->
                ArrayNatives.assign(caller, self().id(), Words.kind(source), Words.value(source)));
  }

  private GpuArray scatter(GpuArray indices, Object values, boolean adding) {
    return self()
        .run(
            self().arrays().or(indices).or(values),
            new Object[] {indices, values},
            caller ->
                ArrayNatives.scatter(
                    caller,
                    self().id(),
                    indices.id(),
                    Words.kind(values),
                    Words.value(values),
                    adding));
  }
}
