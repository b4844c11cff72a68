package dev.ferrogpu.internal;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits in Java, for virtual threads: one that waits in native code keeps its carrier. */
public final class VirtualWaits {
  private static final long SPIN_NANOS = 100_000;
  private static final long LONGEST_PARK_NANOS = 2_000_000;

  private VirtualWaits() {}

  /** Whether this is a virtual thread. Java 17 has no method to ask, and no such class. */
  public static boolean apply() {
    return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
  }

  /** Waits for a backlog, and closes it. */
  public static void await(Handle backlog, long timeoutNanos) {
    try {
      long left = park(() -> BacklogNatives.isDone(backlog), timeoutNanos);
      BacklogNatives.synchronize(backlog, left);
    } finally {
      backlog.close();
    }
  }

  /**
   * On a virtual thread, parks until {@code done}, an interrupt or the timeout. Returns the timeout
   * that is left, for the native wait that reports the outcome.
   */
  public static long park(BooleanSupplier done, long timeoutNanos) {
    if (!apply()) {
      return timeoutNanos;
    }
    long start = System.nanoTime();
    long limit = timeoutNanos == Timeouts.NONE ? Long.MAX_VALUE : timeoutNanos;
    long waited = 0;
    while (waited < limit && !Thread.currentThread().isInterrupted() && !done.getAsBoolean()) {
      if (waited > SPIN_NANOS) {
        LockSupport.parkNanos(Math.min(waited / 16, LONGEST_PARK_NANOS));
      }
      waited = System.nanoTime() - start;
    }
    return Math.max(0, limit - waited);
  }
}
