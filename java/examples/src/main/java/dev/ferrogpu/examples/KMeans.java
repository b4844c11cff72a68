package dev.ferrogpu.examples;

import static dev.ferrogpu.array.DType.FLOAT32;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;

/** Lloyd's k-means. The differences of all points from all centres are never stored. */
public final class KMeans {
  private KMeans() {}

  /** Prints the centres that it finds for points in a square. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      GpuArray points = GpuArrays.of(gpu).random(1).uniform(FLOAT32, 1 << 20, 2);
      System.out.println(centres(points, 4, 20).preview());
    }
  }

  /** Each row of {@code points} is one, and the first {@code k} are where the centres start. */
  public static GpuArray centres(GpuArray points, int k, int rounds) {
    GpuArray centres = points.get(Index.until(k));
    for (int round = 0; round < rounds; round++) {
      GpuArray nearest = points.expandDims(1).minus(centres).square().sum(2).argmin(1);
      GpuArray sums = points.arrays().zeros(FLOAT32, centres.shape()).scatterAdd(nearest, points);
      centres = sums.div(nearest.bincount(k).maximum(1).astype(FLOAT32).expandDims(1));
    }
    return centres;
  }
}
