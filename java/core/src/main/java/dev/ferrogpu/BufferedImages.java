package dev.ferrogpu;

import dev.ferrogpu.internal.Pixels;
import java.awt.image.BufferedImage;

/**
 * Copies between a {@link BufferedImage} of any type and a device. This is a class of its own so
 * that the rest runs without the module {@code java.desktop}.
 *
 * <p>A kernel reads red, green, blue and alpha as {@code x}, {@code y}, {@code z} and {@code w},
 * whatever their order in the picture. Alpha is not premultiplied, and is opaque where the picture
 * has none. One channel is grey. Channels may be {@code UNORM8}, {@code UINT8}, {@code UNORM16},
 * {@code UINT16} or {@code FLOAT32}; any other format throws {@link IllegalArgumentException}.
 */
public final class BufferedImages {
  private BufferedImages() {}

  /**
   * A new 2D image that holds a picture without loss: one channel for grey and four for the rest,
   * of {@code UNORM8}, or of {@code UNORM16} or {@code FLOAT32} if the picture has those.
   */
  public static Image upload(Gpu gpu, BufferedImage picture) {
    return upload(gpu, picture, Pixels.formatOf(picture));
  }

  /** A new 2D image of {@code format}. Floats run from 0 to 1, and one channel gets the luma. */
  public static Image upload(Gpu gpu, BufferedImage picture, TexelFormat format) {
    Image image = gpu.image(ImageShape.of(format, picture.getWidth(), picture.getHeight()));
    return image.handle.closedOnFailure(
        () -> {
          upload(image, picture);
          return image;
        });
  }

  /** Copies a picture over texels of the same size, such as one layer or level of an image. */
  public static void upload(Raster to, BufferedImage picture) {
    if (picture.getWidth() != to.width() || picture.getHeight() != to.height() || to.depth() > 1) {
      throw new IllegalArgumentException(
          "a picture of %d x %d doesn't fit %s"
              .formatted(picture.getWidth(), picture.getHeight(), to));
    }
    to.upload(Pixels.of(picture, to.format()).texels());
  }

  /**
   * Waits for the work that writes the texels, and returns them as a picture: {@code TYPE_INT_ARGB}
   * or {@code TYPE_BYTE_GRAY}, or one of 16 bits for such channels. Floats are clamped to 0 to 1.
   *
   * @throws IllegalArgumentException if there are several slices; take a {@link Image#layer} first
   */
  public static BufferedImage download(Raster from) {
    if (from.depth() > 1) {
      throw new IllegalArgumentException(from + " is more than one picture; take a layer of it");
    }
    Pixels pixels = Pixels.allocate(from.format(), from.width(), from.height());
    from.download(pixels.texels());
    return pixels.toBufferedImage();
  }
}
