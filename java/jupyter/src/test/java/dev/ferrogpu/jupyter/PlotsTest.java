package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.jupyter.Series.Kind;
import dev.ferrogpu.testkit.Tags;
import java.awt.Color;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/**
 * The bundle has neither the library nor fonts, and the JDK's own font code fails the JNI check.
 */
@Tag(Tags.UNCHECKED_JNI)
@Tag(Tags.CHECKOUT)
class PlotsTest {
  private static String html(Series series) {
    return new Renderer().render(series).get("text/html");
  }

  /** The box around the pixels of the first series, which is blue. All else is grey. */
  private static Rectangle ink(String html) throws IOException {
    BufferedImage picture = Pictures.in(html).get(0);
    Rectangle box = new Rectangle(-1, -1);
    int[] pixels = Pictures.pixels(picture);
    for (int at = 0; at < pixels.length; at++) {
      Color color = new Color(pixels[at]);
      if (color.getBlue() - color.getRed() > 40) {
        box.add(at % picture.getWidth(), at / picture.getWidth());
      }
    }
    return box;
  }

  /** Level but for one peak, with a NaN and an infinity. */
  private static Series peak(Gpu gpu, Kind kind, int count) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray y = arrays.zeros(DType.FLOAT32, count);
    y.get(count / 3).assign(1);
    y.get(count / 2).assign(Double.NaN);
    y.get(count / 2 + 1).assign(Double.POSITIVE_INFINITY);
    return new Series(kind, arrays.linspace(DType.FLOAT32, 0, 1, count), y, "");
  }

  @GpuTest
  void onePeakAmongMillionsShowsAsAmongAFew(Gpu gpu) throws IOException {
    for (Kind kind : List.of(Kind.LINE, Kind.SCATTER)) {
      String many = html(peak(gpu, kind, 3_000_000));
      assertTrue(many.length() < 100_000 && many.contains("NaN or infinity: 2<"), kind.name());
      Rectangle ofFew = ink(html(peak(gpu, kind, 30)));
      Rectangle ofMany = ink(many);
      assertTrue(ofFew.height > 500 && ofFew.width > 1000, ofFew.toString());
      assertEquals(ofFew.getMinX(), ofMany.getMinX(), 5);
      assertEquals(ofFew.getMaxX(), ofMany.getMaxX(), 5);
      assertEquals(ofFew.getMinY(), ofMany.getMinY(), 5);
      assertEquals(ofFew.getMaxY(), ofMany.getMaxY(), 5);
    }
  }

  @GpuTest(fp64 = true)
  void anyFiniteValuesShowAndOthersLeaveTheAxesEmpty(Gpu gpu) throws IOException {
    GpuArrays arrays = GpuArrays.of(gpu);
    for (double[] y :
        new double[][] {{0}, {7, 7}, {1, Math.nextUp(1.0)}, {-1e300, 1e300}, {0, 1e-320}}) {
      assertFalse(ink(html(Series.of(Kind.LINE, arrays.array(y), ""))).isEmpty(), "" + y[0]);
    }
    for (int count : new int[] {0, 2, Layer.MOST_POINTS + 1}) {
      GpuArray none = arrays.full(DType.FLOAT32, Double.NaN, count);
      assertTrue(ink(html(Series.of(Kind.LINE, none, ""))).isEmpty());
    }
    Series huge = Series.of(Kind.LINE, arrays.array(new double[] {Double.MAX_VALUE}), "");
    assertThrows(IllegalArgumentException.class, () -> html(huge));
  }

  @GpuTest
  void thinBinsAreJoinedAndTheCaptionSaysSo(Gpu gpu) throws IOException {
    GpuArray values = GpuArrays.of(gpu).arange(DType.FLOAT32, 60_000);
    String html = new Renderer().render(values.histogram(60_000)).get("text/html");
    assertTrue(html.contains("the sum of 100 bins") && ink(html).height > 500);
  }

  @GpuTest
  void titlesAndLabelsStayText(Gpu gpu) {
    String markup = "\"><script>%s{0}";
    Series series = Series.of(Kind.LINE, GpuArrays.of(gpu).array(new float[] {Float.NaN}), markup);
    String html = Renderer.plot(List.of(series, series), markup, markup, markup).get("text/html");
    assertFalse(html.contains("<script"));
    assertTrue(
        html.contains("alt=\"" + Html.escape(markup)) && html.contains("n>" + Html.escape(markup)));
  }

  @GpuTest
  void whatIsNoCoordinateIsRefused(Gpu gpu) {
    GpuArray x = GpuArrays.of(gpu).zeros(DType.FLOAT32, 4);
    Map.of(
            "float32[2, 2]",
            x.reshape(2, 2),
            "complex64[4]",
            x.astype(DType.COMPLEX64),
            "4 and 1",
            x.get(Index.until(1)))
        .forEach(
            (named, y) -> {
              String message =
                  assertThrows(
                          IllegalArgumentException.class, () -> new Series(Kind.LINE, x, y, ""))
                      .getMessage();
              assertTrue(message.contains(named), message);
            });
  }
}
