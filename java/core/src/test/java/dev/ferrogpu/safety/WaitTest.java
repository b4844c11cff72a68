package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.await;
import static dev.ferrogpu.safety.Checks.randomInts;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ferrogpu.Event;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuInterruptedException;
import dev.ferrogpu.GpuTimeoutException;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Tags;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.function.Executable;

/** A long kernel holds up neither a thread that wants to leave nor the rest of the JVM. */
@Tag(Tags.UNCHECKED_JNI)
class WaitTest {
  private static final Duration BRIEF = Duration.ofMillis(5);

  static void assertInterruptible(Executable wait) {
    Thread.currentThread().interrupt();
    try {
      assertThrows(GpuInterruptedException.class, wait);
    } finally {
      assertTrue(Thread.interrupted(), "the interrupt was swallowed");
    }
  }

  @GpuTest
  void aWaitOnALongKernelCanTimeOutOrBeInterrupted(Gpu gpu) {
    assumeFalse(Checks.isInterpreted(gpu), "Oclgrind runs kernels on the thread that waits");
    try (Gpu scope = gpu.scope()) {
      int[] values = randomInts(1, 1 << 20);
      int[] arrived = new int[values.length];
      IntMemory memory = scope.upload(values);
      Kernels kernels = new Kernels(scope);
      memory.download(arrived);
      kernels.spin(scope.stream(), 1200, memory);
      Event end = scope.stream().record();
      assertThrows(GpuTimeoutException.class, () -> scope.synchronize(BRIEF));
      assertThrows(GpuTimeoutException.class, () -> scope.stream().synchronize(BRIEF));
      assertThrows(GpuTimeoutException.class, () -> end.synchronize(Duration.ZERO));
      List.<Executable>of(scope::synchronize, end::synchronize, () -> memory.download(arrived))
          .forEach(WaitTest::assertInterruptible);
      assertArrayEquals(values, memory.download());
    }
  }

  @GpuTest
  void theCollectorRunsWhileADownloadWaits(Gpu gpu) throws InterruptedException {
    assumeFalse(Checks.isInterpreted(gpu), "Oclgrind runs kernels on the thread that waits");
    try (Gpu scope = gpu.scope()) {
      int[] values = randomInts(2, 1 << 20);
      IntMemory memory = scope.upload(values);
      new Kernels(scope).spin(scope.stream(), 800, memory);
      CompletableFuture<int[]> download =
          CompletableFuture.supplyAsync(memory::download, Checks.NEW_THREAD);
      Thread.sleep(50);
      long before = collections();
      System.gc();
      assertTrue(collections() > before, "the collection was put off");
      assertArrayEquals(values, await(download));
    }
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  @GpuTest
  void anInterruptedThreadGetsWholeCopiesOrAnException(Gpu gpu) {
    int[] values = randomInts(3, 3 << 20);
    try (IntMemory memory = gpu.ints(values.length)) {
      Thread.currentThread().interrupt();
      int[] arrived;
      try {
        memory.upload(values);
        arrived = memory.download();
      } catch (GpuInterruptedException e) {
        arrived = values;
      } finally {
        assertTrue(Thread.interrupted(), "the interrupt was swallowed");
      }
      assertArrayEquals(values, arrived);
      memory.upload(values);
      assertArrayEquals(values, memory.download());
    }
  }
}
