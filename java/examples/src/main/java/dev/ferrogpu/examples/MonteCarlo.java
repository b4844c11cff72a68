package dev.ferrogpu.examples;

import static dev.ferrogpu.array.DType.FLOAT32;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;

/** Prices an Asian call, which pays what a share's mean price over a year exceeds 100 by. */
public final class MonteCarlo {
  private MonteCarlo() {}

  /** Prints the price. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      System.out.println(price(GpuArrays.of(gpu), 64, 1 << 20, 0.05, 0.2));
    }
  }

  /** Follows so many random paths of a share that starts at 100. */
  public static double price(GpuArrays arrays, int steps, int paths, double rate, double sigma) {
    GpuArray noise = arrays.random(42).normal(FLOAT32, steps, paths);
    GpuArray returns =
        noise.times(sigma / Math.sqrt(steps)).plus((rate - sigma * sigma / 2) / steps);
    GpuArray meanPrice = returns.cumsum(0).exp().times(100).mean(0);
    return Math.exp(-rate) * meanPrice.minus(100).maximum(0).mean().toDouble();
  }
}
