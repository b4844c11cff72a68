package dev.ferrogpu.safety;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Tags;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Tag;

/** Random calls against a model. {@code ferrogpu.test.operations} and {@code .seed} set the run. */
@Tag(Tags.UNCHECKED_JNI)
class ModelTest {
  private static final long OPERATIONS = Long.getLong("ferrogpu.test.operations", 4000);
  private static final long SEED = Long.getLong("ferrogpu.test.seed", 1);

  static void walk(Gpu gpu, Executor executor, int threads, long operations) {
    try (Gpu scope = gpu.scope()) {
      Walker.World world = new Walker.World(scope, Checks.runsArrays(gpu));
      Checks.inParallel(
          executor, threads, i -> new Walker(world, 100 * SEED + i).walk(operations / threads));
    }
  }

  @GpuTest(images = true)
  void oneThreadAgreesWithTheModel(Gpu gpu) {
    walk(gpu, Runnable::run, 1, 1500);
  }

  @GpuTest(images = true)
  void severalThreadsAgreeWithTheModel(Gpu gpu) {
    long start = System.nanoTime();
    walk(gpu, Checks.NEW_THREAD, 4, OPERATIONS);
    System.out.printf("%d operations in %.1f s%n", OPERATIONS, (System.nanoTime() - start) / 1e9);
  }
}
