package dev.ferrogpu.jcuda.internal;

import static jcuda.driver.CUresult.CUDA_SUCCESS;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.internal.JcudaNatives;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import jcuda.driver.CUstreamCaptureStatus;
import org.jspecify.annotations.Nullable;

/**
 * The Java code that the driver may call. The driver holds a number for each, never a reference, so
 * a late call finds nothing rather than freed memory.
 */
public final class Callbacks {
  private static final int CU_USER_OBJECT_NO_DESTRUCTOR_SYNC = 1;

  /** The argument with which the native side says that a callback will not be called again. */
  private static final long RELEASE = Long.MIN_VALUE;

  // The native side holds this weakly.
  @SuppressWarnings("UnnecessaryLambda")
  private static final LongBinaryOperator DISPATCHER = Callbacks::dispatch;

  private static final AtomicLong NEXT_ID = new AtomicLong(JcudaNatives.addDispatcher(DISPATCHER));
  private static final Map<Long, Entry> ENTRIES = new ConcurrentHashMap<>();

  private static final long[] FUNCTIONS = JcudaNatives.callbackFunctions();

  /** A {@code CUhostFn} whose user data is a callback's number. */
  public static final long HOST_FUNCTION = FUNCTIONS[0];

  private static final long STREAM_CALLBACK = FUNCTIONS[1];
  private static final long RELEASE_FUNCTION = FUNCTIONS[2];

  /** A {@code CUoccupancyB2DSize} that calls the callback which this thread has selected. */
  public static final long OCCUPANCY_FUNCTION = FUNCTIONS[3];

  /** A callback, and the numbers of those that are released with it. */
  private record Entry(LongUnaryOperator body, boolean once, Queue<Long> dependents) {}

  private Callbacks() {}

  /**
   * Returns the number of a new callback, which is released after its first call if {@code once}.
   */
  public static long add(LongUnaryOperator body, boolean once) {
    long id = NEXT_ID.incrementAndGet();
    ENTRIES.put(id, new Entry(body, once, new ConcurrentLinkedQueue<>()));
    return id;
  }

  /** Returns a callback, or null if it has been released. */
  public static @Nullable LongUnaryOperator get(long id) {
    Entry entry = ENTRIES.get(id);
    return entry == null ? null : entry.body();
  }

  /** Releases {@code id} when {@code owner} is released; never, if that is no callback. */
  public static void releaseWith(long owner, long id) {
    Entry entry = ENTRIES.get(owner);
    if (entry != null) {
      entry.dependents().add(id);
    }
  }

  /** Forgets a callback, and those that are released with it. */
  public static void release(long id) {
    Queue<Long> pending = new ConcurrentLinkedQueue<>();
    for (Long next = id; next != null; next = pending.poll()) {
      Entry entry = ENTRIES.remove(next);
      if (entry != null) {
        pending.addAll(entry.dependents());
      }
    }
  }

  /** Returns {@code code}, after releasing a callback that the driver has thereby refused. */
  public static int releaseOnFailure(long id, int code) {
    if (code != CUDA_SUCCESS) {
      release(id);
    }
    return code;
  }

  /**
   * Has the driver call {@code callback} with the stream's status, once its work so far has ended.
   */
  public static int afterStream(long stream, IntConsumer callback, int flags) {
    long id =
        add(
            status -> {
              callback.accept((int) status);
              return 0;
            },
            true);
    return releaseOnFailure(
        id, DriverNatives.cuStreamAddCallback(stream, STREAM_CALLBACK, id, flags));
  }

  /** Queues a host function. If the stream is capturing, its graph keeps the function. */
  public static int launch(long stream, LongUnaryOperator function) {
    try (Frame frame = Frame.open()) {
      long graph = capturingGraph(frame, stream);
      long id = add(function, graph == 0);
      int code = releaseOnFailure(id, DriverNatives.cuLaunchHostFunc(stream, HOST_FUNCTION, id));
      return graph == 0 || code != CUDA_SUCCESS ? code : giveTo(frame, graph, id);
    }
  }

  private static long capturingGraph(Frame frame, long stream) {
    long status = frame.allocate(4);
    long graph = frame.allocate(8);
    int code = DriverNatives.cuStreamGetCaptureInfo_v2(stream, status, 0, graph, 0, 0);
    boolean active = frame.getInt(status) == CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return code == CUDA_SUCCESS && active ? frame.getLong(graph) : 0;
  }

  /**
   * Has the driver release the callback once the graph, its clones and its executables are gone.
   */
  public static int giveTo(Frame frame, long graph, long id) {
    long slot = frame.allocate(8);
    int code =
        DriverNatives.cuUserObjectCreate(
            slot, id, RELEASE_FUNCTION, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (code == CUDA_SUCCESS) {
      code = DriverNatives.cuGraphRetainUserObject(graph, frame.getLong(slot), 1, 0);
      DriverNatives.cuUserObjectRelease(frame.getLong(slot), 1);
    }
    return code;
  }

  private static long dispatch(long id, long argument) {
    Entry entry = ENTRIES.get(id);
    if (argument == RELEASE || (entry != null && entry.once())) {
      release(id);
    }
    if (argument == RELEASE) {
      return 0;
    }
    try {
      if (entry == null) {
        throw new IllegalStateException("The graph that held this host function was destroyed");
      }
      return entry.body().applyAsLong(argument);
    } catch (Throwable e) {
      Reporter.DRIVER.error("A CUDA callback failed", e);
      return 0;
    }
  }
}
