package dev.ferrogpu.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Profile;
import dev.ferrogpu.Source;
import dev.ferrogpu.junit.GpuTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** The snippet of docs/debugging.md. */
class DebuggingPageTest {
  @GpuTest(leakCheck = false, checked = false)
  void profiling(Gpu gpu, @TempDir Path folder) throws IOException {
    String text =
        "KERNEL void scale(int n, float a, GLOBAL float *x) { if (GLOBAL_ID(0) < n) x[GLOBAL_ID(0)]"
            + " *= a; }";
    Kernel scale = gpu.compile(Source.portable(text)).kernel("scale");
    float[] values = new float[1 << 12];
    Profile profile =
        gpu.profile(
            () -> {
              FloatMemory x = gpu.upload(values);
              gpu.range(
                  "steps",
                  () -> {
                    for (int step = 0; step < 100; step++) {
                      scale.launch(Grid.of(values.length), values.length, 1.01f, x);
                    }
                  });
              x.download(values);
            });
    System.out.println(profile);
    profile.writeChromeTrace(folder.resolve("trace.json"));
    assertEquals(100, profile.totals(Profile.Kind.KERNEL).get(0).calls());
    assertTrue(Files.readString(folder.resolve("trace.json")).contains("steps"));
  }
}
