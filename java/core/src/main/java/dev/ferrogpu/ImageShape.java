package dev.ferrogpu;

import dev.ferrogpu.internal.Wire;
import java.util.Arrays;
import java.util.Objects;

/**
 * The kind, size and format of an {@link Image}.
 *
 * @param kind how a kernel addresses it
 * @param format what each texel holds
 * @param width in texels
 * @param height in texels; 1 for a 1D image
 * @param depth the slices of a 3D image, or the layers, counting six for each cube; otherwise 1
 * @param levels the mipmap levels, each half the size of the one before; more than 1 needs CUDA
 */
public record ImageShape(
    Kind kind, TexelFormat format, int width, int height, int depth, int levels) {

  /** How a kernel addresses an image. */
  public enum Kind {
    /** By x. */
    IMAGE_1D(Wire.ImageKind.D1, 1),
    /** By x and y. */
    IMAGE_2D(Wire.ImageKind.D2, 2),
    /** By x, y and z. */
    IMAGE_3D(Wire.ImageKind.D3, 3),
    /** By x and a layer. Needs CUDA. */
    LAYERED_1D(Wire.ImageKind.LAYERED1_D, 1),
    /** By x, y and a layer. */
    LAYERED_2D(Wire.ImageKind.LAYERED2_D, 2),
    /** By a direction. The faces are +x, -x, +y, -y, +z, -z. Needs CUDA. */
    CUBEMAP(Wire.ImageKind.CUBEMAP, 2),
    /** By a direction and a layer. Needs CUDA. */
    LAYERED_CUBEMAP(Wire.ImageKind.LAYERED_CUBEMAP, 2);

    private final int code;
    private final int axes;

    Kind(int code, int axes) {
      this.code = code;
      this.axes = axes;
    }

    static Kind of(long code) {
      return Arrays.stream(values()).filter(it -> it.code == code).findFirst().orElseThrow();
    }
  }

  /** Checks that the sizes suit the kind. */
  public ImageShape {
    Objects.requireNonNull(format, "format");
    boolean fits =
        switch (kind) {
          case IMAGE_1D -> height == 1 && depth == 1;
          case IMAGE_2D -> depth == 1;
          case LAYERED_1D -> height == 1;
          case IMAGE_3D, LAYERED_2D -> true;
          case CUBEMAP -> width == height && depth == 6;
          case LAYERED_CUBEMAP -> width == height && depth % 6 == 0;
        };
    if (!fits || width < 1 || height < 1 || depth < 1) {
      throw new IllegalArgumentException(
          "an image of kind %s can't be %d x %d x %d".formatted(kind, width, height, depth));
    }
    int most = mostLevels(kind, width, height, depth);
    if (levels < 1 || levels > most) {
      throw new IllegalArgumentException("this size has 1 to " + most + " levels, not " + levels);
    }
  }

  /** A 1D image. */
  public static ImageShape of(TexelFormat format, int width) {
    return new ImageShape(Kind.IMAGE_1D, format, width, 1, 1, 1);
  }

  /** A 2D image. */
  public static ImageShape of(TexelFormat format, int width, int height) {
    return new ImageShape(Kind.IMAGE_2D, format, width, height, 1, 1);
  }

  /** A 3D image. */
  public static ImageShape of(TexelFormat format, int width, int height, int depth) {
    return new ImageShape(Kind.IMAGE_3D, format, width, height, depth, 1);
  }

  /** Six square faces. */
  public static ImageShape cubemap(TexelFormat format, int side) {
    return new ImageShape(Kind.CUBEMAP, format, side, side, 6, 1);
  }

  /** {@code layers} images of this shape in one. It must be 1D, 2D or a cubemap. */
  public ImageShape layered(int layers) {
    Kind layered =
        switch (kind) {
          case IMAGE_1D -> Kind.LAYERED_1D;
          case IMAGE_2D -> Kind.LAYERED_2D;
          case CUBEMAP -> Kind.LAYERED_CUBEMAP;
          default -> throw new IllegalArgumentException(kind + " can't be layered");
        };
    return new ImageShape(
        layered, format, width, height, Math.multiplyExact(depth, layers), levels);
  }

  /** This shape with that many mipmap levels. */
  public ImageShape withLevels(int count) {
    return new ImageShape(kind, format, width, height, depth, count);
  }

  /** This shape with all mipmap levels, down to a single texel. */
  public ImageShape mipmapped() {
    return withLevels(mostLevels(kind, width, height, depth));
  }

  int[] size(int level) {
    int[] size = {width, height, depth};
    for (int axis = 0; axis < kind.axes; axis++) {
      size[axis] = Math.max(1, size[axis] >> level);
    }
    return size;
  }

  long[] encode() {
    return new long[] {
      kind.code, format.type().code, format.channels(), width, height, depth, levels
    };
  }

  static ImageShape decode(long[] words) {
    TexelFormat format = new TexelFormat(ChannelType.of(words[1]), (int) words[2]);
    Kind kind = Kind.of(words[0]);
    return new ImageShape(
        kind, format, (int) words[3], (int) words[4], (int) words[5], (int) words[6]);
  }

  private static int mostLevels(Kind kind, int width, int height, int depth) {
    return Integer.SIZE
        - Integer.numberOfLeadingZeros(width | height | (kind.axes == 3 ? depth : 0));
  }
}
