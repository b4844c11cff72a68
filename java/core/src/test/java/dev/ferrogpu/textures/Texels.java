package dev.ferrogpu.textures;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.function.IntToDoubleFunction;

/**
 * The contents of an image: the bytes that are stored, and the values that a kernel should read.
 */
final class Texels {
  final ImageShape shape;
  private final ByteBuffer[] stored;
  private final double[][] values;

  /** {@code share} gives each channel of a level its place in the type's range, from 0 to 1. */
  private Texels(ImageShape shape, IntToDoubleFunction share) {
    this.shape = shape;
    ChannelType type = shape.format().type();
    stored = new ByteBuffer[shape.levels()];
    values = new double[shape.levels()][];
    for (int level = 0; level < shape.levels(); level++) {
      int count = size(level, 0) * size(level, 1) * size(level, 2) * shape.format().channels();
      stored[level] = ByteBuffer.allocate(count * type.bytes()).order(ByteOrder.nativeOrder());
      values[level] = new double[count];
      for (int i = 0; i < count; i++) {
        values[level][i] = store(stored[level], type, share.applyAsDouble(level));
      }
    }
  }

  static Texels random(ImageShape shape) {
    Random random = new Random(3);
    return new Texels(shape, level -> random.nextDouble());
  }

  /** Floats that are an eighth of their level's number, so a sample shows where it was taken. */
  static Texels numberedLevels(ImageShape shape) {
    return new Texels(shape, level -> level / 8.0);
  }

  /** The axes along which texels are filtered and levels shrink. */
  int axes() {
    return switch (shape.kind()) {
      case IMAGE_1D, LAYERED_1D -> 1;
      case IMAGE_3D -> 3;
      default -> 2;
    };
  }

  int size(int level, int axis) {
    int full = axis == 0 ? shape.width() : axis == 1 ? shape.height() : shape.depth();
    return axis < axes() ? Math.max(1, full >> level) : full;
  }

  double value(int level, int[] at, int channel) {
    int texel = (at[2] * size(level, 1) + at[1]) * size(level, 0) + at[0];
    return values[level][texel * shape.format().channels() + channel];
  }

  byte[] bytes(int level) {
    return stored[level].array();
  }

  Image upload(Gpu gpu) {
    Image image = gpu.image(shape);
    for (int level = 0; level < shape.levels(); level++) {
      image.level(level).upload(bytes(level));
    }
    return image;
  }

  /** Appends one channel, and returns what it reads as. */
  private static double store(ByteBuffer to, ChannelType type, double share) {
    int bits = (int) (share * (type.bytes() == 1 ? 0x100 : 0x10000));
    switch (type) {
      case FLOAT32 -> to.putFloat((float) share);
      case INT32 -> to.putInt((short) bits * 251);
      case UINT32 -> to.putInt(bits << 16);
      // An exponent of -1 gives the values from 0.5 to 1.
      case FLOAT16 -> to.putShort((short) (14 << 10 | bits >> 6));
      case UNORM8, SNORM8, UINT8, INT8 -> to.put((byte) bits);
      case UNORM16, SNORM16, UINT16, INT16 -> to.putShort((short) bits);
    }
    return switch (type) {
      case FLOAT32 -> (float) share;
      case INT32 -> (short) bits * 251.0;
      case UINT32 -> bits * 65536.0;
      case FLOAT16 -> 0.5 + (bits >> 6) / 2048.0;
      case UNORM8 -> bits / 255.0;
      case UNORM16 -> bits / 65535.0;
      case SNORM8 -> Math.max(-1, (byte) bits / 127.0);
      case SNORM16 -> Math.max(-1, (short) bits / 32767.0);
      case UINT8, UINT16 -> bits;
      case INT8 -> (byte) bits;
      case INT16 -> (short) bits;
    };
  }
}
