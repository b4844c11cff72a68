package dev.ferrogpu.internal;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DirectColorModel;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Reads a picture of any type into {@link Pixels}.
 *
 * <p>It takes the raster's samples wherever it can, because {@code getRGB} has only 8 bits, and
 * brightens grey since it takes that to be linear.
 */
public final class PictureReader {
  private static final int RGBA = 4;

  private final BufferedImage picture;
  private final ColorModel model;

  /** Whether the colour model looks up each pixel's red, green, blue and alpha. */
  private final boolean looksUp;

  private final int bands;
  private final SampleType type;

  /** Whether the channels stand for colours, in which Java takes 32 bits to be unsigned. */
  private final boolean asColors;

  private PictureReader(BufferedImage picture, boolean looksUp, boolean asColors) {
    this.asColors = asColors;
    this.picture = picture;
    this.looksUp = looksUp;
    model = picture.getColorModel();
    bands = looksUp ? RGBA : picture.getRaster().getNumBands();
    if (looksUp) {
      type = SampleType.UINT8;
    } else if (model instanceof DirectColorModel) {
      int bits = widestBits(model);
      type = bits <= 8 ? SampleType.UINT8 : bits <= 16 ? SampleType.UINT16 : SampleType.INT32;
    } else {
      type = SampleType.of(model.getTransferType());
    }
  }

  /** Reads the samples as they are, whatever they stand for. */
  public static PictureReader ofSamples(BufferedImage picture) {
    return new PictureReader(picture, holdsCodes(picture.getColorModel()), false);
  }

  /** The same, but has the picture's colour space turn other bands than grey or RGB into RGB. */
  public static PictureReader ofColors(BufferedImage picture) {
    PictureReader samples = ofSamples(picture);
    if (!samples.givesColors()) {
      try {
        picture.getRGB(0, 0);
      } catch (RuntimeException e) {
        throw new IllegalArgumentException(
            "Java can't turn %d bands of %s into colours; use ArrayImages.upload"
                .formatted(samples.bands, samples.type),
            e);
      }
    }
    return new PictureReader(picture, samples.looksUp || !samples.givesColors(), true);
  }

  /** Whether samples mean nothing without the model, whose 8-bit colours then lose nothing. */
  private static boolean holdsCodes(ColorModel model) {
    boolean isPacked = model instanceof DirectColorModel;
    if (!isPacked && !(model instanceof ComponentColorModel)) {
      return true;
    }
    boolean isNarrow = Arrays.stream(model.getComponentSize()).anyMatch(bits -> bits < Byte.SIZE);
    boolean isPremultipliedSrgb = model.isAlphaPremultiplied() && model.getColorSpace().isCS_sRGB();
    return widestBits(model) <= Byte.SIZE && (isPremultipliedSrgb || (isPacked && isNarrow));
  }

  private static int widestBits(ColorModel model) {
    return Arrays.stream(model.getComponentSize()).max().orElseThrow();
  }

  /** The type that holds the samples without loss. */
  public SampleType type() {
    return type;
  }

  /** A channel for each band, but grey with alpha, and RGB, become four channels. */
  public int channels() {
    return bands > 1 && givesColors() ? RGBA : bands;
  }

  /** Whether the channels are grey, or red, green, blue and alpha. */
  public boolean givesColors() {
    return switch (looksUp ? ColorSpace.TYPE_RGB : model.getColorSpace().getType()) {
      case ColorSpace.TYPE_GRAY -> bands == (model.hasAlpha() ? 2 : 1);
      // ImageIO gives an RGB or RGBA picture of doubles a space of three or four unnamed colours.
      case ColorSpace.TYPE_RGB, ColorSpace.TYPE_3CLR, ColorSpace.TYPE_4CLR -> bands <= RGBA;
      default -> false;
    };
  }

  /** Whether it packs bands that are narrower than its type, such as three of 10 bits. */
  public boolean isPackedDeep() {
    return !looksUp && model instanceof DirectColorModel && type != SampleType.UINT8;
  }

