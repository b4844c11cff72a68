package dev.ferrogpu.safety;

import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.Rerun;
import org.junit.jupiter.api.Test;

/** The double runs work as late as it can, so it finds a missing wait that a real device hides. */
class OnTheDoubleTest {
  private static void rerun(String commands, Class<?>... classes) {
    CudaDouble.install(Rerun.of(classes), commands).run().assertSuccess();
  }

  @Test
  void lifetimesAndTheModel() {
    rerun("devices 2", LifetimeTest.class, ModelTest.class);
  }

  @Test
  void threadsThatShareMemory() {
    rerun("", SharedMemoryModelTest.class, RecordedCopyTest.class);
  }

  @Test
  void theOrderBehindALongKernel() {
    rerun("", OrderTest.class);
  }

  @Test
  void stalls() {
    rerun("", StallTest.class);
  }

  @Test
  void sizesAndFaults() {
    rerun(
        "memory 3000000000",
        SizeTest.class,
        ExhaustionTest.class,
        DeviceFaultTest.class,
        AnyCallTest.class);
  }
}
