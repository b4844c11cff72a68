package dev.ferrogpu.array;

import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Stream;
import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.ArraySourceNatives;
import dev.ferrogpu.internal.Collector;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.Places;
import dev.ferrogpu.internal.Span;
import dev.ferrogpu.internal.Wire.ArrayTarget;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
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
 * is closed. Work goes to the Gpu's default stream, or to the one given to {@link #on}. Any thread
 * may call.
 */
public final class GpuArrays extends ArrayFunctions {
  /** What a Gpu's arrays share, by its default stream, which its scopes have in common. */
  private static final Map<Handle, Handle> DEVICES = new WeakHashMap<>();

  /** The bit of a caller's word which says that it has the handle of a loop. */
  private static final long IN_STEP = 1L << 31;

  /** A native call that makes an array of a Gpu or scope, and gives its handle. */
  interface Maker {
    long make(Handle gpu, long caller);
  }

  /** The handle of the Gpu or scope. */
  final Handle owner;

  final Handle device;
  private final Gpu gpu;

  /** Null where the work goes to the default stream. */
  private final @Nullable Stream ownStream;

  /** The handle of {@link #ownStream}, or zero. */
  private final long streamId;

  private GpuArrays(Gpu gpu, Handle device, @Nullable Stream ownStream) {
    this.gpu = gpu;
    this.device = device;
    this.ownStream = ownStream;
    owner = Internals.get().handle(gpu);
    streamId = ownStream == null ? 0 : Internals.get().handle(ownStream).id();
  }

  /** The arrays of a Gpu or of a scope. This is cheap, and compiled kernels are shared. */
  public static GpuArrays of(Gpu gpu) {
    synchronized (DEVICES) {
      Handle stream = Internals.get().handle(gpu.stream());
      return new GpuArrays(
          gpu, DEVICES.computeIfAbsent(stream, unused -> open(gpu, ArrayTarget.THIS_DEVICE)), null);
    }
  }

