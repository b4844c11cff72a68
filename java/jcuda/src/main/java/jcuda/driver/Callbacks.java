package jcuda.driver;

import dev.ferrogpu.internal.JcudaNatives;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The Java code that the driver may call. The driver holds a number for each, never a reference, so
 * a late call finds nothing rather than freed memory.
 */
final class Callbacks {
  /** The argument with which the native side says that a callback will not be called again. */
  private static final long RELEASE = Long.MIN_VALUE;

  // The native side holds this weakly.
  @SuppressWarnings("UnnecessaryLambda")
  private static final LongBinaryOperator DISPATCHER = Callbacks::dispatch;

  private static final AtomicLong NEXT_ID = new AtomicLong(JcudaNatives.addDispatcher(DISPATCHER));
  private static final Map<Long, Entry> ENTRIES = new ConcurrentHashMap<>();

  private static final long[] FUNCTIONS = JcudaNatives.callbackFunctions();

  /** Native functions for the driver. The first three take a callback's number as user data. */
  static final long HOST_FUNCTION = FUNCTIONS[0];

  static final long STREAM_CALLBACK = FUNCTIONS[1];
  static final long RELEASE_FUNCTION = FUNCTIONS[2];
  static final long OCCUPANCY_FUNCTION = FUNCTIONS[3];

  /** A callback, and the numbers of those that are released with it. */
  private record Entry(LongUnaryOperator body, boolean once, Queue<Long> dependents) {}

  private Callbacks() {}

  /**
   * Returns the number of a new callback, which is released after its first call if {@code once}.
   */
  static long add(LongUnaryOperator body, boolean once) {
    long id = NEXT_ID.incrementAndGet();
    ENTRIES.put(id, new Entry(body, once, new ConcurrentLinkedQueue<>()));
    return id;
  }

  static @Nullable LongUnaryOperator get(long id) {
    Entry entry = ENTRIES.get(id);
    return entry == null ? null : entry.body();
  }

  /** Releases {@code id} when {@code owner} is released; never, if that is no callback. */
  static void releaseWith(long owner, long id) {
    Entry entry = ENTRIES.get(owner);
    if (entry != null) {
      entry.dependents().add(id);
    }
  }

  static void release(long id) {
    Queue<Long> pending = new ConcurrentLinkedQueue<>();
    for (Long next = id; next != null; next = pending.poll()) {
      Entry entry = ENTRIES.remove(next);
      if (entry != null) {
        pending.addAll(entry.dependents());
      }
    }
  }

  /** Returns {@code code}, after releasing a callback that the driver has thereby refused. */
  static int releaseOnFailure(long id, int code) {
    if (code != CUresult.CUDA_SUCCESS) {
      release(id);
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
      Results.REPORTER.error("A CUDA callback failed", e);
      return 0;
    }
  }
}
