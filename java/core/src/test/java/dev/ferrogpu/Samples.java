package dev.ferrogpu;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;

/** Kernels, values and assertions that the behaviour tests share. */
public final class Samples {
  private static final Source KERNELS =
      Source.portable(
          """
          KERNEL void saxpy(int n, float a, GLOBAL const float *x, GLOBAL float *y) {
            int i = GLOBAL_ID(0);
            if (i < n) y[i] = a * x[i] + y[i];
          }
          KERNEL void affine(int n, int a, int b, GLOBAL int *x) {
            int i = GLOBAL_ID(0);
            if (i < n) x[i] = a * x[i] + b;
          }
          KERNEL void slow_set(int rounds, int value, GLOBAL int *x) {
            unsigned int h = x[0];
            for (int i = 0; i < rounds; i++) h = h * 1664525u + (h >> 7) + 1u;
            x[1] = h;
            x[0] = value;
          }
          """);

  /** Keeps {@code slow_set} busy for tens of milliseconds on a CPU, and more on a GPU. */
  static final int SLOW = 20_000_000;

  private Samples() {}

  static Kernel kernel(Gpu gpu, String name) {
    return gpu.compile(KERNELS).kernel(name);
  }

  /** 0, 1, 2 and so on. */
  public static float[] ramp(int length) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = i;
    }
    return values;
  }

  /** Asserts that {@code call} throws, with each of {@code words} in the message. */
  public static void assertRefused(
      Class<? extends Throwable> type, Executable call, String... words) {
    String message = assertThrows(type, call).getMessage();
    for (String word : words) {
      assertTrue(message.contains(word), "no '" + word + "' in: " + message);
    }
  }

  public static void assertRefused(Executable call, String... words) {
    assertRefused(IllegalArgumentException.class, call, words);
  }
}
