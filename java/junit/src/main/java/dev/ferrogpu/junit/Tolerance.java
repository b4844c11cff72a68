package dev.ferrogpu.junit;

import java.util.ArrayList;
import java.util.List;

/**
 * How far a value may be from the expected one. A value is close if it is within any of the three
 * bounds. NaN is close only to NaN, and an infinity only to itself.
 *
 * @param absolute the largest difference
 * @param relative the largest difference, as a fraction of the expected value's magnitude
 * @param ulps the largest difference, in units in the last place of the expected value
 */
public record Tolerance(double absolute, double relative, long ulps) {
  /** Only equal values are close; 0.0 equals -0.0. */
  public static final Tolerance EXACT = new Tolerance(0, 0, 0);

  /**
   * Checks the bounds.
   *
   * @throws IllegalArgumentException if one is negative or not finite
   */
  public Tolerance {
    if (!(absolute >= 0 && relative >= 0 && ulps >= 0 && Double.isFinite(absolute + relative))) {
      throw new IllegalArgumentException(
          "a tolerance must be finite and not negative: absolute %s, relative %s, %d ulps"
              .formatted(absolute, relative, ulps));
    }
  }

  /** Allows a difference of up to {@code bound}. */
  public static Tolerance absolute(double bound) {
    return new Tolerance(bound, 0, 0);
  }

  /** Allows a difference of up to {@code fraction} times the expected value's magnitude. */
  public static Tolerance relative(double fraction) {
    return new Tolerance(0, fraction, 0);
  }

  /** Allows a difference of up to {@code count} units in the last place of the expected value. */
  public static Tolerance ulps(long count) {
    return new Tolerance(0, 0, count);
  }

  /** As {@link #ulps(long)}. */
  public static Tolerance ulps(int count) {
    return ulps((long) count);
  }

  /** Allows what either tolerance does, as in {@code relative(1e-5).or(absolute(1e-7))}. */
  public Tolerance or(Tolerance other) {
    return new Tolerance(
        Math.max(absolute, other.absolute),
        Math.max(relative, other.relative),
        Math.max(ulps, other.ulps));
  }

  /** Returns the largest difference allowed from {@code expected}, whose last place is given. */
  double allowed(double expected, double ulp) {
    return Math.max(absolute, Math.max(relative * Math.abs(expected), ulps * ulp));
  }

  @Override
  public String toString() {
    List<String> bounds = new ArrayList<>();
    if (absolute > 0) {
      bounds.add("absolute " + absolute);
    }
    if (relative > 0) {
      bounds.add("relative " + relative);
    }
    if (ulps > 0) {
      bounds.add(ulps + " ulps");
    }
    return bounds.isEmpty() ? "exact" : String.join(" or ", bounds);
  }
}
