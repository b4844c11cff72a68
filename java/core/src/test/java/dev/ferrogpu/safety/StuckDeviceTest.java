package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.await;
import static dev.ferrogpu.safety.WaitTest.assertInterruptible;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Resource;
import dev.ferrogpu.Source;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** A kernel that never ends, which the double can play and a shared card can't be given. */
@OnCudaDouble
class StuckDeviceTest {
  private static final Source NOT_YET_LOADED = Source.portable("KERNEL void idle() {}");

  private static void assertReturns(Executable calls) {
    assertTimeoutPreemptively(Duration.ofSeconds(8), calls);
  }

  private static void assertAllFreedOnRelease(LeakCheck leaks) {
    CudaDouble.release();
    leaks.close();
  }

  private static void forever(Runnable call) {
    while (true) {
      call.run();
    }
  }

  @Test
  void everyCallThatWaitsCanBeInterrupted() {
    LeakCheck leaks = new LeakCheck();
    int[] large = new int[8 << 20];
    try (Gpu gpu = Gpu.open()) {
      Everything all = new Everything(gpu);
      IntMemory memory = gpu.ints(large.length);
      CudaDouble.hold();
      all.queueWork();
      memory.fill(1);
      List<Executable> waits =
          List.of(
              gpu::synchronize,
              all.stream::synchronize,
              all.to::download,
              all.to::nativeHandle,
              () -> all.to.download(all.pinned),
              () -> all.image.download(new float[Everything.COUNT]),
              () -> all.stream.record().elapsedSince(all.event),
              () -> memory.download(large),
              () -> gpu.compile(NOT_YET_LOADED),
              () -> forever(() -> memory.upload(large)),
              () -> forever(() -> all.to.upload(new int[Everything.COUNT])),
              () -> forever(all.launch::run),
              () -> forever(all.recording::replay),
              () -> forever(() -> all.stream.waitFor(all.event)),
              () -> forever(() -> all.stream.record().close()));
      for (Executable wait : waits) {
        assertReturns(() -> assertInterruptible(wait));
      }
      CudaDouble.release();
      all.runJob();
    }
    assertAllFreedOnRelease(leaks);
  }

  @Test
  void closingReturnsAndFreesLater() {
    LeakCheck leaks = new LeakCheck();
    Gpu gpu = Gpu.open();
    Everything all = new Everything(gpu);
    all.runJob();
    CudaDouble.hold();
    all.queueWork();
    assertReturns(() -> all.resources().forEach(Resource::close));
    assertReturns(gpu::close);
    assertAllFreedOnRelease(leaks);
  }

  /** CUDA's frees and module loads wait for the whole card, whichever Gpu queued the work. */
  @Test
  void anotherGpuOnTheSameCardCanStillBeClosed() {
    LeakCheck leaks = new LeakCheck();
    Gpu stuck = Gpu.open();
    Gpu other = Gpu.open();
    Everything all = new Everything(other);
    all.runJob();
    other.synchronize();
    CudaDouble.hold();
    stuck.ints(1).fill(1);
    assertReturns(() -> assertInterruptible(() -> other.compile(NOT_YET_LOADED)));
    assertReturns(() -> all.resources().forEach(Resource::close));
    assertReturns(other::close);
    CudaDouble.release();
    stuck.close();
    assertAllFreedOnRelease(leaks);
  }

  @Test
  void aCancelledDownloadLeavesLaterOnesWhole() {
    LeakCheck leaks = new LeakCheck();
    try (Gpu gpu = Gpu.open()) {
      IntMemory memory = gpu.upload(new int[] {1, 2, 3});
      CudaDouble.hold();
      CompletableFuture<int[]> cancelled = memory.downloadAsync();
      CompletableFuture<int[]> kept = memory.downloadAsync();
      assertTrue(cancelled.cancel(true));
      assertFalse(kept.isDone());
      CudaDouble.release();
      assertArrayEquals(new int[] {1, 2, 3}, await(kept));
    }
    assertAllFreedOnRelease(leaks);
  }
}
