package dev.ferrogpu;

import static dev.ferrogpu.Tiffs.CMYK;
import static dev.ferrogpu.Tiffs.FLOAT;
import static dev.ferrogpu.Tiffs.GREY;
import static dev.ferrogpu.Tiffs.RGB;
import static dev.ferrogpu.Tiffs.SIGNED;
import static dev.ferrogpu.Tiffs.UNSIGNED;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.array.ArrayImages;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;
import dev.ferrogpu.junit.GpuTest;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.WritableRaster;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.imageio.ImageIO;

/** Every sample that ImageIO reads arrives as it is. */
class DeepPicturesTest {
  private record Kind(int colors, int bands, int bits, int format, DType dtype) {
    BufferedImage read(int width, int height) throws IOException {
      return Tiffs.read(colors, bands, bits, format, width, height);
    }

    boolean isGreyWithAlpha() {
      return bands == 2 && dtype != DType.FLOAT64;
    }

    int channels() {
      return bands == 3 || isGreyWithAlpha() ? 4 : bands;
    }
  }

  private static List<Kind> kinds() {
    List<Kind> kinds = new ArrayList<>();
    for (int bands = 1; bands <= 5; bands++) {
      int colors = bands < 3 ? GREY : RGB;
      kinds.add(new Kind(colors, bands, 8, UNSIGNED, DType.UINT8));
      kinds.add(new Kind(colors, bands, 16, UNSIGNED, DType.UINT16));
      kinds.add(new Kind(colors, bands, 16, SIGNED, DType.INT16));
      kinds.add(new Kind(colors, bands, 32, UNSIGNED, DType.INT32));
      kinds.add(new Kind(colors, bands, 32, SIGNED, DType.INT32));
      kinds.add(new Kind(colors, bands, 32, FLOAT, DType.FLOAT32));
      kinds.add(new Kind(colors, bands, 64, FLOAT, DType.FLOAT64));
      // ImageIO can't read these with alpha.
      for (int bits = 10; bits <= 14 && bands % 2 == 1; bits += 2) {
        kinds.add(new Kind(colors, bands, bits, UNSIGNED, DType.UINT16));
      }
    }
    kinds.add(new Kind(GREY, 1, 6, UNSIGNED, DType.UINT8));
    kinds.add(new Kind(CMYK, 4, 8, UNSIGNED, DType.UINT8));
    return kinds;
  }

  /**
   * Compares the elements of a picture on the device, in the native byte order, with its raster.
   */
  private static void assertSamples(
      Kind kind, BufferedImage picture, ByteBuffer elements, double opaque) {
    for (int y = 0; y < picture.getHeight(); y++) {
      for (int x = 0; x < picture.getWidth(); x++) {
        double[] samples = picture.getRaster().getPixel(x, y, (double[]) null);
        if (kind.isGreyWithAlpha()) {
          samples = new double[] {samples[0], samples[0], samples[0], samples[1]};
        } else if (kind.bands == 3) {
          samples = new double[] {samples[0], samples[1], samples[2], opaque};
        }
        for (double sample : samples) {
          assertEquals(sample, next(elements, kind.dtype), kind::toString);
        }
      }
    }
    assertFalse(elements.hasRemaining());
  }

  private static double opaque(DType dtype) {
    return switch (dtype) {
      case UINT8 -> 255;
      case UINT16 -> 65535;
      case INT16 -> Short.MAX_VALUE;
      case INT32 -> Integer.MAX_VALUE;
      default -> 1;
    };
  }

  private static double next(ByteBuffer elements, DType dtype) {
    return switch (dtype) {
      case UINT8 -> Byte.toUnsignedInt(elements.get());
      case UINT16 -> elements.getChar();
      case INT16 -> elements.getShort();
      case INT32 -> elements.getInt();
      case FLOAT32 -> elements.getFloat();
      default -> elements.getDouble();
    };
  }

  private static ByteBuffer roomFor(Kind kind, BufferedImage picture) {
    int elements = picture.getWidth() * picture.getHeight() * kind.channels();
    return ByteBuffer.allocate(elements * kind.dtype.bytes()).order(ByteOrder.nativeOrder());
  }

