package dev.ferrogpu.array;

import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.ArraySourceNatives;
import dev.ferrogpu.internal.Collector;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.NestedArray;
import dev.ferrogpu.internal.Span;
import dev.ferrogpu.internal.Wire.ArrayTarget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Makes arrays on one {@link Gpu}.
 *
 * <pre>{@code
 * GpuArrays arrays = GpuArrays.of(gpu);
 * GpuArray z = arrays.random(42).normal(DType.FLOAT32, 1 << 26);
 * double price = z.times(0.2).exp().times(100).minus(100).maximum(0).mean().toDouble();
 * }</pre>
 *
 * <p>An array, and all that is derived from it, lives until it is unreachable or its Gpu or scope
 * is closed. Work goes to the Gpu's default stream. Any thread may call.
 */
public final class GpuArrays {
  /** What a Gpu's arrays share, by its default stream, which its scopes have in common. */
  private static final Map<Handle, Handle> DEVICES = new WeakHashMap<>();

  private final Gpu gpu;
  private final Handle device;

  private GpuArrays(Gpu gpu, Handle device) {
    this.gpu = gpu;
    this.device = device;
  }

  /** The arrays of a Gpu or of a scope. This is cheap, and compiled kernels are shared. */
  public static GpuArrays of(Gpu gpu) {
    synchronized (DEVICES) {
      Handle stream = Internals.get().handle(gpu.stream());
      return new GpuArrays(
          gpu, DEVICES.computeIfAbsent(stream, unused -> open(gpu, ArrayTarget.THIS_DEVICE)));
    }
  }

  /** Arrays that run the kernels of another {@link ArrayTarget}, for tests. */
  static GpuArrays asOn(int target, Gpu gpu) {
    return new GpuArrays(gpu, open(gpu, target));
  }

  private static Handle open(Gpu gpu, int target) {
    Handle stream = Internals.get().handle(gpu.stream());
    Handle device = ArraySourceNatives.open(stream, gpu.device().id(), target).collectable();
    device.outlive(stream);
    return device;
  }

  /** The Gpu, or scope of one, that the arrays belong to. */
  public Gpu gpu() {
    return gpu;
  }

  /**
   * Runs {@code work}, and then frees all arrays that this thread has made meanwhile, but for those
   * that it returns. That takes no garbage collection.
   *
   * <pre>{@code
   * GpuArray y = arrays.compute(() -> x.minus(x.mean()).div(x.std()));
   * }</pre>
   *
   * <p>The result may be an array, null or any other value. Arrays within it are kept too if they
   * lie in Java arrays, collections, the values of maps, optionals, records, or Kotlin's pairs and
   * data classes, to any depth. Kept arrays are computed before this returns, unless they are small
   * parts of pending ones. A later use of any other throws {@link IllegalStateException}. Calls may
   * be nested.
   */
  public <T extends @Nullable Object> T compute(Supplier<T> work) {
    return Block.run(Objects.requireNonNull(work, "work"));
  }

  /**
   * A copy of a Java array of primitives, or of a rectangular array of such arrays to any depth. A
   * {@code char} is a uint16.
   *
   * @throws IllegalArgumentException if it is neither, or is ragged
   */
  public GpuArray array(Object values) {
    if (values instanceof Object[] rows) {
      NestedArray nested = new NestedArray(rows);
      HostRange from = HostRange.ofRows(nested, nested.type(), nested.length());
      return upload(from, DType.of(nested.type()), Words.longs(nested.shape()));
    }
    ElementType type = HostCopies.typeOf(values);
    int length = Array.getLength(values);
    return upload(HostRange.ofWhole(values, type, length), DType.of(type), new long[] {length});
  }

  /**
   * A copy of the bits that remain in a buffer, whose position doesn't move. It is a buffer of the
   * type that {@link DType} names for those bits, or a {@code ByteBuffer} in the native order.
   */
  public GpuArray array(Buffer values, DType dtype, long... shape) {
    long[] own = shape.clone();
    return upload(
        HostRange.toRead(values, dtype.carrier, Words.size(own) * dtype.parts), dtype, own);
  }

  /** As {@link #array(Buffer, DType, long...)}. */
  public GpuArray array(Buffer values, DType dtype, int... shape) {
    return array(values, dtype, Words.longs(shape));
  }

  /**
   * An array of one axis over device memory, without a copy: each sees what the other writes. The
   * array stays valid after the memory is closed.
   */
  public GpuArray wrap(DeviceMemory memory) {
    return wrap(memory, DType.of(Internals.get().type(memory)), memory.length());
  }

  /** As {@link #wrap(DeviceMemory)}, with the bytes taken as any type and shape of that size. */
  public GpuArray wrap(DeviceMemory memory, DType dtype, long... shape) {
    Span span = Internals.get().span(memory);
    return create(
        (owner, shared) ->
            ArraySourceNatives.wrap(
                owner, shared, dtype.code(), shape, span.handle(), span.offset(), span.bytes()));
  }

