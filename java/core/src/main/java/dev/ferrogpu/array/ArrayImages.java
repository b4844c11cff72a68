package dev.ferrogpu.array;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.internal.Pixels;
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
   * A picture of any type, without loss: {@code [height, width]} for grey, and else {@code [height,
   * width, 4]} for red, green, blue and alpha. It is uint8, or uint16 or float32 if the picture is.
   */
  public static GpuArray upload(GpuArrays arrays, BufferedImage picture) {
    TexelFormat format = Pixels.formatOf(picture);
    DType dtype =
        switch (format.type().bytes()) {
          case 1 -> DType.UINT8;
          case 2 -> DType.UINT16;
          default -> DType.FLOAT32;
        };
    long[] shape = {picture.getHeight(), picture.getWidth(), RGBA};
    return arrays.array(
        Pixels.of(picture, format).texels(),
        dtype,
        Arrays.copyOf(shape, format.channels() == 1 ? 2 : 3));
  }

  /**
   * A picture of {@code [height, width]}, or of {@code [height, width, channels]} with 1, 3 or 4
   * channels. White is 65535 for uint16, 255 for other integers, and 1 for floats and bools. Values
   * outside that are clamped.
   */
  public static BufferedImage download(GpuArray array) {
    long[] shape = array.shape();
    long channels = shape.length == 2 ? 1 : shape.length == 3 ? shape[2] : 0;
    if ((channels != 1 && channels != 3 && channels != RGBA) || array.size() == 0) {
      throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " is no picture");
    }
    boolean deep = array.dtype() == DType.UINT16;
    GpuArray texels = deep ? array : bytes(array);
    if (channels == 3) {
      GpuArrays arrays = array.arrays();
      GpuArray opaque = arrays.full(texels.dtype(), deep ? 0xffff : 0xff, shape[0], shape[1], 1);
      texels = arrays.concat(2, texels, opaque);
    }
    ChannelType type = deep ? ChannelType.UNORM16 : ChannelType.UNORM8;
    Pixels pixels =
        Pixels.allocate(
            new TexelFormat(type, channels == 1 ? 1 : RGBA),
            Math.toIntExact(shape[1]),
            Math.toIntExact(shape[0]));
    texels.copyTo(pixels.texels());
    return pixels.toBufferedImage();
  }

  private static GpuArray bytes(GpuArray array) {
    int scale =
        switch (array.dtype()) {
          case BOOL, FLOAT16, FLOAT32, FLOAT64 -> 0xff;
          default -> 1;
        };
    GpuArray levels = array.astype(DType.FLOAT32).times(scale).round();
    // A NaN fails the comparison, and so is black.
    return levels.greater(0).where(levels.minimum(0xff), 0).astype(DType.UINT8);
  }
}