  private static void assertArrayHolds(GpuArrays arrays, Kind kind, BufferedImage picture) {
    GpuArray array = ArrayImages.upload(arrays, picture);
    long[] shape = {picture.getHeight(), picture.getWidth(), kind.channels()};
    assertArrayEquals(Arrays.copyOf(shape, kind.bands == 1 ? 2 : 3), array.shape());
    assertEquals(kind.dtype, array.dtype(), kind::toString);
    ByteBuffer elements = roomFor(kind, picture);
    array.copyTo(elements);
    assertSamples(kind, picture, elements.rewind(), opaque(kind.dtype));
  }

  @GpuTest
  void anArrayHoldsEverySample(Gpu gpu) throws IOException {
    for (Kind kind : kinds()) {
      BufferedImage whole = kind.read(13, 7);
      assertArrayHolds(GpuArrays.of(gpu), kind, whole);
      assertArrayHolds(GpuArrays.of(gpu), kind, whole.getSubimage(3, 2, 9, 4));
    }
  }

  @GpuTest
  void largePicturesAreReadInParts(Gpu gpu) throws IOException {
    for (Kind kind :
        List.of(
            new Kind(GREY, 1, 32, SIGNED, DType.INT32),
            new Kind(RGB, 3, 16, SIGNED, DType.INT16))) {
      assertArrayHolds(GpuArrays.of(gpu), kind, kind.read(1001, 777));
    }
  }

  @GpuTest(images = true, leakCheck = false)
  void anImageHoldsEverySampleOrIsRefused(Gpu gpu) throws IOException {
    for (Kind kind : kinds()) {
      BufferedImage picture = kind.read(13, 7);
      boolean isColor = kind.colors != CMYK && kind.channels() != 2 && kind.channels() != 5;
      if (!isColor || kind.dtype == DType.FLOAT64) {
        String message =
            assertThrows(IllegalArgumentException.class, () -> BufferedImages.upload(gpu, picture))
                .getMessage();
        assertTrue(message.contains(isColor ? "float64" : "neither grey nor RGB"), message);
        continue;
      }
      Image image = BufferedImages.upload(gpu, picture);
      ByteBuffer texels = roomFor(kind, picture);
      image.download(texels);
      double opaque = kind.dtype == DType.INT32 ? -1 : opaque(kind.dtype);
      assertSamples(kind, picture, texels.rewind(), opaque);
      if (kind.dtype != DType.FLOAT32) {
        Kind returned = new Kind(kind.colors, kind.channels(), kind.bits, kind.format, kind.dtype);
        assertSamples(returned, BufferedImages.download(image), texels.rewind(), opaque);
      }
    }
  }

  @GpuTest(images = true, leakCheck = false)
  void aNamedFormatScalesToItsOwnWhite(Gpu gpu) throws IOException {
    // Bands, bits, format, and the sample that is white.
    long[][] cases = {
      {1, 12, UNSIGNED, 65535},
      {3, 10, UNSIGNED, 1023},
      {1, 16, SIGNED, 32767},
      {1, 32, UNSIGNED, 0xffffffffL}
    };
    for (long[] it : cases) {
      int colors = it[0] == 1 ? GREY : RGB;
      BufferedImage picture = Tiffs.read(colors, (int) it[0], (int) it[1], (int) it[2], 9, 1);
      float[] texels = new float[9 * 4];
      BufferedImages.upload(gpu, picture, TexelFormat.FLOAT4).download(texels);
      for (int x = 0; x < 9; x++) {
        int sample = picture.getRaster().getSample(x, 0, 0);
        double value = it[2] == SIGNED ? sample : Integer.toUnsignedLong(sample);
        assertEquals(value / it[3], texels[4 * x], 1e-6, Arrays.toString(it));
        assertEquals(1, texels[4 * x + 3]);
      }
    }

    BufferedImage odd = Tiffs.read(GREY, 2, 64, FLOAT, 9, 1);
    assertThrows(
        IllegalArgumentException.class, () -> BufferedImages.upload(gpu, odd, TexelFormat.FLOAT4));

    BufferedImage inks = Tiffs.read(CMYK, 4, 8, UNSIGNED, 9, 1);
    Image colors = BufferedImages.upload(gpu, inks, TexelFormat.RGBA8);
    assertEquals(inks.getRGB(4, 0), BufferedImages.download(colors).getRGB(4, 0));
  }

  private static BufferedImage twelveBitGrey(int... samples) {
    return twelveBit(ColorSpace.getInstance(ColorSpace.CS_GRAY), samples);
  }

