package dev.ferrogpu;

import dev.ferrogpu.internal.Allocations;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.GpuNatives;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.ImageNatives;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.MemoryNatives;
import dev.ferrogpu.internal.NestedArray;
import dev.ferrogpu.internal.Origins;
import dev.ferrogpu.internal.PinnedNatives;
import dev.ferrogpu.internal.ProfileNatives;
import dev.ferrogpu.internal.ProgramNatives;
import dev.ferrogpu.internal.RecordLayout;
import dev.ferrogpu.internal.Span;
import dev.ferrogpu.internal.StreamNatives;
import dev.ferrogpu.internal.Timeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * An open device, and the owner of all that is made on it.
 *
 * <pre>{@code
 * try (Gpu gpu = Gpu.open()) {
 *   Kernel saxpy = gpu.compile(Source.portable(text)).kernel("saxpy");
 *   FloatMemory x = gpu.upload(xs), y = gpu.upload(ys);
 *   saxpy.launch(Grid.of(xs.length), xs.length, 2f, x, y);
 *   float[] result = y.download();
 * }
 * }</pre>
 *
 * <p>Any thread may call. Work on the same memory happens in the order of the calls, whatever its
 * streams. New memory holds zeros; allocating it throws {@link OutOfDeviceMemoryException} if it
 * doesn't fit. A call that waits throws {@link GpuInterruptedException} if its thread is
 * interrupted.
 */
public final class Gpu implements AutoCloseable {
  static {
    Internals.register(new InternalsImpl());
  }

  final Handle handle;
  private final DeviceInfo device;
  private final Stream stream;

  /** A scope keeps its parent reachable, since the collector would close that. */
  final @Nullable Gpu parent;

  /** Null unless a test wants to know where what it leaves open was made. */
  volatile @Nullable Origins origins;

  volatile Consumer<Source> onCompile;

  private Gpu(DeviceInfo device, Handle handle, @Nullable Gpu parent) {
    this.device = device;
    this.handle = handle;
    this.parent = parent;
    origins = parent == null ? null : parent.origins;
    onCompile = parent == null ? source -> {} : parent.onCompile;
    stream =
        parent == null
            ? new Stream(this, StreamNatives.create(handle, true).collectable(), false)
            : parent.stream.seenFrom(this);
  }

  /**
   * Opens the device that {@code FERROGPU_DEVICE} names, or else the best one: CUDA with NVRTC, an
   * OpenCL GPU, CUDA without NVRTC, an OpenCL CPU.
   *
   * @throws GpuException if there is none; the message says why
   */
  public static Gpu open() {
    return open(DeviceInfo.select(null));
  }

  /**
   * Opens the device that a selector names, such as {@code cuda:1} or {@code opencl:cpu}.
   *
   * @throws GpuException if none matches
   */
  public static Gpu open(String selector) {
    return open(DeviceInfo.select(Objects.requireNonNull(selector, "selector")));
  }

  /** Opens one of {@link #devices()}. */
  public static Gpu open(DeviceInfo device) {
    Handle handle = GpuNatives.open(device.id());
    return handle.closedOnFailure(() -> new Gpu(device, handle, null));
  }

  /** The devices of all back ends. One that is absent or broken adds none. */
  public static List<DeviceInfo> devices() {
    List<DeviceInfo> devices = new ArrayList<>();
    for (Backend backend : Backend.values()) {
      devices.addAll(backend.devices());
    }
    return List.copyOf(devices);
  }

  /** For each back end that has no devices, the reason. */
  public static Map<Backend, String> unavailableBackends() {
    Map<Backend, String> problems = new EnumMap<>(Backend.class);
    for (Backend backend : Backend.values()) {
      backend.problem().ifPresent(problem -> problems.put(backend, problem));
    }
    return Collections.unmodifiableMap(problems);
  }

  /** The device that this runs on. */
  public DeviceInfo device() {
    return device;
  }

  /**
   * Another way into this Gpu, whose {@link #close()} frees only what was made through it. Its
   * objects and this Gpu's work together freely.
   */
  public Gpu scope() {
    Gpu scope = new Gpu(device, Allocations.make(() -> GpuNatives.scope(handle)), this);
    noteOrigin(scope.handle, scope);
    return scope;
  }

