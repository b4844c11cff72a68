package dev.ferrogpu.jupyter;

import dev.ferrogpu.jupyter.Coverage.Bounds;
import dev.ferrogpu.jupyter.Coverage.Side;
import dev.ferrogpu.jupyter.Series.Kind;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Rectangle2D;
import java.util.Arrays;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.CrosshairState;
import org.jfree.chart.plot.PlotRenderingInfo;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.StandardXYBarPainter;
import org.jfree.chart.renderer.xy.XYBarRenderer;
import org.jfree.chart.renderer.xy.XYItemRenderer;
import org.jfree.chart.renderer.xy.XYItemRendererState;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.DefaultXYDataset;
import org.jfree.data.xy.XYDataset;
import org.jfree.data.xy.XYIntervalSeries;
import org.jfree.data.xy.XYIntervalSeriesCollection;

/**
 * A series as JFreeChart takes it.
 *
 * @param note what a reader can't see in the picture, or nothing
 */
record Layer(XYDataset data, XYItemRenderer renderer, String note) {
  /** A longer series stays on its device. */
  static final int MOST_POINTS = 5000;

  private static final int MOST_BARS = 600;

  static Layer of(Series series, Color color) {
    Layer layer =
        series.kind() == Kind.BARS
            ? bars(series)
            : series.y().size() <= MOST_POINTS ? points(series) : reduced(series, color);
    layer.renderer.setSeriesPaint(0, series.kind() == Kind.LINE ? color : faded(color, 0.75));
    layer.renderer.setSeriesShape(0, new Ellipse2D.Double(-2, -2, 4, 4));
    layer.renderer.setSeriesStroke(
        0, new BasicStroke(1.5f, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
    layer.renderer.setSeriesVisibleInLegend(0, !series.label().isEmpty());
    return layer;
  }

  private static Layer points(Series series) {
    double[] x = series.x().toDoubles();
    double[] y = series.y().toDoubles();
    int leftOut = 0;
    for (int i = 0; i < y.length; i++) {
      if (!Double.isFinite(x[i]) || !Double.isFinite(y[i])) {
        x[i] = Double.NaN;
        y[i] = Double.NaN;
        leftOut++;
      }
    }
    boolean isLine = series.kind() == Kind.LINE;
    XYItemRenderer renderer =
        new XYLineAndShapeRenderer(isLine, !isLine) {
          /** A point without a neighbour has no line to show it. */
          @Override
          public boolean getItemShapeVisible(int series, int i) {
            return !isLine || (isGap(i - 1) && isGap(i + 1));
          }

          private boolean isGap(int i) {
            return i < 0 || i >= y.length || Double.isNaN(y[i]);
          }
        };
    return new Layer(dataset(series, x, y), renderer, leftOut(leftOut));
  }

  /** The library gets two corners, by which it sizes the axes. */
  private static Layer reduced(Series series, Color color) {
    Bounds box = Coverage.bounds(series);
    int corners = box.points() == 0 ? 0 : 2;
    double[] x = Arrays.copyOf(new double[] {box.left(), box.right()}, corners);
    double[] y = Arrays.copyOf(new double[] {box.bottom(), box.top()}, corners);
    XYItemRenderer renderer =
        new XYLineAndShapeRenderer(series.kind() == Kind.LINE, series.kind() != Kind.LINE) {
          @Override
          public void drawItem(
              Graphics2D graphics,
              XYItemRendererState state,
              Rectangle2D area,
              PlotRenderingInfo info,
              XYPlot plot,
              ValueAxis across,
              ValueAxis up,
              XYDataset data,
              int unused,
              int corner,
              CrosshairState crosshair,
              int pass) {
            if (corner == 0 && pass == 0) {
              paintCoverage(series, color, (Graphics2D) graphics.create(), area, across, up);
            }
          }
        };
    return new Layer(dataset(series, x, y), renderer, leftOut(series.y().size() - box.points()));
  }

  /** A cell is darker the more points it has, by their logarithm. */
  private static void paintCoverage(
      Series series, Color color, Graphics2D graphics, Rectangle2D area, ValueAxis x, ValueAxis y) {
    boolean isLine = series.kind() == Kind.LINE;
    double cell = isLine ? 1.0 / Plots.SCALE : 2;
    double mark = isLine ? 1.5 : 2;
    int columns = (int) Math.ceil(area.getWidth() / cell);
    int rows = (int) Math.ceil(area.getHeight() / cell);
    if (columns < 1 || rows < 1) {
      return;
    }
    Side across = side(x, columns, area.getWidth() / cell);
    Side up = side(y, rows, area.getHeight() / cell);
    long[] counts =
        isLine ? Coverage.ofLine(series, across, up) : Coverage.ofPoints(series, across, up);
    double most = Math.log((double) Math.max(2, Arrays.stream(counts).max().orElse(0)));
    graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_OFF);
    for (int at = 0; at < counts.length; at++) {
      if (counts[at] > 0) {
        int column = at / rows;
        graphics.setPaint(
            isLine ? color : faded(color, 0.35 + 0.65 * Math.log((double) counts[at]) / most));
        double left = area.getMinX() + (column + 0.5) * cell - mark / 2;
        double top = area.getMaxY() - (at % rows + 0.5) * cell - mark / 2;
        graphics.fill(new Rectangle2D.Double(left, top, mark, mark));
      }
    }
    graphics.dispose();
  }

  /** Whole cells, of which {@code fitting} make up the axis. */
  private static Side side(ValueAxis axis, int cells, double fitting) {
    double low = axis.getLowerBound();
    return new Side(low, low + axis.getRange().getLength() / fitting * cells, cells);
  }

  /** Bins that would be thinner than a pixel are joined. */
  private static Layer bars(Series series) {
    double[] edges = series.x().toDoubles();
    double[] heights = series.y().toDoubles();
    int joined = (heights.length - 1) / MOST_BARS + 1;
    XYIntervalSeries bars = new XYIntervalSeries(series.label());
    for (int first = 0; first < heights.length; first += joined) {
      int end = Math.min(heights.length, first + joined);
      double height = Arrays.stream(heights, first, end).sum();
      if (Double.isFinite(height)) {
        bars.add(edges[first], edges[first], edges[end], height, height, height);
      }
    }
    XYIntervalSeriesCollection data = new XYIntervalSeriesCollection();
    data.addSeries(bars);
    XYBarRenderer renderer = new XYBarRenderer(heights.length > MOST_BARS / 6 ? 0 : 0.06);
    renderer.setBarPainter(new StandardXYBarPainter());
    renderer.setShadowVisible(false);
    return new Layer(data, renderer, joined > 1 ? "a bar is the sum of " + joined + " bins" : "");
  }

  private static XYDataset dataset(Series series, double[] x, double[] y) {
    DefaultXYDataset data = new DefaultXYDataset();
    data.addSeries(series.label(), new double[][] {x, y});
    return data;
  }

  private static String leftOut(long points) {
    return points == 0 ? "" : "points left out for NaN or infinity: " + points;
  }

  /** A few steps of opacity are enough for the eye, and keep the PNG small. */
  private static Color faded(Color color, double opacity) {
    return new Color(
        color.getRed(), color.getGreen(), color.getBlue(), (int) Math.round(opacity * 17) * 15);
  }
}
