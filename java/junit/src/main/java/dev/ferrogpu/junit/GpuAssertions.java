package dev.ferrogpu.junit;

import java.util.Locale;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import org.opentest4j.AssertionFailedError;

/** Compares arrays. A failure counts the mismatches, and shows the first and the worst. */
public final class GpuAssertions {
  private GpuAssertions() {}

  /** Fails unless the lengths are equal and each value is within the tolerance. */
  public static void assertClose(float[] expected, float[] actual, Tolerance tolerance) {
    compare(
        new Values(expected.length, i -> expected[i], i -> Float.toString(expected[i])),
        new Values(actual.length, i -> actual[i], i -> Float.toString(actual[i])),
        i -> tolerance.allowed(expected[i], Math.ulp(expected[i])),
        tolerance);
  }

  /** Fails unless the lengths are equal and each value is within the tolerance. */
  public static void assertClose(double[] expected, double[] actual, Tolerance tolerance) {
    compare(
        new Values(expected.length, i -> expected[i], i -> Double.toString(expected[i])),
        new Values(actual.length, i -> actual[i], i -> Double.toString(actual[i])),
        i -> tolerance.allowed(expected[i], Math.ulp(expected[i])),
        tolerance);
  }

  /** Fails unless the lengths are equal and each value is within the tolerance; an ulp is 1. */
  public static void assertClose(int[] expected, int[] actual, Tolerance tolerance) {
    compare(
        new Values(expected.length, i -> expected[i], i -> Integer.toString(expected[i])),
        new Values(actual.length, i -> actual[i], i -> Integer.toString(actual[i])),
        i -> tolerance.allowed(expected[i], 1),
        tolerance);
  }

  private record Values(int length, IntToDoubleFunction value, IntFunction<String> text) {}

  private static void compare(
      Values expected, Values actual, IntToDoubleFunction allowed, Tolerance tolerance) {
    if (expected.length != actual.length) {
      throw new AssertionFailedError(
          "expected " + expected.length + " values but got " + actual.length);
    }
    int count = 0;
    int first = -1;
    int worst = -1;
    double worstExcess = 0;
    for (int i = 0; i < expected.length; i++) {
      double want = expected.value.applyAsDouble(i);
      double got = actual.value.applyAsDouble(i);
      if (want == got || (Double.isNaN(want) && Double.isNaN(got))) {
        continue;
      }
      double excess = Double.POSITIVE_INFINITY;
      if (Double.isFinite(want) && Double.isFinite(got)) {
        double difference = Math.abs(want - got);
        double bound = allowed.applyAsDouble(i);
        if (difference <= bound) {
          continue;
        }
        excess = bound > 0 ? difference / bound : difference;
      }
      if (count++ == 0) {
        first = i;
      }
      if (excess > worstExcess) {
        worst = i;
        worstExcess = excess;
      }
    }
    if (count > 0) {
      throw new AssertionFailedError(
          String.format(
              Locale.ROOT,
              "%d of %d values differ (tolerance: %s)\n  first %s\n  worst %s",
              count,
              expected.length,
              tolerance,
              describe(first, expected, actual),
              describe(worst, expected, actual)));
    }
  }

  private static String describe(int index, Values expected, Values actual) {
    return String.format(
        Locale.ROOT,
        "at [%d]: expected %s but got %s, off by %.3g",
        index,
        expected.text.apply(index),
        actual.text.apply(index),
        Math.abs(expected.value.applyAsDouble(index) - actual.value.applyAsDouble(index)));
  }
}
