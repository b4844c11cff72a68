package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;
import dev.ferrogpu.junit.GpuTest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * A virtual thread that waits for the device, or for room to queue its work, leaves its carrier to
 * others.
 */
class CarrierTest {
  @GpuTest
  void uploadsAndPacedLaunchesFreeTheirCarriers(Gpu gpu) {
    NewerJdkTest.runOnNewerJdks(CarrierTest.class, gpu);
  }

  @GpuTest
  void arrayCallsFreeTheirCarriers(Gpu gpu) {
    NewerJdkTest.runOnNewerJdks(ArrayWaits.class, gpu);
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
        assertFreesCarriers(call.getKey(), call.getValue(), hold, virtual);
      }
      copyBehindAParkedDownload(hold, virtual);
      SharedMemoryModelTest.contend(gpu, virtual, 9, 3, 4099, 300_001);
    }
  }

  /** Makes the call on more threads than there are carriers, and then releases the hold. */
  private static void assertFreesCarriers(String name, Runnable call, Hold hold, Executor virtual)
      throws InterruptedException {
    List<CompletableFuture<Void>> threads =
        IntStream.range(0, 3).mapToObj(i -> CompletableFuture.runAsync(call, virtual)).toList();
    Thread.sleep(50);
    boolean waited = await(CompletableFuture.supplyAsync(hold::hasEnded, virtual));
    assertFalse(waited, name + " kept all carriers");
    hold.release();
    threads.forEach(Checks::await);
  }

  /** Array calls on elements that a fill behind the held kernel has yet to write. */
  static final class ArrayWaits {
    private ArrayWaits() {}

    public static void main(String[] args) throws Exception {
      Executor virtual = NewerJdkTest.virtualThreads();
      try (Gpu gpu = Gpu.open(args[0]);
          Hold hold = new Hold(gpu)) {
        IntMemory memory = gpu.ints(1 << 14).on(hold.stream);
        for (Map.Entry<String, Runnable> call : callsOn(GpuArrays.of(gpu), memory).entrySet()) {
          // A compile keeps its carrier, so this first call does the compiling.
          memory.fill(1);
          call.getValue().run();
          gpu.synchronize();
          hold.start();
          memory.fill(1);
          assertFreesCarriers(call.getKey(), call.getValue(), hold, virtual);
        }
        SharedMemoryModelTest.contendWithArrays(gpu, virtual, 10);
      }
    }

    /** The memory is also the mask and the indices, so no call can know its outcome in advance. */
    private static Map<String, Runnable> callsOn(GpuArrays arrays, IntMemory memory) {
      long length = memory.length();
      GpuArray x = arrays.wrap(memory);
      GpuArray floats = arrays.wrap(memory.asFloats());
      GpuArray mask = arrays.wrap(memory.slice(0, length / Integer.BYTES), DType.BOOL, length);
      GpuArray other = arrays.array(new int[(int) length]);
      Map<String, Runnable> calls = new LinkedHashMap<>();
      calls.put("toFloats", floats::toFloats);
      calls.put("toInts of a pending step", () -> x.minus(other).toInts());
      calls.put("toDouble", () -> x.max().toDouble());
      calls.put("toLong", () -> x.get(0).toLong());
      calls.put("preview", x::preview);
      calls.put("filter", () -> x.filter(mask));
      calls.put("take", () -> other.take(x, 0));
      // The second wait of such a call comes after the first has taught the arrays something.
      GpuArray square = other.broadcastTo(length, length);
      calls.put(
          "two masks",
          () ->
              assertEquals(
                  length, square.get(Index.of(x.cumsum().equal(1)), Index.of(x.equal(1))).size()));
      calls.put(
          "a bad second index",
          () ->
              assertThrows(
                  IllegalArgumentException.class,
                  () -> square.get(Index.of(x.minus(1)), Index.of(x.times(length)))));
      calls.put("bincount", x::bincount);
      calls.put("histogram", () -> x.histogram(4));
      calls.put("scatter", () -> other.scatter(x, x));
      calls.put("more assigns than can be queued", times(500, () -> x.assign(1)));
      return calls;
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
