package dev.ferrogpu.examples;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Source;
import java.util.Arrays;

/** Adds two vectors: upload, launch, download. */
public final class VectorAdd {
  private static final Source SOURCE =
      Source.portable(
          """
          KERNEL void add(int n, GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *sum) {
            int i = GLOBAL_ID(0);
            if (i < n) sum[i] = a[i] + b[i];  // A grid is rounded up to whole groups.
          }
          """);

  private VectorAdd() {}

  /** Prints a small sum. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      System.out.println(
          Arrays.toString(add(gpu, new float[] {1, 2, 3}, new float[] {10, 20, 30})));
    }
  }

  static float[] add(Gpu device, float[] a, float[] b) {
    if (a.length != b.length) {
      throw new IllegalArgumentException("the vectors differ in length");
    }
    try (Gpu gpu = device.scope()) {
      Kernel add = gpu.compile(SOURCE).kernel("add");
      FloatMemory sum = gpu.floats(a.length);
      add.launch(Grid.of(a.length), a.length, gpu.upload(a), gpu.upload(b), sum);
      return sum.download();
    }
  }
}