  /** Arrays that run the kernels of another {@link ArrayTarget}, for tests. */
  static GpuArrays asOn(int target, Gpu gpu) {
    return new GpuArrays(gpu, open(gpu, target), null);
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
   * The same Gpu's or scope's arrays, with their work on another stream. Uploads, kernels and
   * downloads go there, also those of all arrays that are derived from these. This is cheap.
   *
   * <pre>{@code
   * GpuArray request = arrays.on(stream).array(features);
   * float[] scores = weights.matmul(request).tanh().toFloats();
   * }</pre>
   *
   * <p>Where a call has several arrays, the first that is not on the default stream decides. The
   * call runs on its stream, and the result has its {@link GpuArray#arrays()}, and so its scope.
   * Results are those of the order of the calls, whatever their streams. Once the stream is closed,
   * calls that would work on it throw {@link IllegalStateException}; see {@link GpuArray#on}.
   *
   * @throws IllegalArgumentException if the stream belongs to another Gpu
   * @throws IllegalStateException if it is closed
   */
  public GpuArrays on(Stream stream) {
    Handle handle = Internals.get().handle(Objects.requireNonNull(stream, "stream"));
    ArraySourceNatives.checkStream(device, handle);
    boolean isDefault = handle.id() == Internals.get().handle(gpu.stream()).id();
    return new GpuArrays(gpu, device, isDefault ? null : stream);
  }

  /** The stream that the work of these arrays goes to. */
  public Stream stream() {
    return ownStream == null ? gpu.stream() : ownStream;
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
   * data classes, to any depth. The work for the kept arrays is queued before this returns. A later
   * use of any other throws {@link IllegalStateException}. Calls may be nested.
   */
  public <T extends @Nullable Object> T compute(Supplier<T> work) {
    return Block.run(Objects.requireNonNull(work, "work"));
  }

  /**
   * Runs a step so many times on the device. What it returns is the state of the next round, and
   * has the types and shapes of the first. Returns the last state, and leaves the first as it was.
   *
   * <pre>{@code
   * List<GpuArray> end = arrays.repeat(1000, List.of(x, v), state -> {
   *   GpuArray speed = state.get(1).minus(state.get(0).sin().times(dt));
   *   return List.of(state.get(0).plus(speed.times(dt)), speed);
   * });
   * }</pre>
   *
   * <p>The results are those of a Java loop, random numbers included. But the step is called only
   * twice, to learn what it does, and must do the same both times. It may use any arrays, and write
   * its state and the arrays that it makes, all of which end with it.
   *
   * @throws IllegalArgumentException if the step does anything else the second time, writes another
   *     array, or gives other types or shapes; or if some round has an index out of range
   * @throws IllegalStateException if the step moves elements to or from the host
   */
  public List<GpuArray> repeat(
      long rounds, List<GpuArray> state, UnaryOperator<List<GpuArray>> step) {
    return repeat(rounds, state, (now, round) -> step.apply(now), step.getClass());
  }

  /**
   * As {@link #repeat(long, List, UnaryOperator)}, for a step that also takes the number of its
   * round, from 0. That is an int64 array without axes.
   */
  public List<GpuArray> repeat(
      long rounds,
      List<GpuArray> state,
      BiFunction<List<GpuArray>, GpuArray, List<GpuArray>> step) {
    return repeat(rounds, state, step, step.getClass());
  }

  /** As {@link #repeat(long, List, UnaryOperator)}, for a state of one array. */
  public GpuArray repeat(long rounds, GpuArray state, UnaryOperator<GpuArray> step) {
    return repeat(
            rounds,
            List.of(state),
            (now, round) -> Collections.singletonList(step.apply(now.get(0))),
            step.getClass())
        .get(0);
  }

  /** As {@link #repeat(long, List, BiFunction)}, for a state of one array. */
  public GpuArray repeat(long rounds, GpuArray state, BinaryOperator<GpuArray> step) {
    return repeat(
            rounds,
            List.of(state),
            (now, round) -> Collections.singletonList(step.apply(now.get(0), round)),
            step.getClass())
        .get(0);
  }

  /** As {@link #repeat(long, List, UnaryOperator)}. */
  public List<GpuArray> repeat(
      int rounds, List<GpuArray> state, UnaryOperator<List<GpuArray>> step) {
    return repeat((long) rounds, state, step);
  }

  /** As {@link #repeat(long, List, BiFunction)}. */
  public List<GpuArray> repeat(
      int rounds, List<GpuArray> state, BiFunction<List<GpuArray>, GpuArray, List<GpuArray>> step) {
    return repeat((long) rounds, state, step);
  }

  /** As {@link #repeat(long, GpuArray, UnaryOperator)}. */
  public GpuArray repeat(int rounds, GpuArray state, UnaryOperator<GpuArray> step) {
    return repeat((long) rounds, state, step);
  }

  /** As {@link #repeat(long, GpuArray, BinaryOperator)}. */
  public GpuArray repeat(int rounds, GpuArray state, BinaryOperator<GpuArray> step) {
    return repeat((long) rounds, state, step);
  }

  private List<GpuArray> repeat(
      long rounds,
      List<GpuArray> state,
      BiFunction<List<GpuArray>, GpuArray, List<GpuArray>> step,
      Class<?> lambda) {
    List<GpuArray> first = List.copyOf(state);
    if (first.isEmpty()) {
      throw new IllegalArgumentException("repeat needs at least one array as its state");
    }
    return Loop.run(orAmong(first.toArray()), rounds, first, step, lambda);
  }

  /**
   * A copy of values, with the type and the shape that they have.
   *
   * <ul>
   *   <li>A Java array of primitives, in which a {@code char} is a uint16.
   *   <li>A number or a boolean, which gives an array without axes.
   *   <li>Collections or arrays of those, to any depth. The type is the smallest that holds each
   *       one's own, so {@code List.of(1, 2)} is int32 and {@code List.of(1, 2.5)} is float64.
   *   <li>A {@link GpuArray} of any Gpu or scope.
   * </ul>
   *
   * @throws IllegalArgumentException if they are anything else, or ragged
   */
  public GpuArray array(Object values) {
    return Uploads.of(this, values, null);
  }

  /**
   * As {@link #array(Object)}, but converts the values, and gives them a shape if one is named. A
   * boxed number must fit an integer type; the elements of arrays convert as in {@link
   * GpuArray#astype}.
   *
   * <p>A {@code java.lang.foreign.MemorySegment} of any size gives its bits, as a {@linkplain
   * #array(Buffer, DType, long...) buffer} does.
   */
  public GpuArray array(Object values, DType dtype, long... shape) {
    return Uploads.of(this, values, Objects.requireNonNull(dtype, "dtype"), shape.clone());
  }

  /** As {@link #array(Object, DType, long...)}. */
  public GpuArray array(Object values, DType dtype, int... shape) {
    return array(values, dtype, Words.longs(shape));
  }

  /**
   * A copy of the bits that remain in a buffer, whose position doesn't move. It is a buffer of the
   * type that {@link DType} names for those bits, or a {@code ByteBuffer} in the native order. One
   * length may be -1.
   */
  public GpuArray array(Buffer values, DType dtype, long... shape) {
    return array((Object) values, dtype, shape);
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

  /**
   * As {@link #wrap(DeviceMemory)}, with the bytes taken as any type and shape of that size. One
   * length may be -1.
   */
  public GpuArray wrap(DeviceMemory memory, DType dtype, long... shape) {
    Span span = Internals.get().span(memory);
    long[] own = Uploads.fitted(shape, dtype, span.bytes(), "memory");
    return make(
        (owner, caller) ->
            ArraySourceNatives.wrap(
                owner, device, dtype.code(), own, span.handle(), span.offset(), span.bytes()));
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
    return Npy.load(this, file);
  }

  /**
   * Reads one array of a NumPy {@code .npz} file.
   *
   * @throws IOException if the file can't be read, is damaged, or has no such array
   */
  public GpuArray load(Path file, String name) throws IOException {
    return Npz.load(this, file, Objects.requireNonNull(name, "name"));
  }

  /**
   * Reads all arrays of a NumPy {@code .npz} file, compressed or not, in the file's order.
   *
   * @throws IOException if it can't be read or is damaged; the message says how
   */
  public Map<String, GpuArray> loadAll(Path file) throws IOException {
    return Npz.loadAll(this, file);
  }

  /**
   * Writes a NumPy {@code .npz} file, as {@link GpuArray#save} writes one array. The arrays may
   * belong to any Gpu.
   */
  public void saveAll(Path file, Map<String, GpuArray> named) throws IOException {
    Npz.save(file, named, false);
  }

  /** As {@link #saveAll}, but compresses the arrays, which takes far longer. */
  public void saveCompressed(Path file, Map<String, GpuArray> named) throws IOException {
    Npz.save(file, named, true);
  }

  /** Views of the operands in the shape that they all broadcast to. */
  public List<GpuArray> broadcastArrays(GpuArray... operands) {
    return Views.broadcast(operands);
  }

  /** A generator whose arrays depend only on the seed and on the order of its calls. */
  public GpuRandom random(long seed) {
    return new GpuRandom(this, seed);
  }

  /** As {@link #random(long)}. */
  public GpuRandom random(int seed) {
    return random((long) seed);
  }

  long compiledKernels() {
    return ArraySourceNatives.compiledKernels(device);
  }

  /**
   * The arrays that a call with these operands works for: those of the first that has a stream of
   * its own, or else those of the very first.
   */
  static GpuArrays among(Object[] operands) {
    GpuArrays deciding = null;
    for (Object operand : operands) {
      if (operand instanceof GpuArray array) {
        deciding = deciding == null ? array.arrays() : deciding.or(array);
      }
    }
    if (deciding == null) {
      throw new IllegalArgumentException("at least one operand must be an array");
    }
    return deciding;
  }

  /** These arrays, unless a later operand has a stream of its own and these have none. */
  GpuArrays or(Object operand) {
    return ownStream == null
            && operand instanceof GpuArray array
            && array.arrays().ownStream != null
        ? array.arrays()
        : this;
  }

  /** For a method of this class, whose own stream comes before those of its operands. */
  private GpuArrays orAmong(Object[] operands) {
    for (Object operand : operands) {
      if (operand instanceof GpuArray && ownStream == null) {
        return among(operands);
      }
    }
    return this;
  }

  @Override
  GpuArray[] callForSeveral(int operation, Object[] arguments) {
    GpuArrays by = orAmong(arguments);
    by.checkOpen();
    Block block = Block.current();
    long[] ids;
    try {
      long[] words = Words.operands(arguments);
      ids = ArrayNatives.callForSeveral(by.owner, by.caller(block), by.device, operation, words);
    } finally {
      Reference.reachabilityFence(arguments);
    }
    GpuArray[] results = new GpuArray[ids.length];
    Arrays.setAll(results, i -> by.adopt(ids[i], block));
    by.afterAllocating(block);
    return results;
  }

  /** The word that native code reads as a {@code Caller}, for a call within that block or none. */
  long caller(@Nullable Block block) {
    Places.note();
    if (block == null) {
      return streamId;
    }
    return Long.MIN_VALUE | (block.loop == null ? streamId : block.loop.id() | IN_STEP);
  }

  /** Fails if the Gpu or scope of these arrays has been closed, and says which. */
  void checkOpen() {
    Gpu closed = Internals.get().closedOwner(gpu);
    if (closed != null) {
      throw new IllegalStateException(
          Internals.get().isScope(closed)
              ? "the array belongs to a scope that is closed. To keep one, copy it before that with"
                  + " GpuArrays.of(gpu).array(it), where gpu is outside the scope"
              : "the array belongs to %s, which is closed. Copy what you need before that, as with"
                      .formatted(closed)
                  + " toFloats or save");
    }
  }

  /** Runs a native call that makes an array from no other. */
  GpuArray make(Maker call) {
    checkOpen();
    return make(this, call);
  }

  /** Runs a native call that makes an array, and keeps the operands open meanwhile. */
  GpuArray make(Object operands, Maker call) {
    Block block = Block.current();
    GpuArray array;
    try {
      array = adopt(call.make(owner, caller(block)), block);
    } finally {
      Reference.reachabilityFence(operands);
    }
    afterAllocating(block);
    return array;
  }

  /** Makes the object for a new handle, which ends with the block if there is one. */
  GpuArray adopt(long id, @Nullable Block block) {
    GpuArray array = new GpuArray(this, id, block);
    if (array.startsACohort()) {
      Collector.afterStartingACohort(isScoped(block));
    }
    return array;
  }

  /** Starts a collection if forgotten arrays may have piled up. */
  void afterAllocating(@Nullable Block block) {
    Collector.afterAllocating(isScoped(block));
  }

  /** Whether a scope or a block will close what this thread makes now. */
  private boolean isScoped(@Nullable Block block) {
    return block != null || Internals.get().isScope(gpu);
  }
}
