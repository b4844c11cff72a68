package jcuda.driver;

import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.HostPointers;
import jcuda.Pointer;
import jcuda.PointerAccess;

/**
 * Places PTX, a cubin or a fatbin where the driver can read it. The driver is not told its length,
 * so text gets a NUL, and a binary must be as long as its header says. The driver judges the rest.
 */
final class Images {
  private static final int ELF_MAGIC = 0x464C457F;
  private static final int FATBIN_MAGIC = 0xBA55ED50;

  private Images() {}

  static long place(Frame frame, Pointer image) {
    long address = HostPointers.whole(frame, image, Long.MAX_VALUE, false, "image");
    if (PointerAccess.memory(image) != null) {
      // The zeros after the copy cover a header that is itself cut short.
      HostPointers.checkRange(image, declaredBytes(frame, address), "image");
    }
    return address;
  }

  private static long declaredBytes(Frame frame, long image) {
    return switch (frame.getInt(image)) {
      // A cubin ends with its tables of segments and of sections.
      case ELF_MAGIC ->
          Math.max(
              64,
              Math.max(
                  tableEnd(frame, image + 32, image + 54),
                  tableEnd(frame, image + 40, image + 58)));
      case FATBIN_MAGIC -> Math.max(16, unsignedShort(frame, image + 6)) + frame.getLong(image + 8);
      default -> 0;
    };
  }

  private static long tableEnd(Frame frame, long offset, long entrySizeAndCount) {
    long end =
        frame.getLong(offset)
            + unsignedShort(frame, entrySizeAndCount) * unsignedShort(frame, entrySizeAndCount + 2);
    return end < 0 ? Long.MAX_VALUE : end;
  }

  private static long unsignedShort(Frame frame, long address) {
    return Short.toUnsignedLong(frame.getShort(address));
  }
}
