package dev.ferrogpu.junit;

import static dev.ferrogpu.junit.GpuAssertions.assertClose;
import static dev.ferrogpu.junit.Tolerance.absolute;
import static dev.ferrogpu.junit.Tolerance.relative;
import static dev.ferrogpu.junit.Tolerance.ulps;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class GpuAssertionsTest {
  private static boolean close(float expected, float actual, Tolerance tolerance) {
    try {
      assertClose(new float[] {expected}, new float[] {actual}, tolerance);
      return true;
    } catch (AssertionError e) {
      return false;
    }
  }

  private static String failure(Executable comparison) {
    return assertThrows(AssertionError.class, comparison).getMessage();
  }

  @Test
  void showsTheFirstAndTheWorstMismatch() {
    assertEquals(
        """
        3 of 5 values differ (tolerance: absolute 0.1)
          first at [1]: expected 2.0 but got 2.5, off by 0.500
          worst at [3]: expected 4.0 but got -4.0, off by 8.00\
        """,
        failure(
            () ->
                assertClose(
                    new float[] {1, 2, 3, 4, 5},
                    new float[] {1.05f, 2.5f, 3, -4, 6},
                    absolute(0.1))));
  }

  @Test
  void theWorstIsFurthestOutsideItsOwnBound() {
    String message =
        failure(() -> assertClose(new double[] {1000, 1}, new double[] {1100, 2}, relative(0.01)));
    assertTrue(message.contains("worst at [1]"), message);
  }

  @Test
  void eachBoundIncludesItsEdge() {
    assertTrue(close(1, 1.5f, absolute(0.5)));
    assertFalse(close(1, Math.nextUp(1.5f), absolute(0.5)));
    assertTrue(close(-8, -10, relative(0.25)));
    assertFalse(close(-8, -10.01f, relative(0.25)));
    assertTrue(close(1, Math.nextUp(1f), ulps(1)));
    assertFalse(close(1, Math.nextUp(Math.nextUp(1f)), ulps(1)));
    assertFalse(close(0, 1e-9f, relative(0.5)));
    assertTrue(close(0, 1e-9f, relative(0.5).or(absolute(1e-8))));
    assertTrue(close(0f, -0f, Tolerance.EXACT));
  }

  @Test
  void nanAndInfinityMatchOnlyThemselves() {
    Tolerance wide = relative(1e30).or(absolute(1e300));
    assertTrue(close(Float.NaN, Float.NaN, Tolerance.EXACT));
    assertTrue(close(Float.POSITIVE_INFINITY, Float.POSITIVE_INFINITY, Tolerance.EXACT));
    assertFalse(close(1, Float.NaN, wide));
    assertFalse(close(Float.NaN, 1, wide));
    assertFalse(close(Float.POSITIVE_INFINITY, 1, wide));
    assertFalse(close(Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, wide));
  }

  @Test
  void integersDoNotOverflow() {
    int[] low = {Integer.MIN_VALUE};
    int[] high = {Integer.MAX_VALUE};
    assertTrue(failure(() -> assertClose(low, high, ulps(1))).contains("got 2147483647"));
  }

  @Test
  void refusesUnequalLengthsAndSenselessTolerances() {
    assertEquals(
        "expected 2 values but got 3",
        failure(() -> assertClose(new float[2], new float[3], Tolerance.EXACT)));
    assertThrows(IllegalArgumentException.class, () -> absolute(-1));
    assertThrows(IllegalArgumentException.class, () -> relative(Double.NaN));
    assertThrows(IllegalArgumentException.class, () -> absolute(Double.POSITIVE_INFINITY));
  }
}
