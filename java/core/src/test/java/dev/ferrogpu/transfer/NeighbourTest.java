package dev.ferrogpu.transfer;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.InChildJvm;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the transfer engine takes from the rest of the process. */
class NeighbourTest {
  private static final int MIB = 1 << 20;

  /** Copies, and prints the number of the engine's threads and the MiB pinned at the peak. */
  static final class Copier {
    private Copier() {}

    public static void main(String[] args) {
      try (Gpu gpu = Gpu.open()) {
        roundTrip(gpu, 40 * MIB);
        System.out.print(helpers().size() + " " + CudaDouble.bytes().get("pinnedPeak") / MIB);
      }
    }
  }

  private static ChildJvm copier() {
    return CudaDouble.install(ChildJvm.of(Copier.class), "");
  }

  private static void roundTrip(Gpu gpu, int bytes) {
    int[] sent = IntStream.range(0, bytes / Integer.BYTES).toArray();
    try (IntMemory memory = gpu.upload(sent)) {
      assertArrayEquals(sent, memory.download());
    }
  }

  private static List<Thread> helpers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("ferrogpu-copy"))
        .toList();
  }

  @SuppressWarnings("deprecation") // threadId() came with Java 19.
  private static long cpuNanos(List<Thread> threads) {
    return threads.stream()
        .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
        .sum();
  }

  @Test
  @OnCudaDouble
  void idleThreadsUseNoProcessorAndThenEnd() throws InterruptedException {
    assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "one core gets no helpers");
    try (Gpu gpu = Gpu.open()) {
      roundTrip(gpu, 40 * MIB);
      Thread.sleep(1000);
      List<Thread> helpers = helpers();
      assertFalse(helpers.isEmpty());
      assertTrue(helpers.stream().allMatch(Thread::isDaemon));
      long before = cpuNanos(helpers);
      Thread.sleep(1000);
      assertEquals(before, cpuNanos(helpers));
      for (Thread helper : helpers) {
        helper.join();
      }
      roundTrip(gpu, 4 * MIB);
    }
  }

  @Test
  void oneCoreGetsNoHelpers() {
    String allowed = "taskset -c $(taskset -pc $$ | sed 's/.*: //; s/[-,].*//') \"$@\"";
    String out = copier().under("sh", "-c", allowed, "sh").run().assertSuccess().out();
    assertTrue(out.startsWith("0 "), out);
  }

  @Test
  void theSettingsHold() {
    ChildJvm child = copier().env("FERROGPU_COPY_THREADS", 1).env("FERROGPU_STAGING_MIB", 5);
    assertEquals("0 4", child.run().assertSuccess().out());
    String err = copier().env("FERROGPU_STAGING_MIB", "lots").run().err();
    assertTrue(err.contains("FERROGPU_STAGING_MIB must be a whole number"), err);
  }

  @Test
  @OnCudaDouble("devices 6")
  void allDevicesTogetherPinAtMost128Mebibytes() {
    List<Gpu> gpus = IntStream.range(0, 6).mapToObj(i -> Gpu.open("cuda:" + i)).toList();
    gpus.forEach(gpu -> roundTrip(gpu, 36 * MIB));
    long peak = CudaDouble.bytes().get("pinnedPeak");
    assertTrue(peak > 64 * MIB && peak <= 128 * MIB, peak + " bytes");
    gpus.forEach(Gpu::close);
  }

  /**
   * Java 17 gives up on an allocation that meets critical sections at three collections running.
   */
  @Test
  @OnCudaDouble
  @InChildJvm({"-Xmx160m", "-XX:+UseG1GC"})
  void copyingStarvesNoThreadOfCollections() {
    AtomicBoolean going = new AtomicBoolean(true);
    try (Gpu gpu = Gpu.open()) {
      int[] values = new int[32 * MIB / Integer.BYTES];
      IntMemory memory = gpu.upload(values);
      CompletableFuture<Void> copying =
          CompletableFuture.runAsync(
              () -> {
                while (going.get()) {
                  memory.upload(values);
                }
              });
      try {
        // Only a full collection frees arrays of references this large.
        for (int i = 0; i < 100; i++) {
          assertEquals(8 * MIB, List.<Object[]>of(new Object[8 * MIB]).get(0).length);
        }
      } finally {
        going.set(false);
        copying.join();
      }
    }
  }
}
