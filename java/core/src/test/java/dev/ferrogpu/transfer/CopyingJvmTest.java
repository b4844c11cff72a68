package dev.ferrogpu.transfer;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.TestFiles;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/** On a JVM whose critical sections give the address of a small array and a copy of a large one. */
class CopyingJvmTest {
  private static final int HALF = 1 << 18;

  private static native void copyFromNowOn();

  @GpuTest
  void twoDownloadsIntoOneArrayBothArrive(DeviceInfo device) {
    ChildJvm.of(CopyingJvmTest.class)
        .flags("-agentpath:" + TestFiles.driverDouble("copying"))
        .args(device.id())
        .run()
        .assertSuccess();
  }

  public static void main(String[] args) {
    int[] values = new SplittableRandom(1).ints(2 * HALF).toArray();
    try (Gpu gpu = Gpu.open(args[0])) {
      IntMemory memory = gpu.upload(values);
      IntMemory upper = memory.slice(HALF, HALF).on(gpu.newStream());
      int[] arrived = new int[values.length];
      copyFromNowOn();
      List.of(
              CompletableFuture.runAsync(() -> memory.slice(0, HALF).download(arrived, 0)),
              CompletableFuture.runAsync(() -> upper.download(arrived, HALF)))
          .forEach(CompletableFuture::join);
      assertArrayEquals(values, arrived);
      assertArrayEquals(values, gpu.upload(arrived).download());
    }
  }
}