  /**
   * Hands a result out of this scope to the Gpu or scope that it was opened from, so that closing
   * this one leaves it open. For a slice or another view, that goes for all that it is a view of.
   * Does nothing if the result belongs further out already, or if this is no scope.
   *
   * @return {@code result}
   * @throws IllegalArgumentException if it belongs to another scope, or is a module's variable
   */
  public <R extends Resource> R keep(R result) {
    if (parent != null && GpuNatives.handOver(result.handle, handle, parent.handle)) {
      result.handle.heir = parent;
      return result;
    }
    Gpu owner = result.gpu();
    if (owner == this && parent != null && !result.isLent()) {
      throw new IllegalArgumentException(result + " is part of a module; keep the module");
    }
    for (Gpu outer = this; outer != null; outer = outer.parent) {
      if (outer == owner) {
        return result;
      }
    }
    throw new IllegalArgumentException(result + " was not made through this scope");
  }

  /** The stream that work goes to unless it is given another. Closing it does nothing. */
  public Stream stream() {
    return stream;
  }

  /** A stream whose work may overlap that of the others. */
  public Stream newStream() {
    return new Stream(this, Allocations.make(() -> StreamNatives.create(handle, false)), true);
  }

  /**
   * Compiles and loads a source, or finds it in the disk cache.
   *
   * @throws CompileException with the compiler's log
   */
  public Program compile(Source source) {
    String[] encoded = Objects.requireNonNull(source, "source").encode();
    try {
      Handle program = Allocations.make(() -> ProgramNatives.compile(handle, encoded));
      onCompile.accept(source);
      return new Program(this, program, source);
    } catch (CompileException e) {
      throw e.about(source);
    }
  }

  /**
   * Collects the launches, fills and copies within the device that {@code launches} makes on this
   * thread, without running them.
   *
   * @throws IllegalStateException if it makes a call that can't be recorded, such as an upload, a
   *     download or a wait
   */
  public Recording record(Consumer<Recorder> launches) {
    return Recorder.record(this, launches);
  }

  /**
   * Runs {@code work}, waits for the device, and tells where the time went. All that any thread
   * does on this device meanwhile counts, through this Gpu or through any of its scopes.
   */
  public Profile profile(Runnable work) {
    return Profile.of(this, work);
  }

  /**
   * Runs {@code work} under a name, which shows in a {@linkplain #profile profile} and in Nsight.
   * The range is the calling thread's time, and doesn't wait for what that has queued.
   */
  public void range(String name, Runnable work) {
    Objects.requireNonNull(name, "name");
    if (!ProfileNatives.wantsRanges()) {
      work.run();
      return;
    }
    Handle range = ProfileNatives.beginRange(handle, name);
    try {
      work.run();
    } finally {
      ProfileNatives.endRange(range);
      range.close();
    }
  }

  /** Memory for {@code length} booleans. */
  public BooleanMemory booleans(long length) {
    return new BooleanMemory(allocate(ElementType.BOOLEAN, length));
  }

  /** As {@link #booleans(long)}. */
  public BooleanMemory booleans(int length) {
    return booleans((long) length);
  }

  /** Memory for {@code length} bytes. */
  public ByteMemory bytes(long length) {
    return new ByteMemory(allocate(ElementType.BYTE, length));
  }

  /** As {@link #bytes(long)}. */
  public ByteMemory bytes(int length) {
    return bytes((long) length);
  }

  /** Memory for {@code length} shorts. */
  public ShortMemory shorts(long length) {
    return new ShortMemory(allocate(ElementType.SHORT, length));
  }

  /** As {@link #shorts(long)}. */
  public ShortMemory shorts(int length) {
    return shorts((long) length);
  }

  /** Memory for {@code length} chars. */
  public CharMemory chars(long length) {
    return new CharMemory(allocate(ElementType.CHAR, length));
  }

  /** As {@link #chars(long)}. */
  public CharMemory chars(int length) {
    return chars((long) length);
  }

  /** Memory for {@code length} ints. */
  public IntMemory ints(long length) {
    return new IntMemory(allocate(ElementType.INT, length));
  }

  /** As {@link #ints(long)}. */
  public IntMemory ints(int length) {
    return ints((long) length);
  }

  /** Memory for {@code length} longs. */
  public LongMemory longs(long length) {
    return new LongMemory(allocate(ElementType.LONG, length));
  }

