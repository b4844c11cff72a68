package dev.ferrogpu.spark;

import dev.ferrogpu.FatalGpuException;
import dev.ferrogpu.GpuInterruptedException;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Ends an executor whose driver refuses all further work, so that Spark starts another. */
final class ExecutorExit {
  /** Spark's own executors use 50 to 58, and signals 129 and up. */
  static final int CODE = 70;

  /** Time for the failed task to tell the driver why it failed. */
  private static final long GRACE_MILLIS = 1000;

  private static final AtomicBoolean BEGUN = new AtomicBoolean();

  private ExecutorExit() {}

  static void begin(FatalGpuException cause) {
    if (!BEGUN.getAndSet(true)) {
      System.getLogger("dev.ferrogpu")
          .log(Level.ERROR, "The GPU needs a new process, so this executor exits", cause);
      CompletableFuture.delayedExecutor(GRACE_MILLIS, TimeUnit.MILLISECONDS, Runnable::run)
          .execute(() -> System.exit(CODE));
    }
  }

  /** Holds a task until the exit. Were it to fail at once, it would use up its attempts here. */
  static void awaitIfBegun() {
    try {
      while (BEGUN.get()) {
        Thread.sleep(GRACE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GpuInterruptedException("interrupted while the executor exits");
    }
  }
}