  /** As {@link #wrap(DeviceMemory, DType, long...)}. */
  public GpuArray wrap(DeviceMemory memory, DType dtype, int... shape) {
    return wrap(memory, dtype, Words.longs(shape));
  }

  /**
   * Reads a NumPy {@code .npy} file of numbers, in either byte order and either order of axes.
   *
   * @throws IOException if it can't be read or is damaged; the message says how
   */
  public GpuArray load(Path file) throws IOException {
    String path = file.toFile().getAbsolutePath();
    try {
      return create((owner, shared) -> ArraySourceNatives.load(owner, shared, path));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** An array of zeros. Like the next few, it holds no memory until something needs that. */
  public GpuArray zeros(DType dtype, long... shape) {
    return full(dtype, 0, shape);
  }

  /** As {@link #zeros(DType, long...)}. */
  public GpuArray zeros(DType dtype, int... shape) {
    return full(dtype, 0, shape);
  }

  /** An array with one value throughout, which must fit the type. */
  public GpuArray full(DType dtype, Number value, long... shape) {
    long[] number = Words.operands(value);
    return create(
        (owner, shared) -> ArraySourceNatives.full(owner, shared, dtype.code(), number, shape));
  }

  /** As {@link #full(DType, Number, long...)}. */
  public GpuArray full(DType dtype, Number value, int... shape) {
    return full(dtype, value, Words.longs(shape));
  }

  /** The numbers from 0 up to {@code stop}, without it. */
  public GpuArray arange(DType dtype, Number stop) {
    return arange(dtype, 0, stop, 1);
  }

  /**
   * The numbers from {@code start} up to {@code stop}, without it, in steps that may be negative.
   */
  public GpuArray arange(DType dtype, Number start, Number stop, Number step) {
    long[] range = Words.operands(start, stop, step);
    return create((owner, shared) -> ArraySourceNatives.arange(owner, shared, dtype.code(), range));
  }

  /**
   * So many evenly spaced floats, of which the first is {@code start} and the last {@code stop}.
   */
  public GpuArray linspace(DType dtype, Number start, Number stop, long count) {
    return create(
        (owner, shared) ->
            ArraySourceNatives.linspace(
                owner, shared, dtype.code(), start.doubleValue(), stop.doubleValue(), count));
  }

  /** As {@link #linspace(DType, Number, Number, long)}. */
  public GpuArray linspace(DType dtype, Number start, Number stop, int count) {
    return linspace(dtype, start, stop, (long) count);
  }

  /** A generator whose arrays depend only on the seed and on the order of its calls. */
  public GpuRandom random(long seed) {
    return new GpuRandom(this, seed);
  }

  /** As {@link #random(long)}. */
  public GpuRandom random(int seed) {
    return random((long) seed);
  }

  /** Complex numbers from their parts, each an array or a number. At least one is an array. */
  public GpuArray complex(Object real, Object imaginary) {
    Object[] parts = {real, imaginary};
    long[] words = Words.operands(parts);
    return GpuArray.firstAmong(parts).derive(parts, id -> ArrayNatives.complex(words));
  }

  /** Joins arrays along an axis, which is the only one in which their shapes may differ. */
  public GpuArray concat(int axis, GpuArray... parts) {
    return join(axis, parts, false);
  }

  /** Joins arrays of one shape along a new axis. */
  public GpuArray stack(int axis, GpuArray... parts) {
    return join(axis, parts, true);
  }

  long compiledKernels() {
    return ArraySourceNatives.compiledKernels(device);
  }

  /** {@code call} gets the handles of the Gpu and of what its arrays share. */
  GpuArray create(ToLongBiFunction<Handle, Handle> call) {
    Handle owner = Internals.get().handle(gpu);
    GpuArray array = new GpuArray(this, call.applyAsLong(owner, device));
    afterAllocating();
    return array;
  }

  /** Whether a scope or a block will close what this thread makes now. */
  boolean isScoped() {
    return Block.current() != null || Internals.get().isScope(gpu);
  }

  /** Starts a collection if forgotten arrays may have piled up. */
  void afterAllocating() {
    Collector.afterAllocating(isScoped());
  }

  private GpuArray upload(HostRange from, DType dtype, long[] shape) {
    Runnable release = from.hold();
    try {
      GpuArray array =
          create(
              (owner, shared) ->
                  ArraySourceNatives.upload(
                      owner, shared, dtype.code(), shape, Words.sides(from), from.object()));
      from.finish();
      return array;
    } finally {
      release.run();
    }
  }

  private static GpuArray join(int axis, GpuArray[] parts, boolean isNewAxis) {
    Object[] held = Objects.requireNonNull(parts, "parts").clone();
    long[] words = Words.operands(held);
    return GpuArray.firstAmong(held).derive(held, id -> ArrayNatives.join(words, axis, isNewAxis));
  }
}
