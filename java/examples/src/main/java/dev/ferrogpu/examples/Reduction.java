package dev.ferrogpu.examples;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.LocalMemory;
import dev.ferrogpu.Source;

/** Sums a vector. Each group adds up its share in local memory, and one more group adds those. */
public final class Reduction {
  private static final Source SOURCE =
      Source.portable(
          """
          KERNEL void sum(long n, GLOBAL const float *x, GLOBAL float *sums, LOCAL_PARAM(float) part) {
            int me = LOCAL_ID(0);
            float mine = 0;
            for (long i = GLOBAL_ID(0); i < n; i += GLOBAL_SIZE(0)) mine += x[i];
            part[me] = mine;
            for (int upper = LOCAL_SIZE(0) / 2; upper > 0; upper /= 2) {
              BARRIER();
              if (me < upper) part[me] += part[me + upper];
            }
            if (me == 0) sums[GROUP_ID(0)] = part[0];
          }
          """);

  private Reduction() {}

  /** Prints the sum of a million halves. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      FloatMemory halves = gpu.floats(1_000_000);
      halves.fill(0.5f);
      System.out.println(sum(halves));
    }
  }

  static float sum(FloatMemory values) {
    try (Gpu gpu = values.gpu().scope()) {
      Kernel sum = gpu.compile(SOURCE).kernel("sum");
      int size = Integer.highestOneBit(Math.min(256, sum.maxGroupSize()));
      int groups = 4 * gpu.device().computeUnits();
      FloatMemory sums = gpu.floats(groups);
      FloatMemory total = gpu.floats(1);
      sum.launch(
          Grid.groups(groups, size), values.length(), values, sums, LocalMemory.floats(size));
      sum.launch(Grid.groups(1, size), groups, sums, total, LocalMemory.floats(size));
      return total.download()[0];
    }
  }
}
