package dev.ferrogpu.internal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Keeps the collections that we cause to a small share of the time. This is a token bucket. */
final class PauseBudget {
  /** The threads run so many times longer than they are stopped. */
  static final int RUNNING = 12;

  /** So much of a pause can be saved up, or owed. */
  private static final long MOST_SAVED = TimeUnit.MILLISECONDS.toNanos(80);

  /** The time at which the budget is neither in credit nor in debt. */
  private volatile long evenAt = System.nanoTime() - RUNNING * MOST_SAVED;

  /**
   * Provoking a collection takes a core, so one that is merely worthwhile waits until this time.
   */
  private volatile long restedAt = System.nanoTime();

  /** Whether a collection that is needed may start now. */
  boolean isInCredit() {
    return System.nanoTime() - evenAt >= 0;
  }

  /** Whether one that is merely worthwhile may. It leaves half of the budget to the others. */
  boolean hasPlenty() {
    return isHalfFull() && System.nanoTime() - restedAt >= 0;
  }

  boolean isHalfFull() {
    return System.nanoTime() - evenAt >= RUNNING * MOST_SAVED / 2;
  }

  void awaitCredit() {
    while (!isInCredit()) {
      LockSupport.parkNanos(evenAt - System.nanoTime());
    }
  }

  /**
   * Notes a collection that has just taken {@code time}, and stopped the threads for a part of it.
   */
  void spend(long pause, long time) {
    long now = System.nanoTime();
    long credit = Math.min(now - evenAt, RUNNING * MOST_SAVED) - RUNNING * pause;
    evenAt = now - Math.max(credit, -RUNNING * MOST_SAVED);
    restedAt = now + 2 * time;
  }
}
