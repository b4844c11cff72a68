package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertAllAre;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Stream;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.InChildJvm;
import java.io.IOException;

/** Great numbers of objects neither fill the memory nor end the JVM. */
class GrowthTest {
  @GpuTest
  @InChildJvm("-Xmx64m")
  void aStreamForEachRequestLeavesNothingBehindBesideALongKernel(Gpu gpu) throws IOException {
    try (Hold hold = new Hold(gpu)) {
      IntMemory memory = gpu.upload(new int[] {1});
      memory.download();
      hold.start();
      long before = Checks.residentMebibytes();
      for (int i = 0; i < 4000; i++) {
        try (Stream stream = gpu.newStream()) {
          assertAllAre("the request", memory.on(stream).download(), 1);
        }
      }
      long growth = Checks.residentMebibytes() - before;
      assertTrue(growth < 64, "the process grew by " + growth + " MiB");
    }
  }

  /** The heap has room for them all, so only the library can know that a collection is due. */
  @GpuTest
  @InChildJvm({"-Xms1g", "-Xmn900m"})
  void forgottenTinyBuffersAreCollected(Gpu gpu) {
    int count = 400_000;
    for (int i = 0; i < count; i++) {
      gpu.ints(1);
    }
    Checks.eventually(
        () -> gpu.openResources() < count * 3 / 4,
        () -> gpu.openResources() + " of " + count + " forgotten buffers are still open");
  }

  @GpuTest
  @InChildJvm
  void scopesNestToAnyDepth(Gpu gpu) {
    Checks.inParallel(
        work -> new Thread(null, work, "small", 256 << 10).start(),
        1,
        thread -> {
          Gpu outermost = gpu.scope();
          Gpu innermost = outermost;
          for (int depth = 0; depth < 20_000; depth++) {
            innermost = innermost.scope();
          }
          IntMemory memory = innermost.upload(new int[] {3});
          assertAllAre("the innermost scope's memory", memory.download(), 3);
          outermost.close();
          assertFalse(innermost.isOpen());
          assertFalse(memory.isOpen());
        });
  }
}
