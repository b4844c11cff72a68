package dev.ferrogpu.cli.bench;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Launch;
import dev.ferrogpu.Source;
import dev.ferrogpu.cli.bench.Check.Trial;
import java.util.List;

/** What a launch costs when its kernel does next to nothing. */
final class LaunchChecks {
  private static final Source COUNT =
      Source.portable("KERNEL void count(GLOBAL int *launches) { *launches += 1; }");

  private LaunchChecks() {}

  static List<Check> all() {
    return List.of(
        new Check("Launch, sustained", gpu -> launch(gpu, false)),
        new Check("Launch and wait", gpu -> launch(gpu, true)));
  }

  private static Trial launch(Gpu gpu, boolean wait) {
    IntMemory counted = gpu.ints(1);
    Launch launch = gpu.compile(COUNT).kernel("count").prepare(Grid.groups(1, 1), counted);
    int[] launched = {0};
    return new Trial(
        () -> {
          launch.run();
          launched[0]++;
          if (wait) {
            gpu.synchronize();
          }
        },
        () -> counted.download()[0] == launched[0],
        Check::duration);
  }
}
