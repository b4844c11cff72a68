package dev.ferrogpu.jcuda.internal;

import dev.ferrogpu.internal.JcudaNatives;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Copies bytes between a frame and a primitive array or direct buffer. Offsets and lengths are in
 * bytes, and the caller has checked them.
 */
public final class JavaMemory {
  private JavaMemory() {}

  /** Copies from {@code memory} to the frame. */
  public static void read(Frame frame, Object memory, long offset, long address, long length) {
    if (memory instanceof byte[] values) {
      frame.putBytes(address, values, (int) offset, (int) length);
      return;
    }
    int index = frame.index(address);
    if (offset != 0 || !putNumber(frame.window(), index, memory, length)) {
      JcudaNatives.readMemory(memory, memory instanceof Buffer, offset, address, length);
    }
  }

  /**
   * Writes an array's first element, if that has {@code bytes} bytes, and returns whether it did.
   * Nearly every argument of a kernel is one such number, and this spares it a call to native code.
   */
  public static boolean putNumber(ByteBuffer room, int index, @Nullable Object memory, long bytes) {
    if (bytes == 4 && memory instanceof int[] values) {
      room.putInt(index, values[0]);
    } else if (bytes == 4 && memory instanceof float[] values) {
      room.putFloat(index, values[0]);
    } else if (bytes == 8 && memory instanceof long[] values) {
      room.putLong(index, values[0]);
    } else if (bytes == 8 && memory instanceof double[] values) {
      room.putDouble(index, values[0]);
    } else {
      return false;
    }
    return true;
  }

  /** Copies from the frame to {@code memory}. */
  public static void write(Frame frame, long address, Object memory, long offset, long length) {
    if (offset == 0 && memory instanceof byte[] values) {
      frame.getBytes(address, values, (int) length);
    } else {
      JcudaNatives.writeMemory(memory, memory instanceof Buffer, offset, address, length);
    }
  }
}
