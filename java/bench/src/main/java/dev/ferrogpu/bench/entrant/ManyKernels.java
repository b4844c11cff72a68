package dev.ferrogpu.bench.entrant;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Source;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** From a source with 300 kernels to the result of one of them, on a CPU device. */
public final class ManyKernels {
  private ManyKernels() {}

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    Meter meter = new Meter(args);
    String text =
        IntStream.range(0, 300)
            .mapToObj(
                i -> "KERNEL void set%d(GLOBAL int *p) { p[GLOBAL_ID(0)] = %d; }".formatted(i, i))
            .collect(Collectors.joining("\n"));
    try (Gpu gpu = Gpu.open("opencl:cpu")) {
      IntMemory out = gpu.ints(1L);
      long start = System.nanoTime();
      gpu.compile(Source.portable(text)).kernel("set7").launch(Grid.of(1L), out);
      boolean right = out.download()[0] == 7;
      long nanos = System.nanoTime() - start;
      for (String row : meter.rows()) {
        meter.report(row, (double) nanos);
        meter.verify(row, right);
      }
    }
  }
}
