package dev.ferrogpu.jupyter;

import dev.ferrogpu.Grid;
import dev.ferrogpu.Program;
import dev.ferrogpu.Source;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;

/**
 * Reduces a long series, on its device, to the cells of a grid that it covers. A grid is given
 * column by column, each from the bottom. A point with a coordinate that isn't finite covers none.
 */
final class Coverage {
  /** Bounds the memory that a line's coordinates take, and the time of one kernel. */
  private static final int POINTS_AT_ONCE = 1 << 22;

  /**
   * In each column that it crosses, a segment covers one run of cells. It notes in the lowest how
   * far up that goes, so a steep segment costs no more than a short one.
   */
  private static final Source TRACE =
      Source.portable(
          """
          KERNEL void trace(int n, GLOBAL const float *x, GLOBAL const float *y, int columns, int rows,
                            GLOBAL int *reach) {
            int i = GLOBAL_ID(0);
            if (i >= n || !isfinite(x[i] + y[i])) return;
            int next = i + 1 < n && isfinite(x[i + 1] + y[i + 1]) ? i + 1 : i;
            int left = x[i] <= x[next] ? i : next, right = i + next - left;
            float x0 = x[left], y0 = y[left], x1 = x[right], y1 = y[right], from = y0;
            int first = clamp(x0, 0, columns - 1), last = clamp(x1, 0, columns - 1);
            for (int column = first; column <= last; column++) {
              float to = column == last ? y1 : y0 + (y1 - y0) * (column + 1 - x0) / (x1 - x0);
              int low = clamp(min(from, to), 0, rows - 1), high = clamp(max(from, to), 0, rows - 1);
              GLOBAL int *run = reach + column * rows + low;
              if (*run <= high) ATOMIC_MAX(run, high + 1);
              from = to;
            }
          }
          """);

  /** One side of a grid, whose cells divide the values from {@code low} to {@code high}. */
  record Side(double low, double high, int cells) {
    /** The values in units of cells. Their halves can be subtracted without an overflow. */
    GpuArray place(GpuArray values) {
      return widened(values).times(0.5).minus(low / 2).div(high / 2 - low / 2).times(cells);
    }
  }

  /** The box around the finite points of a series, and how many those are. */
  record Bounds(double left, double right, double bottom, double top, long points) {}

  private Coverage() {}

  static Bounds bounds(Series series) {
    GpuArrays arrays = series.y().arrays();
    return arrays.compute(
        () -> {
          GpuArray x = widened(series.x());
          GpuArray y = widened(series.y());
          GpuArray isFinite = x.isFinite().and(y.isFinite());
          double far = Double.POSITIVE_INFINITY;
          GpuArray count = isFinite.sum();
          double[] ends =
              arrays
                  .stack(
                      0,
                      isFinite.where(x, far).min(),
                      isFinite.where(x, -far).max(),
                      isFinite.where(y, far).min(),
                      isFinite.where(y, -far).max())
                  .toDoubles();
          return new Bounds(ends[0], ends[1], ends[2], ends[3], count.toLong());
        });
  }

  /** How many of the points lie in each cell. */
  static long[] ofPoints(Series series, Side across, Side up) {
    int cells = across.cells * up.cells;
    return series
        .y()
        .arrays()
        .compute(
            () -> {
              GpuArray column = across.place(series.x()).floor();
              GpuArray cell = column.times(up.cells).plus(up.place(series.y()).floor());
              return cell.histogram(cells, -0.5, cells - 0.5).counts().toLongs();
            });
  }

  /** 1 for each cell that the line through the points touches, and 0 for the others. */
  static long[] ofLine(Series series, Side across, Side up) {
    GpuArrays arrays = series.y().arrays();
    GpuArray reach = arrays.zeros(DType.INT32, across.cells * up.cells);
    try (Program program = arrays.gpu().compile(TRACE)) {
      for (long start = 0; start < series.y().size(); start += POINTS_AT_ONCE) {
        // The last point of one part is also the first of the next.
        Index part = Index.range(start, start + POINTS_AT_ONCE + 1);
        arrays.compute(
            () -> {
              GpuArray x = across.place(series.x().get(part)).astype(DType.FLOAT32);
              GpuArray y = up.place(series.y().get(part)).astype(DType.FLOAT32);
              int n = (int) x.size();
              program.kernel("trace").launch(Grid.of(n), n, x, y, across.cells, up.cells, reach);
              return null;
            });
      }
      long[] cells = reach.toLongs();
      long coveredBelow = 0;
      for (int cell = 0; cell < cells.length; cell++) {
        int row = cell % up.cells;
        coveredBelow = Math.max(row == 0 ? 0 : coveredBelow, cells[cell]);
        cells[cell] = row < coveredBelow ? 1 : 0;
      }
      return cells;
    } finally {
      reach.release();
    }
  }

  private static GpuArray widened(GpuArray values) {
    return values.astype(
        values.arrays().gpu().device().supportsFp64() ? DType.FLOAT64 : DType.FLOAT32);
  }
}