  /** As {@link #longs(long)}. */
  public LongMemory longs(int length) {
    return longs((long) length);
  }

  /** Memory for {@code length} floats. */
  public FloatMemory floats(long length) {
    return new FloatMemory(allocate(ElementType.FLOAT, length));
  }

  /** As {@link #floats(long)}. */
  public FloatMemory floats(int length) {
    return floats((long) length);
  }

  /** Memory for {@code length} doubles. */
  public DoubleMemory doubles(long length) {
    return new DoubleMemory(allocate(ElementType.DOUBLE, length));
  }

  /** As {@link #doubles(long)}. */
  public DoubleMemory doubles(int length) {
    return doubles((long) length);
  }

  /**
   * Memory for {@code length} structs, which the host sees as records.
   *
   * @throws IllegalArgumentException if C has no struct for such records
   */
  public <R extends Record> StructMemory<R> structs(Class<R> type, long length) {
    RecordLayout<R> layout = RecordLayout.of(type);
    return new StructMemory<>(allocate(layout.bytes(), "struct", length), layout);
  }

  /** As {@link #structs(Class, long)}. */
  public <R extends Record> StructMemory<R> structs(Class<R> type, int length) {
    return structs(type, (long) length);
  }

  /** New memory that holds {@code records} as structs. */
  public <R extends Record> StructMemory<R> upload(Class<R> type, List<R> records) {
    StructMemory<R> memory = structs(type, records.size());
    return memory.handle.closedOnFailure(
        () -> {
          memory.upload(records);
          return memory;
        });
  }

  /** New memory that holds a copy of {@code values}. */
  public BooleanMemory upload(boolean[] values) {
    return booleans(values.length).holding(values);
  }

  /** New memory that holds a copy of {@code values}. */
  public ByteMemory upload(byte[] values) {
    return bytes(values.length).holding(values);
  }

  /** New memory that holds a copy of {@code values}. */
  public ShortMemory upload(short[] values) {
    return shorts(values.length).holding(values);
  }

  /** New memory that holds a copy of {@code values}. */
  public CharMemory upload(char[] values) {
    return chars(values.length).holding(values);
  }

  /** New memory that holds a copy of {@code values}. */
  public IntMemory upload(int[] values) {
    return ints(values.length).holding(values);
  }

  /** New memory that holds a copy of {@code values}. */
  public LongMemory upload(long[] values) {
    return longs(values.length).holding(values);
  }

  /** New memory that holds a copy of {@code values}. */
  public FloatMemory upload(float[] values) {
    return floats(values.length).holding(values);
  }

  /** New memory that holds a copy of {@code values}. */
  public DoubleMemory upload(double[] values) {
    return doubles(values.length).holding(values);
  }

  /** New memory that holds a copy of {@code rows}, which must all be as long. */
  public BooleanMemory upload(boolean[][] rows) {
    return holding(rows, this::booleans);
  }

  /** New memory that holds a copy of {@code slices}, which must all have one shape. */
  public BooleanMemory upload(boolean[][][] slices) {
    return holding(slices, this::booleans);
  }

  /** New memory that holds a copy of {@code rows}, which must all be as long. */
  public ByteMemory upload(byte[][] rows) {
    return holding(rows, this::bytes);
  }

  /** New memory that holds a copy of {@code slices}, which must all have one shape. */
  public ByteMemory upload(byte[][][] slices) {
    return holding(slices, this::bytes);
  }

  /** New memory that holds a copy of {@code rows}, which must all be as long. */
  public ShortMemory upload(short[][] rows) {
    return holding(rows, this::shorts);
  }

  /** New memory that holds a copy of {@code slices}, which must all have one shape. */
  public ShortMemory upload(short[][][] slices) {
    return holding(slices, this::shorts);
  }

  /** New memory that holds a copy of {@code rows}, which must all be as long. */
  public CharMemory upload(char[][] rows) {
    return holding(rows, this::chars);
  }

  /** New memory that holds a copy of {@code slices}, which must all have one shape. */
  public CharMemory upload(char[][][] slices) {
    return holding(slices, this::chars);
  }

  /** New memory that holds a copy of {@code rows}, which must all be as long. */
  public IntMemory upload(int[][] rows) {
    return holding(rows, this::ints);
  }

  /** New memory that holds a copy of {@code slices}, which must all have one shape. */
  public IntMemory upload(int[][][] slices) {
    return holding(slices, this::ints);
  }

