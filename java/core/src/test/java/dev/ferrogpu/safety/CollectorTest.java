package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.await;
import static dev.ferrogpu.safety.Checks.randomInts;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.Stream;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.InChildJvm;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Each collector moves arrays about during copies, and knows nothing of native memory. */
class CollectorTest {
  @GpuTest
  @InChildJvm({"-XX:+UseG1GC", "-Xmx256m"})
  void underG1(Gpu gpu) {
    copyOnAChurningHeap(gpu);
  }

  @GpuTest
  @InChildJvm({"-XX:+UseZGC", "-Xmx512m"})
  void underZgc(Gpu gpu) {
    copyOnAChurningHeap(gpu);
  }

  @GpuTest
  @InChildJvm({"-XX:+UseParallelGC", "-Xmx256m"})
  void underParallel(Gpu gpu) {
    copyOnAChurningHeap(gpu);
  }

  /** Nothing here makes enough garbage for a collection, so the library has to ask for one. */
  @GpuTest
  @InChildJvm({"-Xmx128m", "-Xmn100m"})
  void forgottenHostMemoryStaysBounded(Gpu gpu) throws IOException {
    gpu.bytes(1).download(gpu.pinned(1));
    long before = Checks.residentMebibytes();
    for (int i = 0; i < 128; i++) {
      try (PinnedMemory pinned = gpu.pinned(16 << 20)) {
        pinned.buffer().put((byte) 1);
        gpu.bytes(pinned.byteSize()).upload(pinned);
      }
      long growth = Checks.residentMebibytes() - before;
      // Of 4 GiB in all. Beyond the heap's size there is what is queued, pooled or being freed.
      assertTrue(growth < 1024, "the process grew by " + growth + " MiB");
    }
  }

  private static void copyOnAChurningHeap(Gpu gpu) {
    AtomicInteger copying = new AtomicInteger(2);
    try (Kernels kernels = new Kernels(gpu)) {
      Checks.inParallel(
          3,
          thread -> {
            if (thread == 0) {
              churn(copying);
              return;
            }
            try (Stream stream = gpu.newStream()) {
              for (int round = 0; round < 8; round++) {
                copy(kernels, stream, randomInts(thread + 10L * round, (1 << (7 + 2 * round)) + 3));
              }
            } finally {
              copying.decrementAndGet();
            }
          });
    }
  }

  private static void copy(Kernels kernels, Stream stream, int[] values) {
    try (IntMemory memory = stream.gpu().ints(values.length).on(stream)) {
      kernels.spin(stream, 5, memory);
      CompletableFuture<Void> upload = memory.uploadAsync(values.clone());
      CompletableFuture<int[]> download = memory.downloadAsync();
      memory.fill(0);
      memory.upload(values.clone());
      assertArrayEquals(values, memory.download());
      await(upload);
      assertArrayEquals(values, await(download));
    }
  }

  private static void churn(AtomicInteger copying) {
    byte[][] survivors = new byte[512][];
    for (int i = 0; copying.get() > 0; i++) {
      survivors[i % survivors.length] = new byte[1 << (i % 17)];
      if (i % 20_000 == 0) {
        System.gc();
      }
    }
  }
}
