package dev.ferrogpu.cli.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.cli.Main;
import dev.ferrogpu.cuda.CudaCompiler;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.CudaDouble;
import org.junit.jupiter.api.Test;

class BenchTest {
  /** The small heap keeps the copies small. */
  private static ChildJvm bench(String... args) {
    return ChildJvm.of(Main.class).flags("-Xmx64m").args("bench").args(args);
  }

  @GpuTest(images = true)
  void everyCheckGivesAFigure(DeviceInfo device) {
    String out = bench("--device", device.id(), "--seconds", "0.1").run().assertSuccess().out();
    assertTrue(out.startsWith(device.name()) && out.contains("All results were right."), out);
    assertEquals(
        9, out.lines().filter(line -> line.matches(".*\\d GB/s .*\\d [um]s")).count(), out);
    assertTrue(out.matches("(?s).*\\[11/14] Launch and wait +[0-9.]+ [um]s.*"), out);
    boolean mipmaps = device.backend() == Backend.CUDA;
    assertEquals(mipmaps ? 3 : 2, out.lines().filter(line -> line.contains(" fps ")).count(), out);
    assertEquals(!mipmaps, out.contains("skipped: mipmaps need CUDA"), out);
  }

  @Test
  void aDeviceThatRunsNoKernelsFailsThoseChecksAlone() {
    assumeTrue(CudaCompiler.version().isPresent(), "no NVRTC");
    Child.Result result = CudaDouble.install(bench("-d", "cuda", "-s", "0.1"), "").run();
    assertEquals(1, result.exitCode(), result.err());
    assertTrue(result.out().contains("Failed checks: 5"), result.out() + result.err());
    assertEquals(5, result.out().lines().filter(line -> line.endsWith("is wrong")).count());
  }

  @Test
  void wrongArgumentsAreNamed() {
    Child.Result time = bench("--seconds", "NaN").run();
    assertEquals(2, time.exitCode());
    assertTrue(time.err().startsWith("--seconds must be above 0"), time.err());
    Child.Result device = bench("--device", "opencl:no such card").run();
    assertEquals(1, device.exitCode());
    assertTrue(device.err().contains("no such card"), device.err());
  }
}
