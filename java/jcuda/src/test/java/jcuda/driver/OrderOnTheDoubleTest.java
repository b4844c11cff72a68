package jcuda.driver;

import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import dev.ferrogpu.testkit.Rerun;
import org.junit.jupiter.api.Test;

/** The double runs work as late as it can, so it finds a missing wait that a real device hides. */
class OrderOnTheDoubleTest {
  @Test
  void stagedCopiesAndSharedContexts() {
    CudaDouble.install(Rerun.of(StagedOrderTest.class, SharedContextTest.class), "")
        .run()
        .assertSuccess();
  }

  @Test
  @OnCudaDouble("version 11040")
  void aResetIsNoticedOnADriverWithoutContextIds() {
    new SharedContextTest().aResetEndsAGpuAndANewOneWorks();
  }
}
