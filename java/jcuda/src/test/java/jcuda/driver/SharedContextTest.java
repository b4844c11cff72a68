package jcuda.driver;

import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxReset;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.FatalGpuException;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.testkit.InChildJvm;
import java.nio.ByteBuffer;
import jcuda.PointerAccess;
import org.junit.jupiter.api.Test;

/** Other code in the process switches, captures, destroys and resets contexts. */
@InChildJvm
class SharedContextTest extends OnCuda {
  private final int[] values = ramp(1_200_000);

  private static Kernel mix(Gpu gpu) {
    return Cuda.of(gpu).loadPtx(resource("kernels.ptx")).kernel("mix");
  }

  private void runSafeJob(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      IntMemory sum = scope.ints(values.length);
      Grid grid = Grid.of(values.length);
      mix(scope).launch(scope.newStream(), grid, sum, scope.upload(values), values.length, 0);
      scope.image(ImageShape.of(TexelFormat.RGBA8, 1200, 1000)).copyFrom(sum);
      sum.slice(0, 4).download(scope.pinned(16));
      assertArrayEquals(values, sum.download());
    }
    gpu.trim();
  }

  private static CUcontext enterPrimary() {
    CUcontext primary = made(new CUcontext(), c -> cuDevicePrimaryCtxRetain(c, device));
    cuCtxSetCurrent(primary);
    return primary;
  }

  @Test
  void stagedCopiesWorkAcrossDestroyedAndResetContexts() {
    createContext();
    for (int round = 0; round < 2; round++) {
      CUcontext own = made(new CUcontext(), c -> cuCtxCreate(c, 0, device));
      assertHolds(upload(values), values);
      cuCtxDestroy(own);
      enterPrimary();
      assertHolds(upload(values), values);
      cuDevicePrimaryCtxReset(device);
    }
  }

  @Test
  void theSafeApiLeavesAnotherContextCurrent() {
    createContext();
    try (Gpu gpu = Gpu.open("cuda:0")) {
      runSafeJob(gpu);
    }
    CUcontext current = made(new CUcontext(), c -> cuCtxGetCurrent(c));
    assertEquals(PointerAccess.value(context), PointerAccess.value(current));
  }

  @Test
  void theSafeApiSpoilsNoCapture() {
    assumeCuda();
    try (Gpu gpu = Gpu.open("cuda:0")) {
      enterPrimary();
      CUstream capturing = made(new CUstream(), s -> cuStreamCreate(s, 1));
      cuStreamBeginCapture(capturing, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
      runSafeJob(gpu);
      assertCode(0, () -> cuStreamEndCapture(capturing, new CUgraph()));
    }
  }

  @Test
  void aResetEndsAGpuAndANewOneWorks() {
    assumeCuda();
    Gpu old = Gpu.open("cuda:0");
    IntMemory memory = old.upload(values).on(old.newStream());
    Kernel mix = mix(old);
    ByteBuffer view = old.pinned(1 << 20).buffer().putInt(0, 7);
    old.image(ImageShape.of(TexelFormat.FLOAT, 4, 4)).upload(new float[16]);
    cuDevicePrimaryCtxReset(device);
    assertFalse(assertThrows(FatalGpuException.class, memory::download).restartRequired());
    try (Gpu fresh = Gpu.open("cuda:0")) {
      runSafeJob(fresh);
      // The context has its old handle again, and none of the old objects.
      assertThrows(FatalGpuException.class, () -> mix.launch(Grid.of(1), memory, memory, 1, 1));
      assertThrows(FatalGpuException.class, () -> memory.upload(values));
      old.close();
      runSafeJob(fresh);
    }
    assertEquals(7, view.getInt(0));
  }
}
