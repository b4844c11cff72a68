package jcuda.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import dev.ferrogpu.testkit.Rerun;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.runtime.RuntimeTest;
import org.junit.jupiter.api.Test;

/** The double runs work as late as it can, so it finds a missing wait that a real device hides. */
class OrderOnTheDoubleTest {
  @Test
  void stagedCopiesAndSharedContexts() {
    CudaDouble.install(
            Rerun.of(
                StagedOrderTest.class,
                SharedContextTest.class,
                RuntimeTest.class,
                BesideTheSafeApiTest.class),
            "")
        .run()
        .assertSuccess();
  }

  @Test
  @OnCudaDouble
  void aStagedCopyWhoseNthCallFailsGivesThatCodeOrTheRightBytes() {
    int code = 123_456;
    int[] values = OnCuda.ramp(700_000);
    long bytes = 4L * values.length;
    String failed;
    int nth = 0;
    do {
      OnCuda.createContext();
      CUdeviceptr memory = OnCuda.allocate(bytes);
      int[] arrived = new int[values.length];
      CudaDouble.fail(CudaDouble.ANY, code, ++nth, 1);
      int up = OnCuda.codeOf(() -> JCudaDriver.cuMemcpyHtoD(memory, Pointer.to(values), bytes));
      int down = OnCuda.codeOf(() -> JCudaDriver.cuMemcpyDtoH(Pointer.to(arrived), memory, bytes));
      failed = CudaDouble.lastFailed();
      CudaDouble.restore();
      assertTrue(
          up + down == code || Arrays.equals(values, arrived), "call " + nth + ", " + failed);
      OnCuda.assertHolds(OnCuda.upload(values), values);
      JCudaDriver.cuCtxDestroy(OnCuda.context);
    } while (!failed.isEmpty());
    assertTrue(nth > 20);
  }

  /** Each context's staging is made once, and is not taken for that of the next context. */
  @Test
  @OnCudaDouble("stub cuMemHostRegister 801")
  void copiesAreStagedWhereMemoryCannotBeRegistered() {
    int[] values = OnCuda.ramp(700_000);
    for (int round = 1; round <= 2; round++) {
      OnCuda.createContext();
      OnCuda.assertHolds(OnCuda.upload(values), values);
      OnCuda.assertHolds(OnCuda.upload(values), values);
      // Only the making of a context's staging asks for its device.
      assertEquals(round, CudaDouble.calls("cuCtxGetDevice"));
      JCudaDriver.cuCtxDestroy(OnCuda.context);
    }
    assertEquals(0, CudaDouble.calls("cuMemcpyHtoD") + CudaDouble.calls("cuMemcpyDtoH"));
  }

  @Test
  @OnCudaDouble("version 11040")
  void aResetIsNoticedOnADriverWithoutContextIds() {
    new SharedContextTest().aResetEndsAGpuAndANewOneWorks();
  }
}
