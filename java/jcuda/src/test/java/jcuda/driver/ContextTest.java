package jcuda.driver;

import static jcuda.driver.CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC;
import static jcuda.driver.CUctx_flags.CU_CTX_SCHED_MASK;
import static jcuda.driver.CUctx_flags.CU_CTX_SCHED_YIELD;
import static jcuda.driver.CUfunc_cache.CU_FUNC_CACHE_PREFER_L1;
import static jcuda.driver.CUlimit.CU_LIMIT_STACK_SIZE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_CONTEXT;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.CUsharedconfig.CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
import static jcuda.driver.JCudaDriver.cuCtxAttach;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxDetach;
import static jcuda.driver.JCudaDriver.cuCtxGetApiVersion;
import static jcuda.driver.JCudaDriver.cuCtxGetCacheConfig;
import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxGetDevice;
import static jcuda.driver.JCudaDriver.cuCtxGetFlags;
import static jcuda.driver.JCudaDriver.cuCtxGetId;
import static jcuda.driver.JCudaDriver.cuCtxGetLimit;
import static jcuda.driver.JCudaDriver.cuCtxGetSharedMemConfig;
import static jcuda.driver.JCudaDriver.cuCtxGetStreamPriorityRange;
import static jcuda.driver.JCudaDriver.cuCtxPopCurrent;
import static jcuda.driver.JCudaDriver.cuCtxPushCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSetCacheConfig;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSetLimit;
import static jcuda.driver.JCudaDriver.cuCtxSetSharedMemConfig;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxGetState;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxReset;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxSetFlags;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuStreamQuery;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.InChildJvm;
import java.util.List;
import java.util.function.IntSupplier;
import jcuda.PointerAccess;
import org.junit.jupiter.api.Test;

@SuppressWarnings("deprecation")
class ContextTest extends OnCuda {
  private static CUcontext current() {
    return made(new CUcontext(), out -> cuCtxGetCurrent(out));
  }

  @Test
  void contextsStack() {
    CUcontext other = made(new CUcontext(), out -> cuCtxCreate(out, CU_CTX_SCHED_YIELD, device));
    assertEquals(other, current());
    assertEquals(CU_CTX_SCHED_YIELD, intOf(out -> cuCtxGetFlags(out)) & CU_CTX_SCHED_MASK);
    assertNotEquals(longOf(out -> cuCtxGetId(context, out)), longOf(out -> cuCtxGetId(other, out)));
    assertEquals(other, made(new CUcontext(), out -> cuCtxPopCurrent(out)));
    assertEquals(context, current());
    cuCtxPushCurrent(other);
    assertEquals(other, current());
    cuCtxDestroy(other);
    assertEquals(context, current());
    cuCtxSetCurrent(new CUcontext());
    assertCode(CUDA_ERROR_INVALID_CONTEXT, () -> cuCtxSynchronize());
  }

  @Test
  void describesItself() {
    assertEquals(device, made(PointerAccess.of(new CUdevice(), 9), out -> cuCtxGetDevice(out)));
    assertEquals(3020, intOf(out -> cuCtxGetApiVersion(context, out)));
    int[] least = {-77};
    assertTrue(intOf(greatest -> cuCtxGetStreamPriorityRange(least, greatest)) < 0);
    assertEquals(0, least[0]);
  }

  @Test
  void attachingKeepsTheContextThroughADetach() {
    assertEquals(context, made(new CUcontext(), out -> cuCtxAttach(out, 0)));
    cuCtxDetach(context);
    cuCtxSetCurrent(context);
    assertMixWorks(kernel("mix"));
  }

  @Test
  void keepsSettings() {
    cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048);
    assertEquals(2048, longOf(out -> cuCtxGetLimit(out, CU_LIMIT_STACK_SIZE)));
    cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1);
    assertEquals(CU_FUNC_CACHE_PREFER_L1, intOf(out -> cuCtxGetCacheConfig(out)));
    cuCtxSetSharedMemConfig(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
    assertEquals(
        CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE, intOf(out -> cuCtxGetSharedMemConfig(out)));
  }

  @Test
  void synchronizingWaitsForAllStreams() {
    CUstream stream = stream();
    spin(stream, 20);
    cuCtxSynchronize();
    assertCode(CUDA_SUCCESS, () -> cuStreamQuery(stream));
  }

  /** In a JVM of its own, since the safe API's tests use the primary context. */
  @Test
  @InChildJvm
  void thePrimaryContextIsCountedAndCanBeReset() {
    JCudaDriver.setExceptionsEnabled(true);
    cuInit(0);
    int[] flags = {0};
    IntSupplier active = () -> intOf(out -> cuDevicePrimaryCtxGetState(device, flags, out));
    cuDevicePrimaryCtxSetFlags(device, CU_CTX_SCHED_BLOCKING_SYNC);
    assertEquals(0, active.getAsInt());
    assertEquals(CU_CTX_SCHED_BLOCKING_SYNC, flags[0] & CU_CTX_SCHED_MASK);
    int[] large = ramp(4 << 20);
    CUcontext primary = new CUcontext();
    for (Runnable end :
        List.<Runnable>of(
            () -> cuDevicePrimaryCtxRelease(device),
            () -> cuDevicePrimaryCtxReset(device),
            () -> cuDevicePrimaryCtxReset(device))) {
      cuDevicePrimaryCtxRetain(primary, device);
      cuCtxSetCurrent(primary);
      assertEquals(1, active.getAsInt());
      assertHolds(upload(large), large);
      end.run();
      assertEquals(0, active.getAsInt());
    }
  }
}
