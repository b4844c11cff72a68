package dev.ferrogpu.array;

import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.Collector;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.HandleNatives;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.Recordings;
import dev.ferrogpu.internal.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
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
 * those whose result's shape or validity depends on the elements, and a {@link Formula} when it
 * meets new types.
 *
 * <p>A bad axis, index, shape or type throws {@link IllegalArgumentException} at the call. A
 * contiguous array can be a kernel's argument. Nothing needs closing, though {@link
 * GpuArrays#compute} frees temporaries sooner than the collector does. Any thread may call, and
 * each call is one step in the order of all calls.
 */
public final class GpuArray extends Operations {
  /** The native handle, which is closed once this object is unreachable. */
  private final long id;

  private final GpuArrays arrays;
  private volatile @Nullable DeviceMemory memory;

  /** The call of {@link GpuArrays#compute} that this ends with, if any. */
  @Nullable Block block;

  GpuArray(GpuArrays arrays, long id) {
    this.arrays = arrays;
    this.id = id;
    Collector.track(this, id);
    block = Block.adopt(id);
  }

  /** What made this array, or the one that it is derived from. */
  public GpuArrays arrays() {
    return arrays;
  }

  /** The type of the elements. */
  public DType dtype() {
    try {
      return DType.numbered(ArrayNatives.dtype(id()));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** The length along each axis. */
  public long[] shape() {
    try {
      return ArrayNatives.shape(id());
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

  /** Whether this is a view of another array's elements. A released array is none. */
  public boolean isView() {
    try {
      return ArrayNatives.isView(id);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Queues the work that puts the elements in device memory, unless they are there already. */
  public GpuArray eval() {
    return run(this, ArrayNatives::evaluate);
  }

  /**
   * The same, but leaves a small part of a pending array alone, since all of that would be
   * computed.
   */
  void evalUnlessPart() {
    run(this, ArrayNatives::evaluateUnlessPart);
  }

  /**
   * Lets go of the elements now, and not when the collector finds this array. Views of it and steps
   * that use it stay valid; calls on it, and on its {@link #memory()}, throw.
   */
  public void release() {
    HandleNatives.closeWithChildren(id);
  }

  /**
   * The device memory that holds the elements, without a copy: each sees what the other writes.
   * Closing it does nothing.
   *
   * @throws IllegalArgumentException for a view with gaps or in another order; use its {@link
   *     #copy()}
   */
  public DeviceMemory memory() {
    if (memory == null) {
      // The elements are what they are whenever they are computed, so a recording needn't wait.
      Recordings.record(null, this::lendMemory);
    }
    checkBlock();
    return Objects.requireNonNull(memory);
  }

  private void lendMemory() {
    long offset = withHandle(this, ArrayNatives::memoryOffset);
    Handle handle = ArrayNatives.memory(id).collectable();
    Span whole = Span.of(arrays.gpu(), handle, 0, false);
    memory = Internals.get().memory(whole.slice(offset, size() * dtype().bytes()), dtype().carrier);
    arrays.afterAllocating();
  }

  /** The one element, which may not be complex. */
  public double toDouble() {
    return Double.longBitsToDouble(
        withHandle(this, own -> Double.doubleToRawLongBits(ArrayNatives.toDouble(own))));
  }

  /** The one element, as Java's cast would give it. */
  public long toLong() {
    return withHandle(this, ArrayNatives::toLong);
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
    return view(own -> ArrayNatives.index(own, Index.words(indices)));
  }

  /** A view of what lies at these positions of the first axes. */
  public GpuArray get(long... positions) {
    return get(Arrays.stream(positions).mapToObj(Index::at).toArray(Index[]::new));
  }

  /** As {@link #get(long...)}. */
  public GpuArray get(int... positions) {
    return get(Words.longs(positions));
  }

  /**
   * The elements in another shape: a view where possible, and else a copy that refuses writes. One
   * length may be -1.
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
    return view(own -> ArrayNatives.transpose(own, Words.longs(axes)));
  }

  /** A view with a new axis of length 1, such as one that a reduction has taken away. */
  public GpuArray expandDims(int axis) {
    return view(own -> ArrayNatives.expand(own, axis));
  }

  /** A view that repeats the elements to fill a shape. It can't be written. */
  public GpuArray broadcastTo(long... shape) {
    return view(own -> ArrayNatives.broadcast(own, shape));
  }

  /** As {@link #broadcastTo(long...)}. */
  public GpuArray broadcastTo(int... shape) {
    return broadcastTo(Words.longs(shape));
  }

  /**
   * Sets what {@code get(selector)} would give, from an array that broadcasts to that or from a
   * number. The selector is a mask of bools, or indices as for {@link #scatter}. If the values
   * don't fit what a mask selects, nothing is written.
   */
  public GpuArray set(GpuArray selector, Object values) {
    return run(
        new Object[] {selector, values},
        own -> ArrayNatives.set(own, selector.id(), Words.operands(values)));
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
  GpuArray apply(int row, Object... operands) {
    long[] words = Words.operands(operands);
    return derive(operands, own -> ArrayNatives.apply(row, words, words.length));
  }

  @Override
  GpuArray call(int operation, Object... arguments) {
    long[] words = Words.operands(arguments);
    return derive(arguments, own -> ArrayNatives.call(operation, words, words.length));
  }

  @Override
  GpuArray[] callForSeveral(int operation, Object... arguments) {
    long[] ids;
    try {
      ids = ArrayNatives.callForSeveral(operation, Words.operands(arguments));
    } finally {
      Reference.reachabilityFence(arguments);
    }
    GpuArray[] results = new GpuArray[ids.length];
    Arrays.setAll(results, i -> new GpuArray(arrays, ids[i]));
    arrays.afterAllocating();
    return results;
  }

  /** The native handle. The caller keeps this object reachable for as long as it uses that. */
  long id() {
    checkBlock();
    return id;
  }

  private void checkBlock() {
    Block owner = block;
    if (owner != null) {
      owner.checkRunning();
    }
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
    GpuArray result = new GpuArray(arrays, withHandle(operands, nativeCall));
    arrays.afterAllocating();
    return result;
  }

  GpuArray run(Object operands, LongConsumer nativeCall) {
    withHandle(
        operands,
        own -> {
          nativeCall.accept(own);
          return 0;
        });
    arrays.afterAllocating();
    return this;
  }

  /** A view takes no device memory, so it never waits for a collection that would free some. */
  private GpuArray view(LongUnaryOperator nativeCall) {
    GpuArray result = new GpuArray(arrays, withHandle(this, nativeCall));
    Collector.afterMakingAView(arrays.isScoped());
    return result;
  }

  /** Passes this array's handle, and keeps it and those of the other operands open meanwhile. */
  private long withHandle(Object operands, LongUnaryOperator nativeCall) {
    try {
      return nativeCall.applyAsLong(id());
    } finally {
      Reference.reachabilityFence(this);
      Reference.reachabilityFence(operands);
    }
  }

  private GpuArray scatter(GpuArray indices, Object values, boolean adding) {
    return run(
        new Object[] {indices, values},
        own -> ArrayNatives.scatter(own, indices.id(), Words.operands(values), adding));
  }
}
