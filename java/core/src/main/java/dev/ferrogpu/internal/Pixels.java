package dev.ferrogpu.internal;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.TexelFormat;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DirectColorModel;
import java.awt.image.WritableRaster;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;

/**
 * A picture on the host as texels: rows without gaps, of grey or of red, green, blue and alpha.
 *
 * @param texels in the native byte order; reading and writing them leaves its position alone
 */
public record Pixels(TexelFormat format, int width, int height, ByteBuffer texels) {
  private static final int RGBA = 4;

  /**
   * Room for a picture.
   *
   * @throws IllegalArgumentException if no picture has this format, or if it is too large
   */
  public static Pixels allocate(TexelFormat format, int width, int height) {
    if (white(format.type()) == 0 || format.channels() == 2) {
      throw new IllegalArgumentException(
          "a picture has 1 or 4 channels of UNORM8, UINT8, UNORM16, UINT16 or FLOAT32, not "
              + format);
    }
    if ((long) width * height > (Integer.MAX_VALUE - 8) / format.bytes()) {
      throw new IllegalArgumentException(
          "%d x %d texels of %s are over 2 GiB; copy them in regions"
              .formatted(width, height, format));
    }
    ByteBuffer texels = ByteBuffer.allocate(width * height * format.bytes());
    return new Pixels(format, width, height, texels.order(ByteOrder.nativeOrder()));
  }

  /** The format that holds a picture without loss. */
  public static TexelFormat formatOf(BufferedImage picture) {
    ColorModel model = picture.getColorModel();
    if (!hasPlainSamples(model)) {
      return TexelFormat.RGBA8;
    }
    ChannelType type =
        switch (model.getComponentSize(0)) {
          case Byte.SIZE -> ChannelType.UNORM8;
          case Short.SIZE -> ChannelType.UNORM16;
          default -> ChannelType.FLOAT32;
        };
    return new TexelFormat(type, model.getNumComponents() == 1 ? 1 : RGBA);
  }

  /** The picture in {@code format}. Alpha is straight, not premultiplied. */
  public static Pixels of(BufferedImage picture, TexelFormat format) {
    Pixels pixels = allocate(format, picture.getWidth(), picture.getHeight());
    ColorModel model = picture.getColorModel();
    if (!hasPlainSamples(model)) {
      // A color model may build its tables as it is first used, without a lock.
      pixels.convert(picture, 0, pixels.height);
    } else {
      TexelFormat own = formatOf(picture);
      boolean bytes =
          own.type() == ChannelType.UNORM8
              && format.bytes() == own.bytes()
              && format.channels() == own.channels();
      Parallel.inParts(
          pixels.height,
          pixels.width * format.bytes(),
          (from, to) -> {
            if (!bytes || !pixels.reorder(picture, from, to)) {
              pixels.convert(picture, from, to);
            }
          });
    }
    return pixels;
  }

  /** Takes rows whose samples are the texels' bytes, or says false if they are packed oddly. */
  private boolean reorder(BufferedImage picture, int from, int to) {
    ColorModel model = picture.getColorModel();
    int bands = model.getNumComponents();
    int[] row = new int[width];
    if (model instanceof DirectColorModel packed
        && model.getTransferType() == DataBuffer.TYPE_INT) {
      int red = Integer.numberOfTrailingZeros(packed.getRedMask());
      int green = Integer.numberOfTrailingZeros(packed.getGreenMask());
      int blue = Integer.numberOfTrailingZeros(packed.getBlueMask());
      int alpha = Integer.numberOfTrailingZeros(packed.getAlphaMask());
      int opaque = bands == RGBA ? 0 : 0xff;
      for (int y = from; y < to; y++) {
        picture.getRaster().getDataElements(0, y, width, 1, row);
        for (int x = 0; x < width; x++) {
          int pixel = row[x];
          row[x] = rgba(pixel >> red, pixel >> green, pixel >> blue, (pixel >> alpha) | opaque);
        }
        packedTexels().put(y * width, row);
      }
      return true;
    } else if (model.getTransferType() != DataBuffer.TYPE_BYTE || bands == 2) {
      return false;
    }
    byte[] samples = new byte[width * bands];
    for (int y = from; y < to; y++) {
      picture.getRaster().getDataElements(0, y, width, 1, samples);
      if (bands == format.channels()) {
        texels.put(y * samples.length, samples);
      } else {
        for (int x = 0; x < width; x++) {
          row[x] = rgba(samples[3 * x], samples[3 * x + 1], samples[3 * x + 2], 0xff);
        }
        packedTexels().put(y * width, row);
      }
    }
    return true;
  }