  /** The picture in its own type and channels. */
  public Pixels read() {
    return read(type, channels(), false);
  }

  /**
   * The picture in some type, and with its colours in one channel or four. Alpha is straight, not
   * premultiplied.
   *
   * @param scales whether the picture's white becomes that of the type
   */
  public Pixels read(SampleType to, int channels, boolean scales) {
    Pixels pixels = Pixels.allocate(to, channels, picture.getWidth(), picture.getHeight());
    boolean isSame = !scales && !model.isAlphaPremultiplied();
    double[] whites = isSame ? new double[0] : whites();
    if (looksUp) {
      // A colour model may build its tables as it is first used, without a lock.
      convert(pixels, whites, scales, 0, pixels.height());
    } else {
      Parallel.inParts(
          pixels.height(),
          pixels.rowBytes(),
          (from, end) -> {
            if (!isSame || channels != channels() || !copy(pixels, from, end)) {
              convert(pixels, whites, scales, from, end);
            }
          });
    }
    return pixels;
  }

  /** Takes rows whose samples need no arithmetic, or says false if they are laid out oddly. */
  private boolean copy(Pixels pixels, int from, int end) {
    int width = pixels.width();
    boolean isPacked = model instanceof DirectColorModel;
    boolean isWhole = !isPacked && bands == pixels.channels();
    int transfer = isPacked ? DataBuffer.TYPE_INT : DataBuffer.TYPE_BYTE;
    if (!isWhole
        && (type != SampleType.UINT8 || bands == 2 || model.getTransferType() != transfer)) {
      return false;
    }
    ElementType element = isWhole ? type.element : ElementType.INT;
    Object elements = null;
    int[] rgba = new int[isWhole ? 0 : width];
    ByteBuffer row = pixels.samples().duplicate();
    row.order(isWhole ? ByteOrder.nativeOrder() : ByteOrder.LITTLE_ENDIAN);
    for (int y = from; y < end; y++) {
      elements = picture.getRaster().getDataElements(0, y, width, 1, elements);
      row.position(y * pixels.rowBytes());
      element.copy(element.view(row), element.wrap(isWhole ? elements : toRgba(elements, rgba)));
    }
    return true;
  }

  /** Takes a row of packed ints, or of three bytes for each pixel. */
  private int[] toRgba(Object elements, int[] rgba) {
    if (model instanceof DirectColorModel packed) {
      int[] row = (int[]) elements;
      int red = Integer.numberOfTrailingZeros(packed.getRedMask());
      int green = Integer.numberOfTrailingZeros(packed.getGreenMask());
      int blue = Integer.numberOfTrailingZeros(packed.getBlueMask());
      int alpha = Integer.numberOfTrailingZeros(packed.getAlphaMask());
      int opaque = bands == RGBA ? 0 : 0xff;
      for (int x = 0; x < rgba.length; x++) {
        int pixel = row[x];
        rgba[x] =
            Pixels.pack(pixel >> red, pixel >> green, pixel >> blue, (pixel >> alpha) | opaque);
      }
    } else {
      byte[] row = (byte[]) elements;
      for (int x = 0; x < rgba.length; x++) {
        rgba[x] = Pixels.pack(row[3 * x], row[3 * x + 1], row[3 * x + 2], 0xff);
      }
    }
    return rgba;
  }

  /** Takes rows of any picture, by way of doubles. */
  private void convert(Pixels pixels, double[] whites, boolean scales, int from, int end) {
    SampleType to = pixels.type();
    ByteBuffer out = pixels.samples();
    int[] integers = new int[pixels.width() * bands];
    double[] row = new double[integers.length];
    boolean keepsBands = pixels.channels() == bands;
    int step = bands < 3 ? 0 : 1;
    double opaque = asColors && to == SampleType.INT32 ? -1 : to.white;
    for (int y = from, at = from * pixels.width() * pixels.channels(); y < end; y++) {
      readRow(y, integers, row);
      if (!looksUp && model.isAlphaPremultiplied()) {
        straighten(row, whites[bands - 1]);
      }
      for (int band = 0; scales && band < bands; band++) {
        double scale = to.white / whites[band];
        for (int i = band; i < row.length; i += bands) {
          row[i] = strength(row[i]) * scale;
        }
      }
      if (keepsBands) {
        for (double sample : row) {
          to.put(out, at++, sample);
        }
        continue;
      }
      for (int i = 0; i < row.length; i += bands) {
        if (pixels.channels() == 1) {
          to.put(out, at++, luma(row[i], row[i + step], row[i + 2 * step]));
        } else {
          to.put(out, at++, row[i]);
          to.put(out, at++, row[i + step]);
          to.put(out, at++, row[i + 2 * step]);
          to.put(out, at++, bands == 2 ? row[i + 1] : opaque);
        }
      }
    }
  }

