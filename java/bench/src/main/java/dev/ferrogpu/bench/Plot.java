package dev.ferrogpu.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws rate against size as SVG: uploads on the left, downloads on the right. */
final class Plot {
  private static final Map<Column, String> COLOURS =
      Map.of(
          Column.SAFE, "#0b6bcb",
          Column.SAFE_BEFORE, "#9cc3ea",
          Column.DROP_IN, "#12a594",
          Column.DROP_IN_BEFORE, "#9fdbd4",
          Column.JCUDA, "#d9480f",
          Column.JAVACPP, "#9c36b5",
          Column.C, "#666666");
  private static final int PANEL = 380;
  private static final int TOP = 50;
  private static final int BOTTOM = 310;

  private final StringBuilder svg = new StringBuilder();
  private final Results results;
  private final double highest;

  private Plot(Results results) {
    this.results = results;
    double best = 1;
    for (long bytes : Row.SWEEP_SIZES) {
      for (Column column : Column.values()) {
        best = Math.max(best, Math.max(rate("up", bytes, column), rate("down", bytes, column)));
      }
    }
    highest = Math.ceil(best / 10) * 10;
  }

  static String of(Results results) {
    Plot plot = new Plot(results);
    plot.add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 900 370' font-family='sans-serif'"
            + " font-size='12' text-anchor='middle'>");
    plot.add("<rect width='900' height='370' fill='white'/>");
    plot.panel("up", "float[] to the device, GB/s", 45);
    plot.panel("down", "Device to float[], GB/s", 495);
    int x = 250;
    for (Column column : Column.values()) {
      if (Row.SWEEP_SIZES.stream().anyMatch(bytes -> plot.rate("up", bytes, column) > 0)) {
        String title = column == Column.C ? "C, from pinned memory" : column.title;
        plot.add(
            "<text x='%d' y='355' fill='%s' text-anchor='start' font-weight='bold'>%s</text>"
                .formatted(x, COLOURS.get(column), title));
        x += 90;
      }
    }
    plot.add("</svg>");
    return plot.svg.toString();
  }

  private void panel(String way, String title, int left) {
    add("<text x='%d' y='28' font-size='14'>%s</text>".formatted(left + PANEL / 2, title));
    for (int step = 0; step <= 6; step++) {
      double rate = step * Math.ceil(highest / 6);
      if (rate <= highest) {
        add("<path d='M%d %s h%d' stroke='#ddd'/>".formatted(left, y(rate), PANEL));
        add("<text x='%d' y='%s' dy='4'>%s</text>".formatted(left - 16, y(rate), Unit.plain(rate)));
      }
    }
    for (long bytes = 4; bytes <= 1L << 32; bytes <<= 5) {
      add("<text x='%s' y='328'>%s</text>".formatted(x(left, bytes), Unit.size(bytes)));
    }
    for (Column column : Column.values()) {
      List<String> points =
          Row.SWEEP_SIZES.stream()
              .filter(bytes -> rate(way, bytes, column) > 0)
              .map(bytes -> x(left, bytes) + "," + y(rate(way, bytes, column)))
              .toList();
      if (!points.isEmpty()) {
        add(
            "<polyline fill='none' stroke='%s' stroke-width='2' points='%s'/>"
                .formatted(COLOURS.get(column), String.join(" ", points)));
      }
    }
  }

  /** In GB/s, or 0 if it wasn't measured. */
  private double rate(String way, long bytes, Column column) {
    return bytes / results.median(way + "." + bytes, column).orElse(Double.POSITIVE_INFINITY);
  }

  private static String x(int left, long bytes) {
    return coordinate(left + (Math.log((double) bytes) / Math.log(2) - 2) / 30 * PANEL);
  }

  private String y(double rate) {
    return coordinate(BOTTOM - rate / highest * (BOTTOM - TOP));
  }

  private static String coordinate(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }

  private void add(String element) {
    svg.append(element).append('\n');
  }
}
