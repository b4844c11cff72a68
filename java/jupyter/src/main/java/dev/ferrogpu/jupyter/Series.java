package dev.ferrogpu.jupyter;

import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.Histogram;
import java.util.Arrays;
import java.util.List;

/**
 * One line, cloud of points or row of bars in a plot.
 *
 * @param kind how it is drawn
 * @param x a coordinate for each point, or the edges of the bars
 * @param y a coordinate for each point, or the heights of the bars
 * @param label what the legend calls it; if this is empty, the legend leaves it out
 */
public record Series(Kind kind, GpuArray x, GpuArray y, String label) {
  /** How a series is drawn. */
  public enum Kind {
    LINE,
    SCATTER,
    BARS
  }

  /** Refuses arrays that are no coordinates. */
  public Series {
    for (GpuArray values : List.of(y, x)) {
      if (values.rank() != 1 || values.dtype().isComplex()) {
        throw new IllegalArgumentException(
            "a plot takes real numbers along one axis, not " + describe(values));
      }
    }
    if (x.size() != y.size() + (kind == Kind.BARS ? 1 : 0)) {
      throw new IllegalArgumentException(
          "x and y don't match in length: " + x.size() + " and " + y.size());
    }
  }

  /** Points whose x is their position. */
  public static Series of(Kind kind, GpuArray y, String label) {
    return new Series(kind, y.arrays().arange(DType.INT64, y.size()), y, label);
  }

  /** A bar for each bin. */
  public static Series of(Histogram histogram, String label) {
    return new Series(Kind.BARS, histogram.edges(), histogram.counts(), label);
  }

  private static String describe(GpuArray array) {
    return array.dtype() + Arrays.toString(array.shape());
  }
}
