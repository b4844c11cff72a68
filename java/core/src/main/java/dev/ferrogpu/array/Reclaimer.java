package dev.ferrogpu.array;

import dev.ferrogpu.OutOfDeviceMemoryException;
import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.Recordings;
import dev.ferrogpu.internal.Wire.ArrayPressure;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/**
 * Frees the arrays that a program has lost, so that nobody has to close a temporary.
 *
 * <p>The collector feels no pressure from device memory, so this runs it once enough has piled up.
 * Weak references are cleared by the time that it returns. So the thread that needs memory frees it
 * at once, where with a Cleaner for each array it would have to wait for another thread.
 */
final class Reclaimer {
  /** Arrays that hold no device memory still hold a little of the host's. */
  private static final int ALLOWED_ARRAYS = 1 << 16;

  /** Unless memory is short, the program runs so many times longer than a collection takes. */
  private static final int PATIENCE = 8;

  private static final Cleaner CLEANER = Cleaner.create();
  private static final Lock LOCK = new ReentrantLock();
  private static final List<Entry> ENTRIES = new ArrayList<>();

  private static boolean watching;
  private static int survivors;
  private static volatile int countPressure = ArrayPressure.NONE;
  private static volatile long nextCollection = System.nanoTime();

  private static final class Entry extends WeakReference<Object> {
    final long id;

    Entry(Object array, long id) {
      super(array);
      this.id = id;
    }
  }

  private Reclaimer() {}

  /** Closes a handle after its array has become unreachable. */
  static void track(Object array, long id) {
    Entry entry = new Entry(array, id);
    LOCK.lock();
    try {
      ENTRIES.add(entry);
      long excess = ENTRIES.size() - 2L * survivors;
      if (excess > ALLOWED_ARRAYS) {
        countPressure = excess > 16 * ALLOWED_ARRAYS ? ArrayPressure.HIGH : ArrayPressure.SOME;
      }
      watch();
    } finally {
      LOCK.unlock();
    }
  }

  /** Runs a native call that may allocate. One that runs out of memory has changed no array. */
  static long run(LongSupplier call) {
    Recordings.refuse();
    if (isDue()) {
      collect(false);
    }
    try {
      return call.getAsLong();
    } catch (OutOfDeviceMemoryException e) {
      collect(true);
      Handle.closeForgotten();
      return call.getAsLong();
    }
  }

  private static boolean isDue() {
    int pressure = Math.max(ArrayNatives.pressure(), countPressure);
    return pressure == ArrayPressure.HIGH
        || (pressure == ArrayPressure.SOME && System.nanoTime() - nextCollection > 0);
  }

  private static void collect(boolean regardless) {
    LOCK.lock();
    try {
      if (regardless || isDue()) {
        long start = System.nanoTime();
        System.gc();
        nextCollection = start + (PATIENCE + 1) * (System.nanoTime() - start);
        sweep(true);
      }
    } finally {
      LOCK.unlock();
    }
  }

  /** Has the next collection, whoever starts it, followed by a sweep. */
  private static void watch() {
    if (!watching && !ENTRIES.isEmpty()) {
      watching = true;
      CLEANER.register(new Object(), Reclaimer::afterCollection);
    }
  }

  private static void afterCollection() {
    LOCK.lock();
    try {
      watching = false;
      sweep(false);
      watch();
    } finally {
      LOCK.unlock();
    }
  }

  private static void sweep(boolean afterFullCollection) {
    long[] lost = new long[ENTRIES.size()];
    int kept = 0;
    for (int i = 0; i < lost.length; i++) {
      Entry entry = ENTRIES.get(i);
      if (entry.refersTo(null)) {
        lost[i - kept] = entry.id;
      } else {
        ENTRIES.set(kept++, entry);
      }
    }
    ENTRIES.subList(kept, lost.length).clear();
    survivors = afterFullCollection ? kept : Math.min(survivors, kept);
    countPressure = ArrayPressure.NONE;
    ArrayNatives.closeForgotten(Arrays.copyOf(lost, lost.length - kept), afterFullCollection);
  }
}
