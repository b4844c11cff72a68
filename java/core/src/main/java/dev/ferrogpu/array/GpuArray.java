package dev.ferrogpu.array;

import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.HandleNatives;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.Span;
import dev.ferrogpu.internal.Wire.ArrayReduction;
import dev.ferrogpu.internal.Wire.ArrayTransform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Elements of one type on a device, with a shape. {@link GpuArrays} makes them, and NumPy 2 decides
 * what each method means.
 *
 * <p>{@linkplain Elementwise Element-wise steps} are fused into the reduction, scan, filter or copy
 * that needs them. A result is always what running each step at its call would have given, even if
 * something writes an operand later. Only methods that return values to Java wait for the device,
 * and those whose result's shape or validity depends on the elements.
 *
 * <p>A negative axis counts from the end, and a reduction that is given no axes takes all. A bad
 * axis, index, shape or type throws {@link IllegalArgumentException} at the call. A contiguous
 * array can be a kernel's argument. Nothing needs closing, and any thread may call.
 */
public final class GpuArray extends Elementwise {
  /** The native handle, which is closed once this object is unreachable. */
  final long id;

  private final GpuArrays arrays;
  private volatile @Nullable DeviceMemory memory;

  GpuArray(GpuArrays arrays, long id) {
    this.arrays = arrays;
    this.id = id;
    Reclaimer.track(this, id);
  }

  /** What made this array, or the one that it is derived from. */
  public GpuArrays arrays() {
    return arrays;
  }

