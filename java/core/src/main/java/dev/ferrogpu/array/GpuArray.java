package dev.ferrogpu.array;

import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Stream;
import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.Collector;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.HandleNatives;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.Recordings;
import dev.ferrogpu.internal.Span;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Elements of one type on a device, with a shape. {@link GpuArrays} makes them, and NumPy 2 decides
 * what each method means.
 *
 * <p>{@linkplain ElementwiseMethods Element-wise steps} are fused into the reduction, scan, filter
 * or copy that needs them. A result is always what running each step at its call would have given,
 * even if something writes an operand later. Only methods that return values to Java wait for the
 * device, those whose result's shape or validity depends on the elements, and a {@link Formula}
 * when it meets new types.
 *
 * <p>A bad axis, index, shape or type throws {@link IllegalArgumentException} at the call. A
 * contiguous array can be a kernel's argument. Nothing needs closing, though {@link
 * GpuArrays#compute} frees temporaries sooner than the collector does. Any thread may call, and
 * each call is one step in the order of all calls.
 */
public final class GpuArray extends HostMethods {
  /** The native handle, which is closed once this object is unreachable. */
  private final long id;

  private final GpuArrays arrays;
  private volatile @Nullable DeviceMemory memory;

  /** The arrays that were made around the same time, which the collector watches as one. */
  private final Object[] cohort;

  /** This only words an error. Native code has the last word on whether the array is open. */
  private boolean isReleased;

  /** The call of {@link GpuArrays#compute} that this ends with, if any. */
  @Nullable Block block;

  GpuArray(GpuArrays arrays, long id, @Nullable Block block) {
    this.arrays = arrays;
    this.id = id;
    cohort = Collector.track(this, id);
    endWith(block);
  }

  /**
   * What made this array, or the one that it is derived from. {@link GpuArrays#on} says which of
   * several that is.
   */
  public GpuArrays arrays() {
    return arrays;
  }

  /**
   * A view of all elements whose work goes to another stream, as that of {@link GpuArrays#on} does.
   * This array's own stream may be closed.
   */
  public GpuArray on(Stream stream) {
    return view(arrays.on(stream), (gpu, own) -> ArrayNatives.index(gpu, own, new long[0], 0));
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
    try {
      return ArrayNatives.size(id());
    } finally {
      Reference.reachabilityFence(this);
    }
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
    return run(caller -> ArrayNatives.evaluate(caller, id()));
  }

  /**
   * Lets go of the elements now, and not when the collector finds this array. Views of it and steps
   * that use it stay valid; calls on it, and on its {@link #memory()}, throw.
   */
  public void release() {
    isReleased = true;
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
    long offset = ask(caller -> ArrayNatives.memoryOffset(caller, id()));
    Block current = Block.current();
    Handle handle = ArrayNatives.memory(arrays.caller(current), id).collectable();
    Span whole = Span.of(arrays.gpu(), handle, 0, false).on(arrays.stream());
    memory = Internals.get().memory(whole.slice(offset, size() * dtype().bytes()), dtype().carrier);
    arrays.afterAllocating(current);
  }

  /**
   * Some elements. Axes for which there is no entry stay whole. The result is a view, unless an
   * entry is {@linkplain Index#of an array}. Then it is a new array, which refuses writes: use
   * {@link #set(Index[], Object)}.
   */
  public GpuArray get(Index... indices) {
    long[] words = Index.words(indices);
    GpuArrays by = Index.among(arrays, indices);
    if (by == null) {
      return view(arrays, (gpu, own) -> ArrayNatives.index(gpu, own, words, words.length));
    }
    return by.make(
        new Object[] {this, indices},
        (gpu, caller) -> ArrayNatives.select(gpu, caller, id(), words, words.length));
  }

  /** What a mask of bools or an array of indices selects from the first axes, as a new array. */
  public GpuArray get(GpuArray selector) {
    return get(Index.of(selector));
  }

  /** A view of what lies at these positions of the first axes. */
  public GpuArray get(long... positions) {
    Index[] indices = new Index[positions.length];
    Arrays.setAll(indices, i -> Index.at(positions[i]));
    return get(indices);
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
    return arrays.make(this, (gpu, caller) -> ArrayNatives.reshape(gpu, caller, id(), shape));
  }

  /** As {@link #reshape(long...)}. */
  public GpuArray reshape(int... shape) {
    return reshape(Words.longs(shape));
  }

