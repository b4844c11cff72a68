package dev.ferrogpu.junit;

import static dev.ferrogpu.junit.GpuAssertions.assertClose;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Source;

/** The example in docs/junit.md. */
class GuideTest {
  @GpuTest
  void squareRoots(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      String text =
          "KERNEL void root(GLOBAL float *v) { v[GLOBAL_ID(0)] = sqrt(v[GLOBAL_ID(0)]); }";
      FloatMemory values = scope.upload(new float[] {1, 4, 9, 2});
      scope.compile(Source.portable(text)).kernel("root").launch(Grid.of(4).group(4), values);
      assertClose(new float[] {1, 2, 3, 1.4142135f}, values.download(), Tolerance.ulps(3));
    }
  }
}
