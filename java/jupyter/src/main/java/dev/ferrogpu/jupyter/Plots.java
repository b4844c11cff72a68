package dev.ferrogpu.jupyter;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.FieldPosition;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.DatasetRenderingOrder;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.data.Range;
import org.jspecify.annotations.Nullable;

/** Series as a picture with axes and a legend, which JFreeChart lays out. */
final class Plots {
  /** The picture has so many pixels to each of the page's, so that it is sharp on any screen. */
  static final int SCALE = 2;

  private static final int WIDTH = 640;
  private static final int HEIGHT = 360;
  private static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 12);
  private static final Color GRID = new Color(0xe4e4e4);

  /** Okabe and Ito's, which colour-blind readers can tell apart. */
  private static final int[] COLORS = {
    0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0
  };

  private Plots() {}

  static String of(List<Series> all, String title, String xLabel, String yLabel) {
    NumberAxis across = new NumberAxis(xLabel);
    NumberAxis up = new NumberAxis(yLabel);
    // Until they are sized below, the axes would follow each series, and may not survive its range.
    List.of(across, up).forEach(axis -> axis.setAutoRange(false));
    XYPlot plot = new XYPlot(null, across, up, null);
    List<String> notes = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      Layer layer = Layer.of(all.get(i), new Color(COLORS[i % COLORS.length]));
      plot.setDataset(i, layer.data());
      plot.setRenderer(i, layer.renderer());
      if (!layer.note().isEmpty()) {
        String label = all.get(i).label();
        notes.add(label.isEmpty() ? layer.note() : label + ": " + layer.note());
      }
    }
    fit(across, plot.getDataRange(across), false);
    fit(up, plot.getDataRange(up), true);
    plot.setDatasetRenderingOrder(DatasetRenderingOrder.FORWARD);
    plot.setDomainGridlinePaint(GRID);
    plot.setRangeGridlinePaint(GRID);
    plot.setDomainGridlineStroke(new BasicStroke());
    plot.setRangeGridlineStroke(new BasicStroke());

    JFreeChart chart =
        new JFreeChart(title.isEmpty() ? null : title, FONT.deriveFont(15f), plot, true);
    chart.getLegend().setItemFont(FONT);
    chart.getLegend().setItemLabelPadding(new RectangleInsets(2, 4, 2, 12));
    chart.setBackgroundPaint(Color.WHITE);
    chart.setPadding(new RectangleInsets(6, 0, 0, 24));
    return "<figure style=\"margin:0;font-size:85%%\"><img alt=\"%s\" width=\"%d\" src=\"data:image/png;base64,%s\">%s</figure>"
        .formatted(
            Html.escape(title.isEmpty() ? "a plot" : title),
            WIDTH,
            Figures.png(draw(chart)),
            Html.element("figcaption", String.join("; ", notes)));
  }

  private static BufferedImage draw(JFreeChart chart) {
    BufferedImage picture =
        new BufferedImage(SCALE * WIDTH, SCALE * HEIGHT, BufferedImage.TYPE_INT_RGB);
    Graphics2D graphics = picture.createGraphics();
    graphics.scale(SCALE, SCALE);
    chart.draw(graphics, new Rectangle(WIDTH, HEIGHT));
    graphics.dispose();
    return picture;
  }

  /** Gives an axis a margin around the data, and enough length for its ticks to differ. */
  private static void fit(NumberAxis axis, @Nullable Range data, boolean isUpright) {
    Range range = data == null ? new Range(0, 1) : data;
    double size = Math.max(Math.abs(range.getLowerBound()), Math.abs(range.getUpperBound()));
    if (size > 1e300) {
      throw new IllegalArgumentException("a plot's values must lie within 1e300 of 0, not " + size);
    }
    double margin =
        range.getLength() > 0
            ? Math.max(0.04 * range.getLength(), Math.max(1e-12 * size, 1e-300))
            : size < 1e-300 ? 1 : 0.05 * size;
    axis.setRange(range.getLowerBound() - margin, range.getUpperBound() + margin);
    axis.setNumberFormatOverride(tickFormat(size + margin, axis.getRange().getLength()));
    axis.setLabelFont(FONT);
    axis.setTickLabelFont(FONT.deriveFont(11f));
    // The library puts as many ticks as their labels leave room for.
    axis.setTickLabelInsets(
        isUpright ? new RectangleInsets(10, 4, 10, 4) : new RectangleInsets(2, 16, 2, 16));
  }

  /** The library's own format gives large ticks two digits, which may all be the same. */
  private static NumberFormat tickFormat(double size, double length) {
    int decimals = 3 - (int) Math.floor(Math.log10(length));
    String pattern = "0." + "#".repeat(18) + (size < 1e-3 || size >= 1e7 ? "E0" : "");
    return new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(Locale.ROOT)) {
      @Override
      public StringBuffer format(double tick, StringBuffer text, FieldPosition position) {
        // A tick is a sum of steps, and has their rounding errors.
        BigDecimal round = BigDecimal.valueOf(tick).setScale(decimals, RoundingMode.HALF_EVEN);
        return round.signum() == 0 ? text.append('0') : super.format(round, text, position);
      }
    };
  }
}
