package app;

import static dev.ferrogpu.junit.GpuAssertions.assertClose;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.junit.Tolerance;

class MainTest {
  @GpuTest(images = true)
  void filtersLinearly(Gpu gpu) {
    assertClose(
        new float[] {5, 15, 30, 40}, Main.between(gpu, 0, 10, 20, 40), Tolerance.absolute(0.1));
  }
}
