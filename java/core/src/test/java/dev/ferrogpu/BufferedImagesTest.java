package dev.ferrogpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.junit.GpuTest;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.SplittableRandom;
import javax.imageio.ImageIO;

class BufferedImagesTest {
  private static int[] argb(BufferedImage picture) {
    int width = picture.getWidth();
    return picture.getRGB(0, 0, width, picture.getHeight(), null, 0, width);
  }

  private static BufferedImage pixel(int space, boolean alpha, int type, float... samples) {
    ColorModel model =
        new ComponentColorModel(
            ColorSpace.getInstance(space), alpha, false, Transparency.TRANSLUCENT, type);
    BufferedImage picture =
        new BufferedImage(model, model.createCompatibleWritableRaster(1, 1), false, null);
    picture.getRaster().setPixel(0, 0, samples);
    return picture;
  }

  private static float[] asAKernelReads(Gpu gpu, Image image) {
    String text =
        "KERNEL void read(IMAGE2D(in), GLOBAL float4 *out) { *out = READ_IMAGE2D(in, 0.5f, 0.5f);"
            + " }";
    FloatMemory out = gpu.floats(4);
    Kernel read = gpu.compile(Source.portable(text)).kernel("read");
    read.launch(Grid.of(1), image.texture(Sampler.NEAREST), out);
    return out.download();
  }

  @GpuTest(images = true, leakCheck = false)
  void eachTypeAndAPartOfItComeBackTheSame(Gpu gpu) {
    for (int type = BufferedImage.TYPE_INT_RGB; type <= BufferedImage.TYPE_BYTE_INDEXED; type++) {
      BufferedImage whole = new BufferedImage(13, 7, type);
      whole.setRGB(0, 0, 13, 7, new SplittableRandom(type).ints(13 * 7).toArray(), 0, 13);
      for (BufferedImage picture : new BufferedImage[] {whole, whole.getSubimage(3, 2, 9, 4)}) {
        Image image = BufferedImages.upload(gpu, picture);
        assertArrayEquals(argb(picture), argb(BufferedImages.download(image)), "type " + type);
      }
    }
  }

  @GpuTest(images = true, leakCheck = false)
  void aLargePictureComesBackTheSameFromSeveralThreads(Gpu gpu) {
    BufferedImage picture = new BufferedImage(1001, 777, BufferedImage.TYPE_3BYTE_BGR);
    picture.setRGB(0, 0, 1001, 777, new SplittableRandom(1).ints(1001 * 777).toArray(), 0, 1001);
    for (TexelFormat format : new TexelFormat[] {TexelFormat.RGBA8, TexelFormat.FLOAT4}) {
      Image image = BufferedImages.upload(gpu, picture, format);
      assertArrayEquals(argb(picture), argb(BufferedImages.download(image)));
    }
  }

  @GpuTest(images = true, leakCheck = false)
  void aKernelReadsRedFirstAndGreyAsItIsStored(Gpu gpu) {
    BufferedImage blueFirst = new BufferedImage(1, 1, BufferedImage.TYPE_3BYTE_BGR);
    blueFirst.setRGB(0, 0, 0xff3300);
    assertArrayEquals(
        new float[] {1, 0.2f, 0, 1},
        asAKernelReads(gpu, BufferedImages.upload(gpu, blueFirst)),
        1e-6f);
    assertArrayEquals(
        new float[] {1, 0.2f, 0, 1},
        asAKernelReads(gpu, BufferedImages.upload(gpu, blueFirst, TexelFormat.FLOAT4)));
    Image luma = BufferedImages.upload(gpu, blueFirst, TexelFormat.FLOAT);
    assertEquals(0.299f + 0.587f * 0.2f, asAKernelReads(gpu, luma)[0], 1e-6f);

    BufferedImage grey = pixel(ColorSpace.CS_GRAY, true, DataBuffer.TYPE_BYTE, 51, 102);
    assertArrayEquals(
        new float[] {0.2f, 0.2f, 0.2f, 0.4f},
        asAKernelReads(gpu, BufferedImages.upload(gpu, grey)),
        1e-6f);
  }

  @GpuTest(images = true, leakCheck = false)
  void deepChannelsKeepTheirBitsThroughAPng(Gpu gpu) throws IOException {
    BufferedImage deep = pixel(ColorSpace.CS_sRGB, false, DataBuffer.TYPE_USHORT, 1, 258, 65534);
    ByteArrayOutputStream png = new ByteArrayOutputStream();
    ImageIO.write(BufferedImages.download(BufferedImages.upload(gpu, deep)), "png", png);
    BufferedImage read = ImageIO.read(new ByteArrayInputStream(png.toByteArray()));
    short[] texel = new short[4];
    BufferedImages.upload(gpu, read).download(texel);
    assertArrayEquals(new short[] {1, 258, -2, -1}, texel);

    BufferedImage bright = pixel(ColorSpace.CS_sRGB, true, DataBuffer.TYPE_FLOAT, 7, -1, 0.2f, 1);
    Image image = BufferedImages.upload(gpu, bright);
    assertArrayEquals(new float[] {7, -1, 0.2f, 1}, asAKernelReads(gpu, image));
    assertEquals(0xffff0033, BufferedImages.download(image).getRGB(0, 0));
  }

  @GpuTest(images = true, leakCheck = false)
  void whatIsNoPictureIsRefusedAndLeavesNothingOpen(Gpu gpu) {
    BufferedImage picture = new BufferedImage(2, 3, BufferedImage.TYPE_INT_RGB);
    TexelFormat ints = new TexelFormat(ChannelType.INT32, 1);
    assertThrows(IllegalArgumentException.class, () -> BufferedImages.upload(gpu, picture, ints));
    assertEquals(0, gpu.openResources());
    Image volume = gpu.image(ImageShape.of(TexelFormat.RGBA8, 3, 2, 2));
    assertThrows(IllegalArgumentException.class, () -> BufferedImages.download(volume));
    assertThrows(
        IllegalArgumentException.class, () -> BufferedImages.upload(volume.layer(1), picture));
    assertEquals(3, BufferedImages.download(volume.layer(1)).getWidth());
  }
}
