package dev.ferrogpu.safety;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** A thread that makes one call, which may wait. */
final class Caller {
  /** Looks in a row, 2 ms apart, after which a call that hasn't moved on is taken to wait. */
  private static final int LOOKS = 25;

  private final CompletableFuture<Void> result = new CompletableFuture<>();
  private final Thread thread;

  private Caller(Runnable call) {
    thread =
        new Thread(
            () -> {
              try {
                call.run();
                result.complete(null);
              } catch (RuntimeException | AssertionError e) {
                result.completeExceptionally(e);
              }
            });
    thread.start();
  }

  /** Starts the call, and returns at once. */
  static Caller start(Runnable call) {
    return new Caller(call);
  }

  /** Starts the call, and returns once it has ended or waits. So any later call comes after it. */
  static Caller settled(Runnable call) {
    return start(call).settle();
  }

  Caller settle() {
    StackTraceElement[] before = {};
    for (int still = 0; still < LOOKS && !isDone(); ) {
      LockSupport.parkNanos(2_000_000);
      StackTraceElement[] now = thread.getStackTrace();
      still =
          now.length > 0 && now[0].isNativeMethod() && Arrays.equals(now, before) ? still + 1 : 0;
      before = now;
    }
    return this;
  }

  boolean isDone() {
    return result.isDone();
  }

  void interrupt() {
    thread.interrupt();
  }

  /** Waits for the call, and throws what it threw. */
  void join() {
    Checks.await(result);
  }
}
