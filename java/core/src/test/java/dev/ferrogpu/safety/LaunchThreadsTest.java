package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertAllAre;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.InChildJvm;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;

/** Launches from several threads, which some drivers can't take as they come. */
class LaunchThreadsTest {
  /**
   * PoCL 5 loads a kernel anew for each grid that is larger than all before it. If a smaller launch
   * of that kernel is running then, it counts the users of the wrong copy, and aborts.
   */
  @GpuTest
  @InChildJvm
  void threadsLaunchOneKernelWithGrowingGridsAtOnce(Gpu gpu) {
    int launches = 5;
    Source source =
        Source.portable(
            """
            KERNEL void count(volatile GLOBAL int *launches, int steps) {
              if (GLOBAL_ID(0) != 0) return;
              for (int i = 0; i < steps && *launches >= 0; i++) {}
              *launches += 1;
            }
            """);
    Kernel count = Kernels.compile(gpu, source).kernel("count");
    int steps = gpu.device().kind() == DeviceInfo.Kind.CPU ? 100_000_000 : 1000;
    Phaser together = new Phaser(2);
    Checks.inParallel(
        2,
        thread -> {
          try {
            Stream stream = gpu.newStream();
            IntMemory counter = gpu.ints(1).on(stream);
            for (int i = 1; i <= launches; i++) {
              together.arriveAndAwaitAdvance();
              if (thread == 0) {
                count.launch(stream, Grid.groups(1, 64), counter, steps);
              } else {
                LockSupport.parkNanos(10_000_000);
                count.launch(stream, Grid.groups(1 + i, 64), counter, 0);
              }
              assertAllAre("the count of launches", counter.download(), i);
            }
          } finally {
            together.arriveAndDeregister();
          }
        });
  }
}