  private void readRow(int y, int[] integers, double[] row) {
    int width = picture.getWidth();
    if (looksUp) {
      picture.getRGB(0, y, width, 1, integers, 0, width);
      for (int x = 0; x < width; x++) {
        int rgba = Integer.rotateLeft(integers[x], Byte.SIZE);
        for (int band = 0; band < RGBA; band++) {
          row[RGBA * x + band] = (rgba >>> (24 - Byte.SIZE * band)) & 0xff;
        }
      }
    } else if (type.isInteger()) {
      // Rasters of integers hand out doubles one call at a time.
      picture.getRaster().getPixels(0, y, width, 1, integers);
      for (int i = 0; i < row.length; i++) {
        row[i] = integers[i];
      }
    } else {
      picture.getRaster().getPixels(0, y, width, 1, row);
    }
  }

  /** Undoes a premultiplied alpha. */
  private void straighten(double[] row, double opaque) {
    for (int alpha = bands - 1; alpha < row.length; alpha += bands) {
      double share = strength(row[alpha]) / opaque;
      for (int i = alpha + 1 - bands; share > 0 && i < alpha; i++) {
        double straight = strength(row[i]) / share;
        row[i] = type == SampleType.INT32 ? (int) Math.round(Math.min(straight, opaque)) : straight;
      }
    }
  }

  /** As colours, Java takes samples of 32 bits to be unsigned. */
  private double strength(double sample) {
    return type == SampleType.INT32 && sample < 0 ? sample + 0x1p32 : sample;
  }

  /** The sample that stands for full strength, in each band. */
  private double[] whites() {
    boolean isUnsigned = type.isInteger() && type != SampleType.INT16;
    long full = type == SampleType.INT32 ? 0xffffffffL : (long) type.white;
    long[] stated = new long[bands];
    Arrays.setAll(
        stated, band -> looksUp || !isUnsigned ? full : (1L << model.getComponentSize(band)) - 1);
    boolean isNarrow = Arrays.stream(stated).anyMatch(white -> white != full);
    if (isNarrow && !isPackedDeep() && isStretched(stated, full)) {
      Arrays.fill(stated, full);
    }
    return Arrays.stream(stated).asDoubleStream().toArray();
  }

  /**
   * ImageIO stretches a TIFF's samples to fill their type, yet leaves the model saying that they
   * have, say, 12 bits. Only the samples tell: one is too large, or all are stretched values.
   */
  private boolean isStretched(long[] stated, long full) {
    int[] row = new int[picture.getWidth() * bands];
    boolean allAreStretched = true;
    for (int y = 0; y < picture.getHeight(); y++) {
      picture.getRaster().getPixels(0, y, picture.getWidth(), 1, row);
      for (int i = 0; i < row.length; i++) {
        long sample = Integer.toUnsignedLong(row[i]);
        long white = stated[i % bands];
        if (sample > white) {
          return true;
        }
        allAreStretched =
            allAreStretched
                && sample == ((sample * white + full / 2) / full * full + white / 2) / white;
      }
    }
    return allAreStretched;
  }

  /** By the weights of ITU-R BT.601. Grey stays exactly what it was. */
  private static double luma(double red, double green, double blue) {
    return red == green && green == blue ? red : 0.299 * red + 0.587 * green + 0.114 * blue;
  }
}
