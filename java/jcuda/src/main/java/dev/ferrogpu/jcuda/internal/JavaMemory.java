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
    if (memory instanceof byte[] values) {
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
