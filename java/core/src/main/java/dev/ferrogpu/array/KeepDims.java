package dev.ferrogpu.array;

import java.util.Arrays;

/**
 * The reductions of an array that leave a length of 1 in place of each axis, so that their results
 * broadcast against it. They fuse as the plain ones do.
 *
 * <pre>{@code
 * GpuArray shares = x.div(x.keepDims().sum(1));
 * }</pre>
 */
public final class KeepDims {
  private final GpuArray array;

  KeepDims(GpuArray array) {
    this.array = array;
  }

  /** As {@link GpuArray#sum}. */
  public GpuArray sum(int... axes) {
    return restore(array.sum(axes), axes);
  }

  /** As {@link GpuArray#product}. */
  public GpuArray product(int... axes) {
    return restore(array.product(axes), axes);
  }

  /** As {@link GpuArray#mean}. */
  public GpuArray mean(int... axes) {
    return restore(array.mean(axes), axes);
  }

  /** As {@link GpuArray#median}. */
  public GpuArray median(int... axes) {
    return restore(array.median(axes), axes);
  }

  /** As {@link GpuArray#min}. */
  public GpuArray min(int... axes) {
    return restore(array.min(axes), axes);
  }

  /** As {@link GpuArray#max}. */
  public GpuArray max(int... axes) {
    return restore(array.max(axes), axes);
  }

  /** As {@link GpuArray#argmin}. */
  public GpuArray argmin(int... axes) {
    return restore(array.argmin(axes), axes);
  }

  /** As {@link GpuArray#argmax}. */
  public GpuArray argmax(int... axes) {
    return restore(array.argmax(axes), axes);
  }

  /** As {@link GpuArray#any}. */
  public GpuArray any(int... axes) {
    return restore(array.any(axes), axes);
  }

  /** As {@link GpuArray#all}. */
  public GpuArray all(int... axes) {
    return restore(array.all(axes), axes);
  }

  /** As {@link GpuArray#countNonzero}. */
  public GpuArray countNonzero(int... axes) {
    return restore(array.countNonzero(axes), axes);
  }

  /** As {@link GpuArray#variance}. */
  public GpuArray variance(int... axes) {
    return restore(array.variance(axes), axes);
  }

  /** As {@link GpuArray#sampleVariance}. */
  public GpuArray sampleVariance(int... axes) {
    return restore(array.sampleVariance(axes), axes);
  }

  /** As {@link GpuArray#std}. */
  public GpuArray std(int... axes) {
    return restore(array.std(axes), axes);
  }

  /** As {@link GpuArray#correctedVariance}. */
  public GpuArray correctedVariance(double correction, int... axes) {
    return restore(array.correctedVariance(correction, axes), axes);
  }

  /** As {@link GpuArray#correctedStd}. */
  public GpuArray correctedStd(double correction, int... axes) {
    return restore(array.correctedStd(correction, axes), axes);
  }

  /** The reduction has checked the axes. */
  private GpuArray restore(GpuArray reduced, int[] axes) {
    long[] shape = array.shape();
    if (axes.length == 0) {
      Arrays.fill(shape, 1);
    }
    for (int axis : axes) {
      shape[Math.floorMod(axis, shape.length)] = 1;
    }
    return reduced.reshape(shape);
  }
}
