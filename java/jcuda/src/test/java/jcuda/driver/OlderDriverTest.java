package jcuda.driver;

import static jcuda.driver.CUresult.CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER;
import static jcuda.driver.JCudaDriver.cuCtxGetId;
import static jcuda.driver.JCudaDriver.cuFuncGetParamInfo;
import static jcuda.driver.JCudaDriver.cuLibraryLoadData;
import static jcuda.driver.JCudaDriver.cuModuleGetLoadingMode;
import static jcuda.driver.JCudaDriver.cuStreamGetId;
import static jcuda.driver.JCudaDriver.cuStreamWriteValue32;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.OnCudaDouble;
import jcuda.CudaException;
import org.junit.jupiter.api.Test;

/** Older drivers are played by the double, which then lacks the symbols that they lack. */
class OlderDriverTest {
  private static void assertNeeds(String version, String function, Runnable call) {
    String message = assertThrows(CudaException.class, call::run).getMessage();
    assertTrue(message.contains(function + " needs a driver for CUDA " + version), message);
  }

  private static void assertTheRestWorks() {
    int[] large = OnCuda.ramp(1 << 20);
    OnCuda.assertHolds(OnCuda.upload(large), large);
    CUdeviceptr x = OnCuda.upload(0);
    cuStreamWriteValue32(null, x, 7, 0);
    OnCuda.assertHolds(x, 7);
    MisuseTest.assertLaunchesAreChecked();
  }

  @Test
  @OnCudaDouble("version 11040")
  void cuda11Point4() {
    OnCuda.createContext();
    assertNeeds("12.0", "cuCtxGetId", () -> cuCtxGetId(OnCuda.context, new long[1]));
    assertNeeds("11.7", "cuModuleGetLoadingMode", () -> cuModuleGetLoadingMode(new int[1]));
    assertNeeds(
        "12.0", "cuLibraryLoadData", () -> cuLibraryLoadData(new CUlibrary(), new byte[1], null));
    String report =
        MisuseTest.standardError(
            () ->
                OnCuda.assertCode(
                    CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER, () -> cuStreamGetId(null, new long[1])));
    assertTrue(report.contains("cuStreamGetId needs a driver for CUDA 12.0"), report);
    assertTheRestWorks();
  }

  @Test
  @OnCudaDouble("version 12020")
  void cuda12Point2() {
    OnCuda.createContext();
    assertNotEquals(0, OnCuda.longOf(out -> cuCtxGetId(OnCuda.context, out)));
    assertNeeds(
        "12.4",
        "cuFuncGetParamInfo",
        () -> cuFuncGetParamInfo(OnCuda.kernel("mix"), 0, new long[1], null));
    assertTheRestWorks();
  }
}
