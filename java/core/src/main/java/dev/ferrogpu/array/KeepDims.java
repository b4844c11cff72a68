package dev.ferrogpu.array;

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
    return array.sum(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#product}. */
  public GpuArray product(int... axes) {
    return array.product(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#mean}. */
  public GpuArray mean(int... axes) {
    return array.mean(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#median}. */
  public GpuArray median(int... axes) {
    return array.median(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#min}. */
  public GpuArray min(int... axes) {
    return array.min(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#max}. */
  public GpuArray max(int... axes) {
    return array.max(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#argmin}. */
  public GpuArray argmin(int... axes) {
    return array.argmin(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#argmax}. */
  public GpuArray argmax(int... axes) {
    return array.argmax(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#any}. */
  public GpuArray any(int... axes) {
    return array.any(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#all}. */
  public GpuArray all(int... axes) {
    return array.all(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#countNonzero}. */
  public GpuArray countNonzero(int... axes) {
    return array.countNonzero(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#variance}. */
  public GpuArray variance(int... axes) {
    return array.variance(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#sampleVariance}. */
  public GpuArray sampleVariance(int... axes) {
    return array.sampleVariance(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#std}. */
  public GpuArray std(int... axes) {
    return array.std(axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#correctedVariance}. */
  public GpuArray correctedVariance(double correction, int... axes) {
    return array.correctedVariance(correction, axes).withReducedAxes(array.rank(), axes);
  }

  /** As {@link GpuArray#correctedStd}. */
  public GpuArray correctedStd(double correction, int... axes) {
    return array.correctedStd(correction, axes).withReducedAxes(array.rank(), axes);
  }
}
