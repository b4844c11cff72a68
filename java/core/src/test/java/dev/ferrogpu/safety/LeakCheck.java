package dev.ferrogpu.safety;

import dev.ferrogpu.testkit.CudaDouble;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * Counts the double's objects. The double keeps the context, whose end would free what was leaked.
 */
final class LeakCheck implements AutoCloseable {
  private Map<String, Long> expected = CudaDouble.live();

  LeakCheck() {
    CudaDouble.command("keep 1");
  }

  void assertNone(String place) {
    Checks.eventually(
        () -> CudaDouble.live().equals(expected),
        () -> place + " left " + CudaDouble.live() + " where there was " + expected);
  }

  /** Takes the counts as they are once the background has no more to free. */
  void acceptWhatIsLeft() {
    while (!CudaDouble.live().equals(expected)) {
      expected = CudaDouble.live();
      LockSupport.parkNanos(25_000_000);
    }
  }

  @Override
  public void close() {
    try {
      assertNone("the test");
    } finally {
      CudaDouble.command("keep 0");
    }
  }
}
