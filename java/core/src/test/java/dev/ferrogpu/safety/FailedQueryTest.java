package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertAllAre;
import static dev.ferrogpu.safety.Checks.repeated;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** When the driver can't say whether work is done, that work may still be running. */
@OnCudaDouble
class FailedQueryTest {
  /** CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, which leaves the context and its work alive. */
  private static final int REFUSED = 900;

  private static void failAllQueries() {
    CudaDouble.fail("cuEventQuery", REFUSED, 1, Integer.MAX_VALUE);
    CudaDouble.fail("cuStreamQuery", REFUSED, 1, Integer.MAX_VALUE);
  }

  @Test
  void nothingThatQueuedWorkUsesIsFreed() throws InterruptedException {
    try (Gpu gpu = Gpu.open()) {
      Kernels kernels = new Kernels(gpu);
      IntMemory to = gpu.upload(new int[] {1});
      IntMemory from = gpu.upload(new int[] {2});
      PinnedMemory pinned = gpu.pinned(4);
      kernels.mix(gpu.stream(), from, to, -5);
      from.download(pinned);
      CudaDouble.hold();
      kernels.mix(gpu.stream(), to, from, 0);
      CompletableFuture<?> arrival = from.downloadAsync(pinned);
      CudaDouble.restore();
      failAllQueries();
      Caller closing =
          Caller.settled(
              () -> {
                List.of(from, pinned, kernels.program).forEach(resource -> resource.close());
                gpu.trim();
              });
      Thread.sleep(200);
      List<String> frees =
          List.of("cuMemFree", "cuMemHostUnregister", "cuModuleUnload").stream()
              .filter(function -> CudaDouble.calls(function) > 0)
              .toList();
      boolean arrived = arrival.isDone() && !arrival.isCompletedExceptionally();
      CudaDouble.restore();
      CudaDouble.release();
      assertEquals(List.of(), frees);
      closing.join();
      assertFalse(arrived, "the future completed before its copy");
      assertAllAre("the launch", to.download(), 5);
    }
  }

  @Test
  void stagingMemoryIsNotReusedUnderAQueuedUpload() {
    int length = 1 << 14;
    try (Gpu gpu = Gpu.open()) {
      gpu.upload(new int[length]).download();
      List<IntMemory> uploaded = new ArrayList<>();
      CudaDouble.hold();
      failAllQueries();
      Caller uploads =
          Caller.settled(
              () -> {
                try {
                  while (uploaded.size() < 40) {
                    uploaded.add(gpu.upload(repeated(uploaded.size(), length)));
                  }
                } catch (GpuException e) {
                  assertEquals(REFUSED, e.errorCode(), e::toString);
                }
              });
      CudaDouble.restore();
      CudaDouble.release();
      uploads.join();
      for (int i = 0; i < uploaded.size(); i++) {
        assertAllAre("upload " + i, uploaded.get(i).download(), i);
      }
    }
  }
}
