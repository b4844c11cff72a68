package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static dev.ferrogpu.safety.Checks.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.FatalGpuException;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.InChildJvm;

/** A kernel that writes far outside its memory. */
@InChildJvm
class DeviceFaultTest {
  @GpuTest(images = true)
  void anIllegalAccessIsFatalAndSaysWhetherToRestart(Gpu gpu) {
    assumeTrue(
        gpu.device().kind() == DeviceInfo.Kind.GPU && !Checks.isInterpreted(gpu),
        "a kernel on a CPU device is native code in this process");
    Everything all = new Everything(gpu);
    all.kernels.spin(gpu.stream(), 100, all.to);
    all.kernels.program.kernel("illegal").launch(Grid.of(1), all.to, 1 << 30);
    FatalGpuException fatal =
        assertThrows(FatalGpuException.class, () -> await(all.to.downloadAsync()));
    System.out.println(fatal);
    assertThrows(FatalGpuException.class, gpu::synchronize);
    assertThrows(FatalGpuException.class, all::runJob);
    if (gpu.device().backend() == Backend.CUDA) {
      assertEquals("CUDA_ERROR_ILLEGAL_ADDRESS", fatal.errorName());
      assertTrue(fatal.restartRequired());
    }
    gpu.close();

    if (fatal.restartRequired()) {
      assertRefused(FatalGpuException.class, "restart", () -> runJobOn(gpu.device()));
    } else {
      runJobOn(gpu.device());
    }
  }

  private static void runJobOn(DeviceInfo device) {
    try (Gpu gpu = Gpu.open(device)) {
      new Everything(gpu).runJob();
    }
  }
}
