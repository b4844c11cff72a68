package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.ChannelType;
import dev.ferrogpu.CompileException;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Raster;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.TopK;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.PitchedMemory;
import dev.ferrogpu.junit.GpuTest;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

class RendererTest {
  private static final String MARKUP = "<img src=x onerror='a(\"b\")'>&amp;";

  private static String html(Object value) {
    assertTrue(new Renderer().accepts(value));
    return new Renderer().render(value).get("text/html");
  }

  private static String text(Object value) {
    return new Renderer().render(value).get("text/plain");
  }

  /** The color at the middle of each texel of the first row. */
  private static List<String> firstRow(Raster raster) throws IOException {
    BufferedImage picture = Pictures.in(html(raster)).get(0);
    return IntStream.range(0, raster.width())
        .mapToObj(
            x ->
                "%08x"
                    .formatted(
                        picture.getRGB((2 * x + 1) * picture.getWidth() / raster.width() / 2, 0)))
        .toList();
  }

  private static Image floats(Gpu gpu, float... row) {
    Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, row.length, 1));
    image.upload(row);
    return image;
  }

  @GpuTest
  void aDeviceIsATable(Gpu gpu) {
    for (Object device : List.of(gpu, gpu.device(), Gpu.devices())) {
      assertTrue(
          html(device).contains(">" + Html.escape(gpu.device().name()) + "</td>"), html(device));
    }
    assertFalse(new Renderer().accepts(List.of()) || new Renderer().accepts(List.of("cuda:0")));
  }

  @GpuTest
  void memoryShowsItsEnds(Gpu device) {
    try (Gpu gpu = device.scope()) {
      assertEquals(
          "IntMemory[99] [0, 1, 2, 3, 4, 5, 6, 7, …, 95, 96, 97, 98]",
          text(gpu.upload(IntStream.range(0, 99).toArray())));
      assertEquals("CharMemory[2] [60, 0]", text(gpu.upload(new char[] {'<', 0})));
      assertEquals("DoubleMemory[0] []", text(gpu.doubles(0)));
      FloatMemory closed = gpu.floats(1);
      closed.close();
      assertEquals("a closed FloatMemory", text(closed));
    }
  }

  @GpuTest
  void aResultShowsEachOfItsArrays(Gpu gpu) {
    GpuArray part = GpuArrays.of(gpu).array(new long[] {1, 2});
    TopK result = new TopK(part, part);
    assertTrue(new Renderer().accepts(result));
    assertEquals("values:\n%1$s\nindices:\n%1$s".formatted(part.preview()), text(result));
  }

  @GpuTest(images = true)
  void valuesBeyondZeroToOneAreStretchedAndTheCaptionSaysSo(Gpu device) throws IOException {
    try (Gpu gpu = device.scope()) {
      assertEquals(List.of("ff333333", "ff999999"), firstRow(floats(gpu, 0.2f, 0.6f)));
      Image wide = floats(gpu, -10, 10, 90, Float.NaN, Float.POSITIVE_INFINITY);
      assertEquals(
          List.of("ff000000", "ff333333", "ffffffff", "ffff00ff", "ffffffff"), firstRow(wide));
      assertTrue(html(wide).contains("black is -10.00, white is 90.00"), html(wide));
      assertEquals(List.of("ffffffff"), firstRow(floats(gpu, 7)));
    }
  }

  @GpuTest(images = true)
  void channelsAreColors(Gpu device) throws IOException {
    try (Gpu gpu = device.scope()) {
      for (ChannelType type : List.of(ChannelType.UNORM8, ChannelType.UINT8)) {
        Image bytes = gpu.image(ImageShape.of(new TexelFormat(type, 4), 1));
        bytes.upload(new int[] {0x80302010});
        assertEquals(List.of("80102030"), firstRow(bytes));
      }
      Image halves = gpu.image(ImageShape.of(new TexelFormat(ChannelType.FLOAT16, 4), 2, 1));
      halves.upload(new short[] {0x3400, 0, 0x3a00, 0x3c00, 0x7e00, 0, 0, 0});
      assertEquals(List.of("ff4000bf", "ffff00ff"), firstRow(halves));
    }
  }

  @GpuTest(images = true)
  void aLargeImageIsThinnedAndAVolumeShowsItsFirstSlices(Gpu device) throws IOException {
    try (Gpu gpu = device.scope()) {
      String large = html(gpu.image(ImageShape.of(TexelFormat.FLOAT, 4000, 100)));
      assertEquals(1000, Pictures.in(large).get(0).getWidth());
      assertTrue(large.contains("one texel in 4 each way"));
      assertEquals(
          6, Pictures.in(html(gpu.image(ImageShape.of(TexelFormat.FLOAT, 2, 2, 9)))).size());
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void pitchedMemoryIsAPicture(Gpu gpu) throws IOException {
    try (PitchedMemory memory = Cuda.of(gpu).pitched(TexelFormat.FLOAT, 1, 2)) {
      memory.upload(new float[] {0, 1});
      BufferedImage picture = Pictures.in(html(memory)).get(0);
      assertEquals(
          List.of(0xff000000, 0xffffffff), List.of(picture.getRGB(0, 0), picture.getRGB(0, 191)));
    }
  }

  @GpuTest
  void eachCompilersErrorStandsBelowItsLine(Gpu gpu) {
    String text =
        "KERNEL void k(GLOBAL int *x) {\r\n"
            + "\r\n".repeat(8)
            + "  *x = missing; // "
            + MARKUP
            + "\r\n}";
    String html =
        html(assertThrows(CompileException.class, () -> gpu.compile(Source.portable(text))));
    assertTrue(
        html.matches(
            "(?s).*<pre><span>   8 .*<b>  10    \\*x = missing;\\V*\\R\\V*\\^ error\\V*missing.*"),
        html);
    assertFalse(html.contains("<img"), html);
  }

  @GpuTest(images = true)
  void textFromUsersAndDriversStaysText(Gpu gpu) {
    String escaped = "&#60;img src=x onerror=&#39;a(&#34;b&#34;)&#39;&#62;&#38;amp;";
    assertTrue(html(new CompileException(MARKUP, "")).contains("<pre>" + escaped + "</pre>"));
    assertTrue(
        Html.table(List.of(List.of(MARKUP + "\033"))).contains(">" + escaped + "\uFFFD</th>"));
    try (Image image = floats(gpu, 0)) {
      String gallery = Renderer.gallery(Map.of(MARKUP, image)).get("text/html");
      assertTrue(
          gallery.contains("alt=\"" + escaped + "\"")
              && gallery.contains(">" + escaped + "</figcaption>"));
    }
  }
}
