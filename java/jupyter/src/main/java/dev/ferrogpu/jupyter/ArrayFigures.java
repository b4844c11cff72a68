package dev.ferrogpu.jupyter;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.Histogram;
import dev.ferrogpu.array.Index;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Arrays as pictures, and histograms as bars. */
final class ArrayFigures {
  private static final int WIDTH = 480;
  private static final int HEIGHT = 160;

  /** The room for a line of labels, above the bars and below them. */
  private static final int LABELS = 18;

  private ArrayFigures() {}

  /** Downloads only the elements that are shown. A complex number shows as its magnitude. */
  static String picture(GpuArray array, String caption) {
    long[] shape = array.shape();
    long channels = shape.length == 2 ? 1 : shape.length == 3 ? shape[2] : 0;
    if (channels < 1 || channels > 4 || array.size() == 0) {
      throw new IllegalArgumentException(
          "a picture is [height, width] or [height, width, 1 to 4 channels], not " + array);
    }
    int step = Math.toIntExact((Math.max(shape[0], shape[1]) - 1) / Slice.LONGEST_SIDE + 1);
    GpuArray thinned = array.get(Index.ALL.step(step), Index.ALL.step(step));
    float[] values = (array.dtype().isComplex() ? thinned.abs() : thinned).toFloats();
    long[] size = thinned.shape();
    Slice slice = new Slice((int) size[1], (int) size[0], (int) channels, step, values);
    ChannelType type = array.dtype() == DType.UINT8 ? ChannelType.UINT8 : ChannelType.FLOAT32;
    return Figures.of(List.of(slice), 1, type, caption);
  }

  /** Bins that would be thinner than a pixel are joined. */
  static String bars(Histogram histogram) {
    long[] bins = histogram.counts().toLongs();
    double[] edges = histogram.edges().toDoubles();
    int joined = (bins.length - 1) / WIDTH + 1;
    long[] counts = new long[(bins.length - 1) / joined + 1];
    for (int bin = 0; bin < bins.length; bin++) {
      counts[bin / joined] += bins[bin];
    }
    long most = Arrays.stream(counts).max().orElse(0);
    StringBuilder svg = new StringBuilder();
    svg.append(
        format(
            "<svg role=\"img\" width=\"%d\" height=\"%d\" font-size=\"12\" fill=\"currentColor\">",
            WIDTH, HEIGHT + 2 * LABELS));
    double width = (double) WIDTH / counts.length;
    for (int bar = 0; bar < counts.length; bar++) {
      double height = (double) HEIGHT * counts[bar] / Math.max(most, 1);
      double end = edges[Math.min(bins.length, (bar + 1) * joined)];
      svg.append(
          format(
              "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"#4c8bd0\">",
              bar * width, LABELS + HEIGHT - height, width > 4 ? width - 1 : width, height));
      svg.append(
          format("<title>%.4g to %.4g: %,d</title></rect>", edges[bar * joined], end, counts[bar]));
    }
    svg.append(
        format(
            "<text y=\"12\">%,d in all; the tallest bar is %,d</text>",
            Arrays.stream(counts).sum(), most));
    String[] anchors = {"start", "middle", "end"};
    for (int half = 0; half <= 2; half++) {
      double value = edges[0] + (edges[bins.length] - edges[0]) * half / 2;
      svg.append(
          format(
              "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%.4g</text>",
              WIDTH * half / 2, HEIGHT + 2 * LABELS - 4, anchors[half], value));
    }
    return svg + "</svg>";
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
