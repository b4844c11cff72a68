package jcuda.driver;

import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.jcuda.JCudaHandles;
import dev.ferrogpu.testkit.InChildJvm;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

/** The safe API's pool and background thread leave the raw work of other code alone. */
@InChildJvm
class BesideTheSafeApiTest extends OnCuda {
  /** Opens a Gpu, and makes its context current with the module in it. */
  private static Gpu enterAGpu() {
    assumeCuda();
    Gpu gpu = Gpu.open("cuda:0");
    cuCtxSetCurrent(JCudaHandles.context(gpu));
    cuModuleLoadData(module, resource("kernels.ptx"));
    return gpu;
  }

  private static CUstream nonBlockingStream() {
    return made(new CUstream(), s -> cuStreamCreate(s, CUstream_flags.CU_STREAM_NON_BLOCKING));
  }

  @Test
  void memoryWhoseHandleWasGivenOutIsNotReusedUnderARawKernel() {
    try (Gpu gpu = enterAGpu()) {
      Stream side = gpu.newStream();
      CUfunction mix = kernel("mix");
      assertMixWorks(mix);
      gpu.upload(new int[2048]).on(side).download();
      for (CUstream raw : new CUstream[] {null, nonBlockingStream()}) {
        IntMemory old = gpu.ints(64);
        CUdeviceptr address = JCudaHandles.pointer(old);
        spin(raw, 200);
        launch(mix, raw, mixArguments(address, 666));
        old.close();
        IntMemory fresh = gpu.ints(64).on(side);
        fresh.upload(new int[64]);
        side.synchronize();
        cuCtxSynchronize();
        assertArrayEquals(new int[64], fresh.download());
      }
    }
  }

  @Test
  void aLargeDownloadFollowsTheNullStreamWhileOtherThreadsQueueWork() throws InterruptedException {
    try (Gpu gpu = enterAGpu()) {
      Kernel spin = Cuda.of(gpu).loadPtx(resource("kernels.ptx")).kernel("spin");
      CUfunction mix = kernel("mix");
      assertMixWorks(mix);
      spin(null, 0);
      IntMemory memory = gpu.upload(new int[1 << 20]);
      IntMemory other = gpu.upload(new int[1]);
      CUdeviceptr address = JCudaHandles.pointer(memory);
      spin.launch(Grid.of(1), 200);
      // Waiting for this event says nothing about the raw work that follows it.
      gpu.stream().record().close();
      spin(null, 200);
      launch(mix, null, mixArguments(address, 42));
      CompletableFuture<int[]> download = CompletableFuture.supplyAsync(memory::download);
      Thread.sleep(100);
      other.fill(1);
      assertEquals(42, download.join()[0]);
    }
  }

  @Test
  void freesInTheBackgroundSpoilNoCapture() throws InterruptedException {
    try (Gpu gpu = enterAGpu()) {
      Stream lent = gpu.newStream();
      CUstream[] capturing = {nonBlockingStream(), JCudaHandles.stream(lent)};
      spin(capturing[0], 0);
      try (Gpu scope = gpu.scope()) {
        IntMemory memory = scope.ints(1 << 20).on(lent);
        memory.fill(1);
        JCudaHandles.pointer(scope.ints(64));
        scope.pinned(1 << 20);
        scope.image(ImageShape.of(TexelFormat.RGBA8, 1024, 1024)).on(lent).copyFrom(memory);
      }
      for (CUstream stream : capturing) {
        cuStreamSynchronize(stream);
      }
      for (CUstream stream : capturing) {
        cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
        spin(stream, 0);
      }
      // The pool gives unused memory back within 2 s.
      Thread.sleep(2200);
      for (CUstream stream : capturing) {
        assertCode(0, () -> cuStreamEndCapture(stream, new CUgraph()));
      }
    }
  }

  @Test
  void aThreadWhoseCurrentContextWasDestroyedCanUseTheSafeApi() throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    try (Gpu gpu = enterAGpu()) {
      for (int round = 0; round < 4; round++) {
        CUcontext doomed = made(new CUcontext(), c -> cuCtxCreate(c, 0, device));
        pool.submit(() -> cuCtxSetCurrent(doomed)).get();
        cuCtxDestroy(doomed);
        for (int length = 1000; length <= 20_000; length += 1000) {
          int[] values = ramp(length);
          assertArrayEquals(values, pool.submit(() -> gpu.upload(values).download()).get());
        }
      }
    } finally {
      pool.shutdown();
    }
  }
}
