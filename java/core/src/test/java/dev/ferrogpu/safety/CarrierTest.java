package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.await;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.junit.GpuTest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A virtual thread that waits for room to queue its work leaves its carrier to others. */
class CarrierTest {
  @GpuTest
  void uploadsAndPacedLaunchesFreeTheirCarriers(Gpu gpu) {
    NewerJdkTest.runOnNewerJdks(CarrierTest.class, gpu);
  }

  public static void main(String[] args) throws Exception {
    Executor virtual = NewerJdkTest.virtualThreads();
    try (Gpu gpu = Gpu.open(args[0]);
        Hold hold = new Hold(gpu)) {
      Kernels kernels = new Kernels(gpu);
      IntMemory from = gpu.ints(1);
      IntMemory to = gpu.ints(1).on(hold.stream);
      kernels.mix(hold.stream, to, from, 1);
      // Each does more than can be queued behind the kernel.
      Map<String, Runnable> calls = new LinkedHashMap<>();
      calls.put("launches", times(500, () -> kernels.mix(hold.stream, to, from, 1)));
      calls.put("fills", times(500, () -> to.fill(1)));
      for (int length : new int[] {16, 1 << 18, 2 << 20}) {
        int[] values = new int[length];
        IntMemory memory = gpu.upload(values).on(hold.stream);
        int count = Math.min(500, (16 << 20) / length);
        calls.put("uploads of " + length + " ints", times(count, () -> memory.upload(values)));
      }
      for (Map.Entry<String, Runnable> call : calls.entrySet()) {
        hold.start();
        List<CompletableFuture<Void>> threads =
            IntStream.range(0, 3)
                .mapToObj(i -> CompletableFuture.runAsync(call.getValue(), virtual))
                .toList();
        Thread.sleep(50);
        boolean waited = await(CompletableFuture.supplyAsync(hold::hasEnded, virtual));
        assertFalse(waited, call.getKey() + " kept all carriers");
        hold.release();
        threads.forEach(Checks::await);
      }
      copyBehindAParkedDownload(hold, virtual);
      SharedMemoryModelTest.contend(gpu, virtual, 9, 3, 4099, 300_001);
    }
  }

  /** The download needs a carrier to go on, so the copies that wait for it can't keep them all. */
  private static void copyBehindAParkedDownload(Hold hold, Executor virtual) throws Exception {
    IntMemory memory = hold.stream.gpu().upload(new int[1 << 20]).on(hold.stream);
    AtomicInteger freeCarriers = new AtomicInteger(2);
    Runnable shift =
        () -> {
          freeCarriers.decrementAndGet();
          while (freeCarriers.get() > 0) {
            Thread.onSpinWait();
          }
          memory.slice(1, 100).copyFrom(memory.slice(0, 100));
        };
    hold.start();
    CompletableFuture<?> download = CompletableFuture.runAsync(memory::download, virtual);
    Thread.sleep(100);
    CompletableFuture<?>[] copies =
        IntStream.range(0, 8)
            .mapToObj(i -> CompletableFuture.runAsync(shift, virtual))
            .toArray(CompletableFuture<?>[]::new);
    Thread.sleep(50);
    hold.release();
    CompletableFuture.allOf(copies).get(10, TimeUnit.SECONDS);
    await(download);
  }

  private static Runnable times(int count, Runnable call) {
    return () -> IntStream.range(0, count).forEach(i -> call.run());
  }
}
