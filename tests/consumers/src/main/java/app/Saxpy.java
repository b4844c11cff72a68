package app;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Source;
import java.util.Arrays;

/** The README's example. */
public class Saxpy {
  public static void main(String[] args) {
    String text =
        """
        KERNEL void saxpy(int n, float a, GLOBAL const float *x, GLOBAL float *y) {
          int i = GLOBAL_ID(0);
          if (i < n) y[i] += a * x[i];
        }
        """;
    try (Gpu gpu = Gpu.open()) {
      Kernel saxpy = gpu.compile(Source.portable(text)).kernel("saxpy");
      FloatMemory x = gpu.upload(new float[] {1, 2, 3}), y = gpu.upload(new float[] {10, 20, 30});
      saxpy.launch(Grid.of(3), 3, 2f, x, y); // the count and types are checked
      System.out.println(Arrays.toString(y.download())); // [12.0, 24.0, 36.0]
    }
  }
}