  private static int rgba(int red, int green, int blue, int alpha) {
    return (red & 0xff) | (green & 0xff) << 8 | (blue & 0xff) << 16 | alpha << 24;
  }

  /** Four bytes each, with red in the low one. */
  private IntBuffer packedTexels() {
    return texels.duplicate().order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
  }

  /** Takes rows of any picture, by way of floats. */
  private void convert(BufferedImage picture, int from, int to) {
    Rows rows = new Rows(picture, white(format.type()));
    for (int y = from; y < to; y++) {
      float[] row = rows.read(y);
      if (format.channels() == 1) {
        for (int x = 0; x < width; x++) {
          row[x] = luma(row[RGBA * x], row[RGBA * x + 1], row[RGBA * x + 2]);
        }
      }
      put(y, row);
    }
  }

  /** Channels of 16 bits stay so. Floats from 0 to 1 become bytes, which ImageIO can write. */
  public BufferedImage toBufferedImage() {
    BufferedImage picture = blank();
    boolean rgba8 = format.channels() == RGBA && format.bytes() == RGBA;
    Parallel.inParts(
        height,
        width * format.bytes(),
        rgba8
            ? (from, to) -> drawPacked(picture, from, to)
            : (from, to) -> draw(picture, from, to));
    return picture;
  }

  private void drawPacked(BufferedImage picture, int from, int to) {
    int[] row = new int[width];
    for (int y = from; y < to; y++) {
      packedTexels().get(y * width, row);
      for (int x = 0; x < width; x++) {
        row[x] = rgba(row[x] >> 16, row[x] >> 8, row[x], row[x] >> 24);
      }
      picture.getRaster().setDataElements(0, y, width, 1, row);
    }
  }

  private void draw(BufferedImage picture, int from, int to) {
    int[] row = new int[width * format.channels()];
    for (int y = from; y < to; y++) {
      for (int i = 0, at = y * row.length; i < row.length; i++, at++) {
        row[i] =
            switch (format.type().bytes()) {
              case 1 -> Byte.toUnsignedInt(texels.get(at));
              case 2 -> (int) texels.getChar(2 * at);
              default -> nearest(255 * texels.getFloat(4 * at), 255);
            };
      }
      picture.getRaster().setPixels(0, y, width, 1, row);
    }
  }

