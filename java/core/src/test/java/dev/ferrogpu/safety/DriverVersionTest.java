package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The safe API on drivers of other ages and under other names, as the double plays them. */
class DriverVersionTest {
  /** The double needs only the declaration. */
  private static final String PTX =
      """
      .version 7.0
      .target sm_50
      .address_size 64
      .visible .entry mix(.param .u64 to, .param .u64 from, .param .u32 count, .param .u32 add) {
        ret;
      }
      """;

  private static Kernel runPtx(Gpu gpu) {
    Kernel mix = Cuda.of(gpu).loadPtx(PTX).kernel("mix");
    int[] values = Checks.randomInts(1, 600_000);
    IntMemory sum = gpu.ints(values.length);
    mix.launch(gpu.newStream(), Grid.of(values.length), sum, gpu.upload(values), values.length, 0);
    assertArrayEquals(values, sum.download());
    return mix;
  }

  public static void main(String[] args) {
    LeakCheck leaks = new LeakCheck();
    try (leaks;
        Gpu gpu = Gpu.open()) {
      Kernel mix = runPtx(gpu);
      IntMemory one = gpu.upload(new int[] {1});
      gpu.record(recorder -> recorder.launch(mix, Grid.of(1), one, one, 1, 1)).replay();
      assertArrayEquals(new int[] {5}, one.download());
    }
    assertEquals(List.of(), CudaDouble.violations());
  }

  @ParameterizedTest
  @ValueSource(ints = {11040, 12000, 13010})
  void theDriverAloneRunsPtx(int version) {
    CudaDouble.install(ChildJvm.of(DriverVersionTest.class), "version " + version)
        .env("FERROGPU_NVRTC", "/no/such/library")
        .run()
        .assertSuccess();
  }

  @Test
  @OnCudaDouble("hide cuGraphInstantiateWithFlags")
  void aMissingSymbolFailsOnlyTheCallThatNeedsIt() {
    try (Gpu gpu = Gpu.open()) {
      Kernel mix = runPtx(gpu);
      IntMemory one = gpu.ints(1);
      assertRefused(
          UnsupportedOperationException.class,
          "11.4",
          () -> gpu.record(recorder -> recorder.launch(mix, Grid.of(1), one, one, 1, 1)));
      runPtx(gpu);
    }
  }

  @Test
  void theDriverIsFoundByItsVersionedName(@TempDir Path folder) throws IOException {
    Files.createSymbolicLink(folder.resolve("libcuda.so.1"), TestFiles.driverDouble("cuda"));
    Files.writeString(folder.resolve("libcuda.so"), "the toolkit's stub has this name");
    CudaDouble.install(ChildJvm.of(DriverVersionTest.class), "")
        .withoutEnv("FERROGPU_CUDA_DRIVER")
        .env("LD_LIBRARY_PATH", folder)
        .run()
        .assertSuccess();
  }
}