  /** The elements along one axis. */
  public GpuArray flatten() {
    return reshape(size());
  }

  /**
   * A view of each position along an axis, which the views then lack.
   *
   * @throws IllegalArgumentException if there are more than 2^20
   */
  public List<GpuArray> unstack(int axis) {
    return Views.unstack(this, axis);
  }

  /** The reductions that leave a length of 1 in place of each axis: NumPy's {@code keepdims}. */
  public KeepDims keepDims() {
    return new KeepDims(this);
  }

  @Override
  GpuArray apply(int row) {
    Block current = Block.current();
    try {
      long result = ArrayNatives.applyUnary(arrays.owner, arrays.caller(current), row, id());
      return stepOf(arrays, result, current);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  GpuArray apply(int row, GpuArray other) {
    try {
      return apply(arrays.or(other), row, Words.kind(other), other.id());
    } finally {
      Reference.reachabilityFence(other);
    }
  }

  @Override
  GpuArray apply(int row, Number other) {
    return apply(arrays, row, Words.kind(other), Words.value(other));
  }

  private GpuArray apply(GpuArrays by, int row, int kind, long value) {
    Block current = Block.current();
    try {
      long result = ArrayNatives.applyBinary(by.owner, by.caller(current), row, id(), kind, value);
      return stepOf(by, result, current);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Native code negates the handle of a step that has taken device memory. */
  private static GpuArray stepOf(GpuArrays by, long signedId, @Nullable Block current) {
    GpuArray result = by.adopt(Math.abs(signedId), current);
    if (signedId < 0) {
      by.afterAllocating(current);
    }
    return result;
  }

  @Override
  GpuArray call(int operation, Object[] arguments) {
    long[] words = Words.operands(arguments);
    return GpuArrays.among(arguments)
        .make(
            arguments,
            (gpu, caller) -> ArrayNatives.call(gpu, caller, operation, words, words.length));
  }

  @Override
  GpuArray[] callForSeveral(int operation, Object[] arguments) {
    return GpuArrays.among(arguments).callForSeveral(operation, arguments);
  }

  @Override
  GpuArray view(int operation, Object[] arguments) {
    long[] words = Words.operands(arguments);
    return view(arrays, (gpu, own) -> ArrayNatives.view(gpu, own, operation, words, words.length));
  }

  /** Gives this array to a block, or to none. */
  void endWith(@Nullable Block owner) {
    block = owner;
    if (owner != null) {
      owner.add(id);
    }
  }

  @SuppressWarnings("ReferenceEquality") // The very object is meant.
  boolean startsACohort() {
    return cohort[0] instanceof Object[] members && members[0] == this;
  }

  /** The native handle. The caller keeps this object reachable for as long as it uses that. */
  long id() {
    checkBlock();
    arrays.checkOpen();
    if (isReleased) {
      throw new IllegalStateException(
          "the array has been released. Call release() only after its last use");
    }
    return id;
  }

  /** The same, though the array may have ended. */
  long idEvenIfEnded() {
    return id;
  }

  private void checkBlock() {
    Block owner = block;
    if (owner != null) {
      owner.checkRunning();
    }
  }

  /** Runs a native call on this array alone, which gets the caller's word. */
  GpuArray run(LongConsumer nativeCall) {
    return run(arrays, this, nativeCall);
  }

  /** Runs a native call on the stream of {@code by}, and keeps all operands open meanwhile. */
  GpuArray run(GpuArrays by, Object operands, LongConsumer nativeCall) {
    Block current = Block.current();
    try {
      nativeCall.accept(by.caller(current));
    } finally {
      Reference.reachabilityFence(this);
      Reference.reachabilityFence(operands);
    }
    by.afterAllocating(current);
    return this;
  }

  /** Runs a native call that gives a number, and leaves no new array or buffer behind. */
  long ask(LongUnaryOperator nativeCall) {
    try {
      return nativeCall.applyAsLong(arrays.caller(Block.current()));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** A view takes no device memory, so it never waits for a collection that would free some. */
  private GpuArray view(GpuArrays by, Viewer nativeCall) {
    try {
      return by.adopt(nativeCall.view(by.owner, id()), Block.current());
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** A native call that makes a view of an array for a Gpu or scope, and gives its handle. */
  private interface Viewer {
    long view(Handle gpu, long id);
  }
}
