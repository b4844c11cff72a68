package dev.ferrogpu.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;

/** Exercises what the JVM does through signals. For child JVMs, since a failure may be a crash. */
final class JvmSignals {
  private static volatile int zero;
  private static volatile int[] nothing;
  private static volatile long sink;

  private JvmSignals() {}

  /**
   * The interpreter leaves these checks to the processor, whose faults the JVM's handlers catch.
   */
  static void assertFaultsThrow() {
    assertThrows(ArithmeticException.class, () -> sink = 1 / zero);
    assertThrows(ArithmeticException.class, () -> sink = 1L % zero);
    assertThrows(NullPointerException.class, () -> sink = nothing.length);
  }

  static void assertWhole() {
    assertFaultsThrow();
    assertEquals(Integer.MIN_VALUE, Integer.MIN_VALUE / (zero - 1));
    assertThrows(StackOverflowError.class, () -> sink = descend(1));
  }

  /** Runs {@code action} while other threads fault without pause. Needs {@code -Xint}. */
  static void whileOthersFault(Runnable action) throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    CountDownLatch started = new CountDownLatch(2);
    List<FutureTask<Void>> others = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      others.add(
          new FutureTask<>(
              () -> {
                started.countDown();
                while (!done.get()) {
                  assertFaultsThrow();
                }
                return null;
              }));
      new Thread(others.get(i)).start();
    }
    started.await();
    try {
      action.run();
    } finally {
      done.set(true);
    }
    for (FutureTask<Void> other : others) {
      other.get();
    }
  }

  private static long descend(long depth) {
    return depth == 0 ? 0 : descend(depth + 1) + 1;
  }
}
