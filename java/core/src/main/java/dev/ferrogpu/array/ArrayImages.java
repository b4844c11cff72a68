package dev.ferrogpu.array;

import dev.ferrogpu.internal.PictureReader;
import dev.ferrogpu.internal.Pixels;
import dev.ferrogpu.internal.SampleType;
import java.awt.image.BufferedImage;
import java.util.Arrays;

/**
 * Copies between arrays and pictures. This is a class of its own so that the rest runs without the
 * module {@code java.desktop}.
 */
public final class ArrayImages {
  private static final int RGBA = 4;

  private ArrayImages() {}

  /**
   * A picture of any type, without loss: {@code [height, width]} for grey, and {@code [height,
   * width, 4]} for red, green, blue and straight alpha. Other bands, such as CMYK, each get a
   * channel.
   *
   * <p>The elements are the raster's samples, as uint8, uint16, int16, int32, float32 or float64. A
   * picture doesn't say whether 32-bit integers have a sign; if they have none, take {@code
   * astype(UINT32)}. A palette, or packed colours of under 8 bits, gives its colours as uint8.
   */
  public static GpuArray upload(GpuArrays arrays, BufferedImage picture) {
    Pixels pixels = PictureReader.ofSamples(picture).read();
    long[] shape = {pixels.height(), pixels.width(), pixels.channels()};
    return arrays.array(
        pixels.samples(),
        DType.valueOf(pixels.type().name()),
        Arrays.copyOf(shape, pixels.channels() == 1 ? 2 : 3));
  }

  /**
   * A picture of {@code [height, width]}, or of {@code [height, width, channels]} with 1, 3 or 4
   * channels. White is 65535 for uint16, 255 for other integers, and 1 for floats and bools. Values
   * outside that are clamped. Only four channels give a picture with alpha, and only uint16 one of
   * 16 bits. JPEG can hold neither.
   */
  public static BufferedImage download(GpuArray array) {
    long[] shape = array.shape();
    long channels = shape.length == 2 ? 1 : shape.length == 3 ? shape[2] : 0;
    if ((channels != 1 && channels != 3 && channels != RGBA) || array.size() == 0) {
      throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " is no picture");
    }
    boolean deep = array.dtype() == DType.UINT16;
    Pixels pixels =
        Pixels.allocate(
            deep ? SampleType.UINT16 : SampleType.UINT8,
            (int) channels,
            Math.toIntExact(shape[1]),
            Math.toIntExact(shape[0]));
    (deep || array.dtype() == DType.UINT8 ? array : bytes(array)).copyTo(pixels.samples());
    return pixels.toBufferedImage();
  }

  private static GpuArray bytes(GpuArray array) {
    int scale =
        switch (array.dtype()) {
          case BOOL, FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> 0xff;
          default -> 1;
        };
    GpuArray levels = array.astype(DType.FLOAT32).times(scale).round();
    // A NaN fails the comparison, and so is black.
    return levels.greater(0).where(levels.minimum(0xff), 0).astype(DType.UINT8);
  }
}