  /** The type of the elements. */
  public DType dtype() {
    try {
      return DType.numbered(ArrayNatives.dtype(id));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** The length along each axis. */
  public long[] shape() {
    try {
      return ArrayNatives.shape(id);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** The number of axes. */
  public int rank() {
    return shape().length;
  }

  /** The number of elements. */
  public long size() {
    return Words.size(shape());
  }

  /** Queues the work that puts the elements in device memory, unless they are there already. */
  public GpuArray eval() {
    return run(this, ArrayNatives::evaluate);
  }

  /**
   * Lets go of the elements now, and not when the collector finds this array. Views of it and steps
   * that use it stay valid; calls on it, and on its {@link #memory()}, throw.
   */
  public void release() {
    HandleNatives.close(id);
    DeviceMemory lent = memory;
    if (lent != null) {
      Internals.get().handle(lent).close();
    }
  }

  /**
   * The device memory that holds the elements, without a copy: each sees what the other writes.
   * Closing it does nothing.
   *
   * @throws IllegalArgumentException for a view with gaps or in another order; use its {@link
   *     #copy()}
   */
  public DeviceMemory memory() {
    DeviceMemory lent = memory;
    if (lent == null) {
      long offset = call(this, ArrayNatives::memoryOffset);
      Handle handle = ArrayNatives.memory(id).collectable();
      Span whole = Span.of(arrays.gpu(), handle, 0, false);
      lent = Internals.get().memory(whole.slice(offset, size() * dtype().bytes()), dtype().carrier);
      memory = lent;
    }
    return lent;
  }

  /** The one element, which may not be complex. */
  public double toDouble() {
    return Double.longBitsToDouble(
        call(this, own -> Double.doubleToRawLongBits(ArrayNatives.toDouble(own))));
  }

  /** The one element, as Java's cast would give it. */
  public long toLong() {
    return call(this, ArrayNatives::toLong);
  }

  /** Whether the one element is true or not zero. */
  public boolean toBoolean() {
    return toDouble() != 0;
  }

  /** The elements in row-major order, converted. A complex one is its real and imaginary part. */
  public float[] toFloats() {
    return (float[]) HostCopies.toNewArray(this, ElementType.FLOAT);
  }

  /** As {@link #toFloats()}. */
  public double[] toDoubles() {
    return (double[]) HostCopies.toNewArray(this, ElementType.DOUBLE);
  }

  /** The elements in row-major order, converted as by {@link #astype}. */
  public long[] toLongs() {
    return (long[]) HostCopies.toNewArray(this, ElementType.LONG);
  }

  /** As {@link #toLongs()}. */
  public int[] toInts() {
    return (int[]) HostCopies.toNewArray(this, ElementType.INT);
  }

  /** As {@link #toLongs()}. */
  public short[] toShorts() {
    return (short[]) HostCopies.toNewArray(this, ElementType.SHORT);
  }

  /** As {@link #toLongs()}. */
  public byte[] toBytes() {
    return (byte[]) HostCopies.toNewArray(this, ElementType.BYTE);
  }

  /** As {@link #toLongs()}. */
  public boolean[] toBooleans() {
    return (boolean[]) HostCopies.toNewArray(this, ElementType.BOOLEAN);
  }

  /**
   * Writes the elements into something that exists, and returns it.
   *
   * <ul>
   *   <li>A Java array of as many primitives, or a nested one of this shape, gets them converted.
   *   <li>{@link DeviceMemory} of as many elements gets them converted, without a wait.
   *   <li>A {@link Buffer} gets their bits, as in {@link GpuArrays#array(Buffer, DType, long...)}.
   * </ul>
   */
  public <T> T copyTo(T target) {
    if (target instanceof DeviceMemory to) {
      ElementType type = Internals.get().type(to);
      DType dtype = dtype().isComplex() && dtype().carrier == type ? dtype() : DType.of(type);
      GpuArray over = arrays.wrap(to, dtype, shape());
      try {
        over.assign(this);
      } finally {
        over.release();
      }
    } else if (target instanceof Buffer to) {
      HostCopies.toBuffer(this, to);
    } else {
      HostCopies.toArray(this, target);
    }
    return target;
  }

  /** Writes a NumPy {@code .npy} file. One that is there is replaced only if that succeeds. */
  public void save(Path file) throws IOException {
    String path = file.toFile().getAbsolutePath();
    try {
      run(this, own -> ArrayNatives.save(own, path));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /**
   * A new array of another type. Integers wrap, and floats become integers by rounding towards
   * zero. Complex numbers don't become real ones: take {@link #real()}.
   */
  public GpuArray astype(DType dtype) {
    return derive(this, own -> ArrayNatives.cast(own, dtype.code()));
  }

  /** A new, contiguous array with these elements. */
  public GpuArray copy() {
    return astype(dtype());
  }

  /** Sets the elements from an array that broadcasts to this shape, and may overlap this one. */
  public GpuArray assign(GpuArray source) {
    return run(source, own -> ArrayNatives.assign(own, Words.operands(source)));
  }

  /** Sets every element. Like any write, it shows in all views of the same elements. */
  public GpuArray assign(Number value) {
    return run(value, own -> ArrayNatives.assign(own, Words.operands(value)));
  }

  /** A view of some elements. Axes for which there is no entry stay whole. */
  public GpuArray get(Index... indices) {
    return derive(this, own -> ArrayNatives.index(own, Index.words(indices)));
  }

  /** A view of what lies at these positions of the first axes. */
  public GpuArray get(long... positions) {
    return get(Arrays.stream(positions).mapToObj(Index::at).toArray(Index[]::new));
  }

  /** As {@link #get(long...)}. */
  public GpuArray get(int... positions) {
    return get(Words.longs(positions));
  }

  /** {@link #filter} for bools, and {@link #take} along the first axis for integers. */
  public GpuArray get(GpuArray selector) {
    return selector.dtype() == DType.BOOL ? filter(selector) : take(selector, 0);
  }

  /**
   * The elements in another shape: a view where possible, and else a copy. One length may be -1.
   */
  public GpuArray reshape(long... shape) {
    return derive(this, own -> ArrayNatives.reshape(own, shape));
  }

  /** As {@link #reshape(long...)}. */
  public GpuArray reshape(int... shape) {
    return reshape(Words.longs(shape));
  }

  /** The elements along one axis. */
  public GpuArray flatten() {
    return reshape(size());
  }

  /** A view with the axes in this order, or in reverse if none are given. */
  public GpuArray transpose(int... axes) {
    return derive(this, own -> ArrayNatives.transpose(own, Words.longs(axes)));
  }

  /** A view with a new axis of length 1, such as one that a reduction has taken away. */
  public GpuArray expandDims(int axis) {
    return derive(this, own -> ArrayNatives.expand(own, axis));
  }

  /** A view that repeats the elements to fill a shape. It can't be written. */
  public GpuArray broadcastTo(long... shape) {
    return derive(this, own -> ArrayNatives.broadcast(own, shape));
  }

  /** As {@link #broadcastTo(long...)}. */
  public GpuArray broadcastTo(int... shape) {
    return broadcastTo(Words.longs(shape));
  }

  /** The sums: 64 bits wide for integers, and for floats compensated and the same at each run. */
  public GpuArray sum(int... axes) {
    return reduce(ArrayReduction.SUM, axes);
  }

  /** The products, which are 64 bits wide for integers. */
  public GpuArray product(int... axes) {
    return reduce(ArrayReduction.PRODUCT, axes);
  }

  /** The means, which are float64 for integers. */
  public GpuArray mean(int... axes) {
    return reduce(ArrayReduction.MEAN, axes);
  }

  /** The mean squared distances from the means. */
  public GpuArray variance(int... axes) {
    return derive(this, own -> ArrayNatives.variance(own, Words.longs(axes), 0));
  }

  /** The variances that divide by one less than the count: NumPy's {@code ddof=1}. */
  public GpuArray sampleVariance(int... axes) {
    return derive(this, own -> ArrayNatives.variance(own, Words.longs(axes), 1));
  }

  /** The square roots of the {@link #variance}s. */
  public GpuArray std(int... axes) {
    return variance(axes).sqrt();
  }

  /** The least elements, or NaN where there is one. */
  public GpuArray min(int... axes) {
    return reduce(ArrayReduction.MIN, axes);
  }

  /** The greatest elements, or NaN where there is one. */
  public GpuArray max(int... axes) {
    return reduce(ArrayReduction.MAX, axes);
  }

  /** Where the first least element or NaN is, counted through the axes in row-major order. */
  public GpuArray argmin(int... axes) {
    return reduce(ArrayReduction.ARG_MIN, axes);
  }

  /** Where the first greatest element or NaN is, counted through the axes in row-major order. */
  public GpuArray argmax(int... axes) {
    return reduce(ArrayReduction.ARG_MAX, axes);
  }

  /** Whether any element is true or not zero. */
  public GpuArray any(int... axes) {
    return reduce(ArrayReduction.ANY, axes);
  }

  /** Whether all elements are true or not zero. */
  public GpuArray all(int... axes) {
    return reduce(ArrayReduction.ALL, axes);
  }

  /** The running sums of all elements, along one axis. */
  public GpuArray cumsum() {
    return flatten().cumsum(0);
  }

  /** The running sums along an axis. */
  public GpuArray cumsum(int axis) {
    return derive(this, own -> ArrayNatives.cumulativeSum(own, axis));
  }

  /** What a mask of bools selects. It has the shape of the first axes, which become one. */
  public GpuArray filter(GpuArray mask) {
    return derive(mask, own -> ArrayNatives.filter(own, mask.id));
  }

  /** The row-major positions of the elements that are true or not zero. */
  public GpuArray flatNonzero() {
    return derive(this, ArrayNatives::nonzero);
  }

  /** What lies at the indices along an axis, in whose place their own axes then stand. */
  public GpuArray take(GpuArray indices, int axis) {
    return derive(indices, own -> ArrayNatives.take(own, indices.id, axis));
  }

  /**
   * Sets what {@code take(indices, 0)} would give, from an array or a number. Of the values for an
   * index that repeats, any one may stay. If an index is out of range, nothing is written.
   */
  public GpuArray scatter(GpuArray indices, Object values) {
    return scatter(indices, values, false);
  }

  /** As {@link #scatter}, but adds each value. Floats are added in no fixed order. */
  public GpuArray scatterAdd(GpuArray indices, Object values) {
    return scatter(indices, values, true);
  }

  /** How often each integer from 0 to the greatest element occurs. */
  public GpuArray bincount() {
    return bincount(0);
  }

  /** As {@link #bincount()}, with at least so many counts. */
  public GpuArray bincount(int leastLength) {
    return derive(this, own -> ArrayNatives.bincount(own, 0, leastLength));
  }

  /** For each integer, the float64 sum of the weights where it occurs. */
  public GpuArray bincount(GpuArray weights, int leastLength) {
    return derive(weights, own -> ArrayNatives.bincount(own, weights.id, leastLength));
  }

  /** Counts all elements in equal bins from the least to the greatest, which must be finite. */
  public Histogram histogram(int bins) {
    return histogram(bins, false, 0, 0);
  }

  /** Counts the elements from {@code low} to {@code high} in equal bins, and ignores the rest. */
  public Histogram histogram(int bins, Number low, Number high) {
    return histogram(bins, true, low.doubleValue(), high.doubleValue());
  }

  /** Sorted along the last axis. */
  public GpuArray sort() {
    return sort(-1);
  }

  /** Sorted in ascending order along an axis. -0 comes before 0, and NaN last. */
  public GpuArray sort(int axis) {
    return derive(this, own -> ArrayNatives.sort(own, axis, false));
  }

  /** The indices that would sort the last axis. */
  public GpuArray argsort() {
    return argsort(-1);
  }

  /** The indices that would sort an axis. Equal elements keep their order. */
  public GpuArray argsort(int axis) {
    return derive(this, own -> ArrayNatives.sort(own, axis, true));
  }

  /** The distinct elements in ascending order, with one NaN at most. */
  public GpuArray unique() {
    return derive(this, ArrayNatives::unique);
  }

  /** For each value, how many elements of this sorted array of one axis are less. */
  public GpuArray searchSorted(GpuArray values) {
    return derive(values, own -> ArrayNatives.searchSorted(own, values.id, false));
  }

  /** As {@link #searchSorted}, but counts the equal elements too. */
  public GpuArray searchSortedRight(GpuArray values) {
    return derive(values, own -> ArrayNatives.searchSorted(own, values.id, true));
  }

  /** The quantile of all elements at a level from 0 to 1, so that 0.5 gives the median. */
  public GpuArray quantile(double level) {
    return flatten().quantiles(0, level).get(0);
  }

  /**
   * Quantiles along an axis, interpolated linearly, and NaN where there is one. The result's first
   * axis goes through the levels.
   */
  public GpuArray quantiles(int axis, double... levels) {
    long[] bits = Arrays.stream(levels).mapToLong(Double::doubleToRawLongBits).toArray();
    return derive(this, own -> ArrayNatives.quantiles(own, bits, axis));
  }

  /** The matrix product. Axes before the last two broadcast, and one axis alone is a vector. */
  public GpuArray matmul(GpuArray other) {
    return derive(other, own -> ArrayNatives.matmul(own, other.id));
  }

  /** The Fourier transform along one to three axes of any length, or along the last. */
  public GpuArray fft(int... axes) {
    return fft(ArrayTransform.FORWARD, 0, axes);
  }

  /** The inverse of {@link #fft}, which divides by the number of points. */
  public GpuArray ifft(int... axes) {
    return fft(ArrayTransform.INVERSE, 0, axes);
  }

  /** The {@link #fft} of real numbers, of which the last of the axes keeps {@code n / 2 + 1}. */
  public GpuArray rfft(int... axes) {
    return fft(ArrayTransform.REAL, 0, axes);
  }

  /**
   * The inverse of {@link #rfft}, which gives {@code length} numbers along the last of the axes.
   */
  public GpuArray irfft(long length, int... axes) {
    return fft(ArrayTransform.INVERSE_REAL, length, axes);
  }

  /** As {@link #irfft(long, int...)}. */
  public GpuArray irfft(int length, int... axes) {
    return fft(ArrayTransform.INVERSE_REAL, length, axes);
  }

  /** The elements as NumPy prints them, with only the ends of a large array. Waits for them. */
  public String preview() {
    String[] text = new String[1];
    run(this, own -> text[0] = ArrayNatives.preview(own));
    return text[0];
  }

  /** The type and the shape. This computes nothing; see {@link #preview()}. */
  @Override
  public String toString() {
    try {
      return "GpuArray " + dtype() + Arrays.toString(shape());
    } catch (IllegalStateException e) {
      return "GpuArray (released)";
    }
  }

  @Override
  GpuArray apply(Operation operation, Object... operands) {
    long[] words = Words.operands(operands);
    return derive(operands, own -> ArrayNatives.apply(own, operation.code, words, words.length));
  }

  static GpuArray firstAmong(Object[] operands) {
    for (Object operand : operands) {
      if (operand instanceof GpuArray array) {
        return array;
      }
    }
    throw new IllegalArgumentException("at least one operand must be an array");
  }

  GpuArray derive(Object operands, LongUnaryOperator nativeCall) {
    return new GpuArray(arrays, call(operands, nativeCall));
  }

  GpuArray run(Object operands, LongConsumer nativeCall) {
    call(
        operands,
        own -> {
          nativeCall.accept(own);
          return 0;
        });
    return this;
  }

  /** Passes this array's handle, and keeps it and those of the other operands open meanwhile. */
  private long call(Object operands, LongUnaryOperator nativeCall) {
    try {
      return Reclaimer.run(() -> nativeCall.applyAsLong(id));
    } finally {
      Reference.reachabilityFence(this);
      Reference.reachabilityFence(operands);
    }
  }

  private GpuArray reduce(int reduction, int[] axes) {
    return derive(this, own -> ArrayNatives.reduce(own, reduction, Words.longs(axes)));
  }

  private GpuArray scatter(GpuArray indices, Object values, boolean adding) {
    return run(
        new Object[] {indices, values},
        own -> ArrayNatives.scatter(own, indices.id, Words.operands(values), adding));
  }

  private Histogram histogram(int bins, boolean hasRange, double low, double high) {
    long[][] ids = new long[1][];
    run(this, own -> ids[0] = ArrayNatives.histogram(own, bins, hasRange, low, high));
    return new Histogram(new GpuArray(arrays, ids[0][0]), new GpuArray(arrays, ids[0][1]));
  }

  private GpuArray fft(int transform, long length, int[] axes) {
    return derive(this, own -> ArrayNatives.fft(own, transform, length, Words.longs(axes)));
  }
}
