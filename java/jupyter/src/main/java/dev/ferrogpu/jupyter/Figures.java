package dev.ferrogpu.jupyter;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Raster;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Rasters as pictures: one channel is grey, two are red and green, and four are RGBA. */
final class Figures {
  private static final int MOST_SLICES = 6;

  /** A smaller picture is enlarged to about this, with each texel a square. */
  private static final int ENLARGED_SIDE = 192;

  /** A row or column is stretched to this, or it could not be seen. */
  private static final int THINNEST = 16;

  private static final int NOT_A_NUMBER = 0xffff00ff;

  /** The values that are shown as black and as white. */
  private record Range(double black, double white) {
    static final Range UNIT = new Range(0, 1);
    static final Range BYTES = new Range(0, 255);

    /** From 0 to 1 if the colors keep to that but for rounding; otherwise from least to most. */
    static Range of(List<Slice> slices, ChannelType type) {
      if (type == ChannelType.UINT8 && slices.get(0).channels() >= 3) {
        return BYTES;
      }
      double least = Double.POSITIVE_INFINITY;
      double most = Double.NEGATIVE_INFINITY;
      for (Slice slice : slices) {
        for (float value : slice.values()) {
          least = Float.isFinite(value) ? Math.min(least, value) : least;
          most = Float.isFinite(value) ? Math.max(most, value) : most;
        }
      }
      if (least > -0.001 && most < 1.001) {
        return UNIT;
      }
      return least < most
          ? new Range(least, most)
          : new Range(Math.min(0, least), Math.max(0, most));
    }

    int shade(float value) {
      return (int) Math.round(255 * Math.max(0, Math.min(1, (value - black) / (white - black))));
    }
  }

  private Figures() {}

  static String of(Raster raster, String caption) {
    List<Slice> slices =
        IntStream.range(0, Math.min(MOST_SLICES, raster.depth()))
            .mapToObj(z -> Slice.of(raster, z))
            .toList();
    return of(slices, raster.depth(), raster.format().type(), caption);
  }

  /** The slices are the first of {@code depth}. */
  static String of(List<Slice> slices, int depth, ChannelType type, String caption) {
    Range range = Range.of(slices, type);
    List<String> notes = new ArrayList<>(List.of(caption));
    if (slices.size() < depth) {
      notes.add("the first " + slices.size() + " slices");
    }
    if (slices.get(0).step() > 1) {
      notes.add("one texel in " + slices.get(0).step() + " each way");
    }
    if (!range.equals(Range.UNIT)) {
      notes.add(
          String.format(Locale.ROOT, "black is %.4g, white is %.4g", range.black, range.white));
    }
    StringBuilder html =
        new StringBuilder(
            "<figure style=\"display:inline-block;margin:0 12px 8px 0;font-size:85%\">");
    for (Slice slice : slices) {
      html.append(
          "<img alt=\"%s\" src=\"data:image/png;base64,%s\" style=\"outline:1px solid #8884\"> "
              .formatted(Html.escape(caption), png(draw(slice, range))));
    }
    return html + Html.element("figcaption", String.join("; ", notes)) + "</figure>";
  }

  private static BufferedImage draw(Slice slice, Range range) {
    int zoom = Math.max(1, ENLARGED_SIDE / Math.max(slice.width(), slice.height()));
    int width = Math.max(THINNEST, slice.width() * zoom);
    int height = Math.max(THINNEST, slice.height() * zoom);
    BufferedImage picture = new BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB);
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        int texel = y * slice.height() / height * slice.width() + x * slice.width() / width;
        picture.setRGB(x, y, color(slice, texel * slice.channels(), range));
      }
    }
    return picture;
  }

  private static int color(Slice slice, int at, Range range) {
    float[] values = slice.values();
    int channels = slice.channels();
    for (int channel = 0; channel < channels; channel++) {
      if (Float.isNaN(values[at + channel])) {
        return NOT_A_NUMBER;
      }
    }
    int red = range.shade(values[at]);
    int green = channels == 1 ? red : range.shade(values[at + 1]);
    int blue = channels == 1 ? red : channels == 2 ? 0 : range.shade(values[at + 2]);
    // Where the range had to be stretched, the fourth channel is data rather than opacity.
    boolean hasAlpha =
        channels == 4 && (range.equals(Range.UNIT) || range.equals(new Range(0, 255)));
    return (hasAlpha ? range.shade(values[at + 3]) : 255) << 24 | red << 16 | green << 8 | blue;
  }

  static String png(BufferedImage picture) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
      ImageIO.write(picture, "png", out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }
}
