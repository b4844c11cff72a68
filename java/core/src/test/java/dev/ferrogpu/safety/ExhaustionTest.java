package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.OutOfDeviceMemoryException;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.Tags;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;

/** Fills the whole device. */
@Tag(Tags.ALONE)
class ExhaustionTest {
  /** Uses each block where that is free, since a driver may put off allocating until then. */
  private static ByteMemory block(Gpu gpu, int parts) {
    ByteMemory block = gpu.bytes(gpu.device().totalMemory() / parts);
    if (gpu.device().kind() == DeviceInfo.Kind.GPU
        && !gpu.device().unifiedMemory()
        && !CudaDouble.isInstalled()
        && !Checks.isInterpreted(gpu)) {
      block.fill((byte) 1);
      gpu.synchronize();
    }
    return block;
  }

  private static void fill(Gpu gpu, int parts) {
    List<ByteMemory> blocks = new ArrayList<>();
    assertThrows(
        OutOfDeviceMemoryException.class,
        () -> {
          while (blocks.size() <= parts) {
            blocks.add(block(gpu, parts));
          }
        });
    assertTrue(blocks.size() >= parts / 2, () -> "only " + blocks.size() + " blocks fitted");
    blocks.forEach(ByteMemory::close);
  }

  @GpuTest(images = true)
  void afterRunningOutAllOfTheMemoryCanBeHadAgain(Gpu gpu) {
    try (Gpu own = Gpu.open(gpu.device())) {
      Everything all = new Everything(own);
      fill(own, 16);
      all.runJob();
      // Blocks of another size can't come from the pool.
      fill(own, 9);
      assertArrayEquals(new int[] {1, 2}, own.upload(new int[] {1, 2}).download());
    }
  }

  @GpuTest
  void forgottenMemoryMakesRoom(Gpu gpu) {
    try (Gpu own = Gpu.open(gpu.device())) {
      for (int i = 0; i < 20; i++) {
        assertTrue(block(own, 8).isOpen());
      }
    }
  }
}