  private BufferedImage blank() {
    boolean deep = format.type().bytes() == Short.BYTES;
    if (format.channels() == 1) {
      int type = deep ? BufferedImage.TYPE_USHORT_GRAY : BufferedImage.TYPE_BYTE_GRAY;
      return new BufferedImage(width, height, type);
    } else if (!deep) {
      return new BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB);
    }
    ColorSpace srgb = ColorSpace.getInstance(ColorSpace.CS_sRGB);
    ColorModel model =
        new ComponentColorModel(
            srgb, true, false, Transparency.TRANSLUCENT, DataBuffer.TYPE_USHORT);
    WritableRaster raster = model.createCompatibleWritableRaster(width, height);
    return new BufferedImage(model, raster, false, null);
  }

  private void put(int y, float[] row) {
    int count = width * format.channels();
    for (int i = 0, at = y * count; i < count; i++, at++) {
      switch (format.type().bytes()) {
        case 1 -> texels.put(at, (byte) nearest(row[i], 0xff));
        case 2 -> texels.putShort(2 * at, (short) nearest(row[i], 0xffff));
        default -> texels.putFloat(4 * at, row[i]);
      }
    }
  }

  /** The value of a channel at full strength, or 0 if no picture has such channels. */
  private static float white(ChannelType type) {
    return switch (type) {
      case UNORM8, UINT8 -> 0xff;
      case UNORM16, UINT16 -> 0xffff;
      case FLOAT32 -> 1;
      default -> 0;
    };
  }

  private static int nearest(float value, int most) {
    return Math.max(0, Math.min(most, Math.round(value)));
  }

  /** By the weights of ITU-R BT.601. Grey stays exactly what it was. */
  private static float luma(float red, float green, float blue) {
    return red == green && green == blue ? red : 0.299f * red + 0.587f * green + 0.114f * blue;
  }

  /**
   * Whether the samples are the channels' values as they stand. Those are not read through {@code
   * getRGB}, which has 8 bits only, and brightens grey since it takes that to be linear.
   */
  private static boolean hasPlainSamples(ColorModel model) {
    if (!(model instanceof ComponentColorModel || model instanceof DirectColorModel)) {
      return false;
    }
    int bits = model.getComponentSize(0);
    int transfer = model.getTransferType();
    ColorSpace space = model.getColorSpace();
    boolean deep =
        (bits == Short.SIZE && transfer == DataBuffer.TYPE_USHORT)
            || transfer == DataBuffer.TYPE_FLOAT;
    return (bits == Byte.SIZE || deep)
        && Arrays.stream(model.getComponentSize()).allMatch(size -> size == bits)
        && !model.isAlphaPremultiplied()
        && (space.getType() == ColorSpace.TYPE_GRAY
            || space.isCS_sRGB()
            || (deep && space.getType() == ColorSpace.TYPE_RGB));
  }

  /** Reads a picture's rows as red, green, blue and alpha, from 0 to {@code white}. */
  private static final class Rows {
    private final BufferedImage picture;
    private final float white;
    private final boolean plain;
    private final float ownWhite;
    private final int bands;
    private final int[] integers;
    private final float[] samples;
    private final float[] row;

    Rows(BufferedImage picture, float white) {
      this.picture = picture;
      this.white = white;
      plain = hasPlainSamples(picture.getColorModel());
      ownWhite = white(formatOf(picture).type());
      bands = plain ? picture.getColorModel().getNumComponents() : RGBA;
      integers = new int[picture.getWidth() * bands];
      samples = new float[integers.length];
      row = new float[picture.getWidth() * RGBA];
    }

    float[] read(int y) {
      readSamples(y);
      double scale = (double) white / ownWhite;
      int step = bands < 3 ? 0 : 1;
      for (int to = 0, from = 0; to < row.length; to += RGBA, from += bands) {
        row[to] = (float) (samples[from] * scale);
        row[to + 1] = (float) (samples[from + step] * scale);
        row[to + 2] = (float) (samples[from + 2 * step] * scale);
        row[to + 3] = bands % 2 == 0 ? (float) (samples[from + bands - 1] * scale) : white;
      }
      return row;
    }

    private void readSamples(int y) {
      int width = picture.getWidth();
      if (!plain) {
        picture.getRGB(0, y, width, 1, integers, 0, width);
        for (int x = 0; x < width; x++) {
          int rgba = Integer.rotateLeft(integers[x], Byte.SIZE);
          for (int band = 0; band < RGBA; band++) {
            samples[RGBA * x + band] = (float) ((rgba >>> (24 - Byte.SIZE * band)) & 0xff);
          }
        }
      } else if (picture.getColorModel().getTransferType() == DataBuffer.TYPE_FLOAT) {
        picture.getRaster().getPixels(0, y, width, 1, samples);
      } else {
        // Rasters of integers hand out floats one call at a time.
        picture.getRaster().getPixels(0, y, width, 1, integers);
        for (int i = 0; i < samples.length; i++) {
          samples[i] = (float) integers[i];
        }
      }
    }
  }
}