  private static BufferedImage twelveBit(ColorSpace space, int... samples) {
    int[] bits = new int[space.getNumComponents()];
    Arrays.fill(bits, 12);
    ColorModel model =
        new ComponentColorModel(
            space, bits, false, false, Transparency.OPAQUE, DataBuffer.TYPE_USHORT);
    int width = samples.length / bits.length;
    WritableRaster raster = model.createCompatibleWritableRaster(width, 1);
    raster.setPixels(0, 0, width, 1, samples);
    return new BufferedImage(model, raster, false, null);
  }

  @GpuTest(images = true, leakCheck = false)
  void narrowSamplesHaveTheirOwnWhiteUnlessImageIoHasStretchedThem(Gpu gpu) throws IOException {
    float[] texels = new float[3];
    BufferedImages.upload(gpu, twelveBitGrey(0, 819, 4095), TexelFormat.FLOAT).download(texels);
    assertArrayEquals(new float[] {0, 0.2f, 1}, texels);

    float[] color = new float[4];
    BufferedImage orange = twelveBit(ColorSpace.getInstance(ColorSpace.CS_sRGB), 4095, 1024, 0);
    BufferedImages.upload(gpu, orange, TexelFormat.FLOAT4).download(color);
    assertArrayEquals(new float[] {1, 1024f / 4095, 0, 1}, color);

    int[] dark =
        Arrays.stream(
                Tiffs.read(GREY, 1, 12, UNSIGNED, 999, 1)
                    .getData()
                    .getPixels(0, 0, 999, 1, (int[]) null))
            .filter(sample -> sample <= 4095)
            .toArray();
    texels = new float[dark.length];
    BufferedImages.upload(gpu, twelveBitGrey(dark), TexelFormat.FLOAT).download(texels);
    assertEquals(dark[0] / 65535f, texels[0]);

    BufferedImage packed = Tiffs.read(RGB, 3, 10, UNSIGNED, 1, 1);
    assertEquals(ChannelType.UINT16, BufferedImages.upload(gpu, packed).format().type());
    short[] texel = new short[4];
    BufferedImages.upload(gpu, packed, new TexelFormat(ChannelType.UNORM16, 4)).download(texel);
    assertEquals(
        packed.getRaster().getSample(0, 0, 1) / 1023.0, (texel[1] & 0xffff) / 65535.0, 1e-5);
  }

  @GpuTest
  void premultipliedAlphaIsUndoneAtFullDepth(Gpu gpu) {
    ColorSpace srgb = ColorSpace.getInstance(ColorSpace.CS_sRGB);
    ColorModel model =
        new ComponentColorModel(srgb, true, true, Transparency.TRANSLUCENT, DataBuffer.TYPE_USHORT);
    BufferedImage picture =
        new BufferedImage(model, model.createCompatibleWritableRaster(2, 1), true, null);
    picture.getRaster().setPixel(0, 0, new int[] {1, 1001, 13107, 13107});
    assertArrayEquals(
        new int[] {5, 5005, 65535, 13107, 0, 0, 0, 0},
        ArrayImages.upload(GpuArrays.of(gpu), picture).astype(DType.INT32).toInts());
  }

  @GpuTest
  void threeChannelsHaveNoAlpha(Gpu gpu) throws IOException {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray orange = arrays.array(new float[] {1, 0.6f, 0}).broadcastTo(16, 24, 3);
    ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
    assertTrue(ImageIO.write(ArrayImages.download(orange), "jpg", jpeg));
    BufferedImage read = ImageIO.read(new ByteArrayInputStream(jpeg.toByteArray()));
    assertArrayEquals(
        new double[] {255, 153, 0}, read.getRaster().getPixel(23, 15, (double[]) null), 2);

    GpuArray wide = ArrayImages.upload(arrays, Tiffs.read(RGB, 3, 32, UNSIGNED, 1, 1));
    assertEquals(0xff, ArrayImages.download(wide).getRGB(0, 0) >>> 24);

    for (int bits : new int[] {8, 16}) {
      BufferedImage picture = Tiffs.read(RGB, 3, bits, UNSIGNED, 13, 7);
      GpuArray rgb = ArrayImages.upload(arrays, picture).get(Index.REST, Index.until(3));
      assertArrayEquals(
          picture.getRaster().getPixels(0, 0, 13, 7, (int[]) null),
          ArrayImages.download(rgb).getRaster().getPixels(0, 0, 13, 7, (int[]) null));
    }
  }
}