  /** New memory that holds a copy of {@code rows}, which must all be as long. */
  public LongMemory upload(long[][] rows) {
    return holding(rows, this::longs);
  }

  /** New memory that holds a copy of {@code slices}, which must all have one shape. */
  public LongMemory upload(long[][][] slices) {
    return holding(slices, this::longs);
  }

  /** New memory that holds a copy of {@code rows}, which must all be as long. */
  public FloatMemory upload(float[][] rows) {
    return holding(rows, this::floats);
  }

  /** New memory that holds a copy of {@code slices}, which must all have one shape. */
  public FloatMemory upload(float[][][] slices) {
    return holding(slices, this::floats);
  }

  /** New memory that holds a copy of {@code rows}, which must all be as long. */
  public DoubleMemory upload(double[][] rows) {
    return holding(rows, this::doubles);
  }

  /** New memory that holds a copy of {@code slices}, which must all have one shape. */
  public DoubleMemory upload(double[][][] slices) {
    return holding(slices, this::doubles);
  }

  /** Host memory that the device copies to and from at its full rate. */
  public PinnedMemory pinned(long bytes) {
    return new PinnedMemory(
        this, Allocations.make(() -> PinnedNatives.allocate(handle, bytes)), bytes);
  }

  /** As {@link #pinned(long)}. */
  public PinnedMemory pinned(int bytes) {
    return pinned((long) bytes);
  }

  /**
   * An image, which on CUDA is an array or a mipmapped array.
   *
   * @throws UnsupportedOperationException if the back end has no images of that shape
   */
  public Image image(ImageShape shape) {
    long[] encoded = shape.encode();
    return new Image(this, Allocations.make(() -> ImageNatives.create(handle, encoded)), shape);
  }

  /** Waits for the work that has been queued on all streams. */
  public void synchronize() {
    GpuNatives.synchronize(handle, Timeouts.NONE);
  }

  /**
   * Waits for the work that has been queued on all streams.
   *
   * @throws GpuTimeoutException if that takes longer than {@code timeout}
   */
  public void synchronize(Duration timeout) {
    GpuNatives.synchronize(handle, Timeouts.nanos(timeout));
  }

  /** Bytes of closed memory that are kept for reuse. They go back to the driver within 2 s. */
  public long pooledBytes() {
    return GpuNatives.pooledBytes(handle);
  }

  /** Gives the pooled memory back to the driver as soon as the work queued so far is done. */
  public void trim() {
    GpuNatives.trim(handle);
  }

  /** How many resources and scopes that were made through this object are still open. */
  public int openResources() {
    int defaultStream = parent == null ? 1 : 0;
    return (int) Math.max(0, GpuNatives.openResources(handle) - defaultStream);
  }

  /** Whether this can still be used. */
  public boolean isOpen() {
    return handle.isOpen();
  }

  /**
   * Closes all that was made through this object. Queued work runs to its end; closing a Gpu waits
   * up to 2 s for it, and then leaves the freeing to the background. Does nothing the second time.
   */
  @Override
  public void close() {
    if (parent == null) {
      GpuNatives.windDown(handle);
    }
    handle.closeWithChildren();
  }

  @Override
  public String toString() {
    return "Gpu[" + device.id() + ", " + device.name() + "]";
  }

  void noteOrigin(Handle made, Object object) {
    Origins noted = origins;
    if (noted != null) {
      noted.note(made, object);
    }
  }

  private static <M extends DeviceMemory> M holding(Object[] nested, LongFunction<M> allocate) {
    NestedArray array = new NestedArray(nested);
    M memory = allocate.apply(array.length());
    return memory.handle.closedOnFailure(
        () -> {
          memory.region().upload(HostRange.ofRows(array, memory.type, array.length()));
          return memory;
        });
  }

  private Span allocate(ElementType type, long length) {
    return allocate(type.bytes, type, length);
  }

  private Span allocate(int elementBytes, Object type, long length) {
    if (length < 0 || length > Long.MAX_VALUE / elementBytes) {
      throw new IllegalArgumentException("can't allocate " + length + " " + type + "s");
    }
    long bytes = length * elementBytes;
    return Span.of(
        this, Allocations.make(() -> MemoryNatives.allocate(handle, bytes)), bytes, true);
  }
}
