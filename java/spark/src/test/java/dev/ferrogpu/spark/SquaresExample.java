package dev.ferrogpu.spark;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Source;
import org.apache.spark.api.java.JavaRDD;

/** Runs a kernel over each block of each partition. */
final class SquaresExample {
  static final String TEXT =
      """
      KERNEL void square(int n, GLOBAL float *x) {
        int i = GLOBAL_ID(0);
        if (i < n) x[i] *= x[i];
      }
      """;

  private SquaresExample() {}

  static JavaRDD<float[]> squares(JavaRDD<float[]> blocks) {
    Source source = Source.portable(TEXT);
    return blocks.map(
        block -> {
          Gpu gpu = SparkGpu.forTask();
          Kernel square = SparkGpu.compile(source).kernel("square");
          try (FloatMemory x = gpu.upload(block)) {
            square.launch(Grid.of(block.length), block.length, x);
            return x.download();
          }
        });
  }
}
