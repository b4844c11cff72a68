package dev.ferrogpu.internal;

import dev.ferrogpu.OutOfDeviceMemoryException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Runs the collector when native memory is short, since it feels no pressure from that itself. */
public final class Allocations {
  /** The JDK gives direct buffers as much before it collects. */
  private static final Gauge HOST_BYTES =
      new Gauge(Math.min(Runtime.getRuntime().maxMemory(), 1L << 40));

  /** Even the smallest object costs its driver a kilobyte or two. */
  private static final Gauge OBJECTS = new Gauge(1 << 17);

  /** Makes all threads wait for a collection, so that they can't outrun the Cleaner. */
  private static final Lock COLLECTING = new ReentrantLock();

  private Allocations() {}

  public static Handle make(Supplier<Handle> allocation) {
    // The host has no limit to run into: it kills the process instead.
    if (isHigh()) {
      collect();
    }
    try {
      return allocation.get();
    } catch (OutOfDeviceMemoryException e) {
      Handle.closeForgotten();
      return allocation.get();
    }
  }

  private static boolean isHigh() {
    return HOST_BYTES.isHigh(MemoryNatives.hostBytes()) || OBJECTS.isHigh(HandleNatives.count());
  }

  private static void collect() {
    COLLECTING.lock();
    try {
      if (isHigh()) {
        Handle.closeForgotten();
        HOST_BYTES.floor = MemoryNatives.hostBytes();
        OBJECTS.floor = HandleNatives.count();
      }
    } finally {
      COLLECTING.unlock();
    }
  }

  /** An amount that calls for a collection once it has doubled, and grown by its allowance too. */
  private static final class Gauge {
    private final long allowance;

    /** The least that the amount has been since the last collection. That much is in use. */
    private volatile long floor;

    Gauge(long allowance) {
      this.allowance = allowance;
    }

    boolean isHigh(long now) {
      if (now < floor) {
        floor = now;
      }
      return now > 2 * floor + allowance;
    }
  }
}
