package dev.ferrogpu.jupyter;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Image;
import dev.ferrogpu.Raster;
import dev.ferrogpu.cuda.PitchedMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One slice of a raster on the host, with the values that a kernel would read.
 *
 * @param step how many texels of the raster, along each axis, one of these stands for
 */
@SuppressWarnings("ArrayRecordComponent") // Slices are never compared.
record Slice(int width, int height, int channels, int step, float[] values) {
  static final int LONGEST_SIDE = 1024;

  /** Downloads only the rows that are shown. */
  static Slice of(Raster raster, int z) {
    int step = (Math.max(raster.width(), raster.height()) - 1) / LONGEST_SIDE + 1;
    int width = (raster.width() - 1) / step + 1;
    int height = (raster.height() - 1) / step + 1;
    int channels = raster.format().channels();
    ChannelType type = raster.format().type();
    byte[] row = new byte[raster.width() * raster.format().bytes()];
    ByteBuffer bytes = ByteBuffer.wrap(row).order(ByteOrder.nativeOrder());
    float[] values = new float[width * height * channels];
    for (int y = 0, at = 0; y < height; y++) {
      if (raster instanceof PitchedMemory pitched) {
        pitched.memory().slice(pitched.pitch() * y * step, row.length).download(row);
      } else {
        ((Image) raster).region(0, y * step, z, raster.width(), 1, 1).download(row);
      }
      for (int x = 0; x < width; x++) {
        bytes.position(x * step * raster.format().bytes());
        for (int channel = 0; channel < channels; channel++) {
          values[at++] = next(bytes, type);
        }
      }
    }
    return new Slice(width, height, channels, step, values);
  }

  private static float next(ByteBuffer bytes, ChannelType type) {
    return switch (type) {
      case UNORM8 -> Byte.toUnsignedInt(bytes.get()) / 255f;
      case SNORM8 -> Math.max(-1, bytes.get() / 127f);
      case UNORM16 -> bytes.getChar() / 65535f;
      case SNORM16 -> Math.max(-1, bytes.getShort() / 32767f);
      case UINT8 -> (float) Byte.toUnsignedInt(bytes.get());
      case INT8 -> (float) bytes.get();
      case UINT16 -> (float) bytes.getChar();
      case INT16 -> (float) bytes.getShort();
      case UINT32 -> (float) Integer.toUnsignedLong(bytes.getInt());
      case INT32 -> (float) bytes.getInt();
      case FLOAT16 -> half(bytes.getShort());
      case FLOAT32 -> bytes.getFloat();
    };
  }

  private static float half(short bits) {
    int magnitude = bits & 0x7fff;
    // In a float's places, the exponent's bias is 112 too small. All ones is infinity or NaN.
    float value =
        Float.intBitsToFloat(magnitude << 13 | (magnitude >= 0x7c00 ? 0x7f800000 : 0)) * 0x1p112f;
    return bits < 0 ? -value : value;
  }
}
