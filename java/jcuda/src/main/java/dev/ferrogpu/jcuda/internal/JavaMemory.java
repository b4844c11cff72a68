package dev.ferrogpu.jcuda.internal;

import dev.ferrogpu.internal.JcudaNatives;
import java.nio.Buffer;

/**
 * Copies bytes between a frame and a primitive array or direct buffer. Offsets and lengths are in
 * bytes, and the caller has checked them.
 */
public final class JavaMemory {
  private JavaMemory() {}

  /** Copies from {@code memory} to the frame. */
  public static void read(Frame frame, Object memory, long offset, long address, long length) {
    // Nearly every kernel argument is one whole element, which needs no JNI transition.
    if (length == 4 && offset % 4 == 0 && memory instanceof int[] values) {
      frame.putInt(address, values[(int) (offset / 4)]);
    } else if (length == 4 && offset % 4 == 0 && memory instanceof float[] values) {
      frame.putFloat(address, values[(int) (offset / 4)]);
    } else if (length == 8 && offset % 8 == 0 && memory instanceof long[] values) {
      frame.putLong(address, values[(int) (offset / 8)]);
    } else if (length == 8 && offset % 8 == 0 && memory instanceof double[] values) {
      frame.putLong(address, Double.doubleToRawLongBits(values[(int) (offset / 8)]));
    } else if (memory instanceof byte[] values) {
      frame.putBytes(address, values, (int) offset, (int) length);
    } else {
      JcudaNatives.readMemory(memory, memory instanceof Buffer, offset, address, length);
    }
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
