package jcuda.driver;

import dev.ferrogpu.internal.JcudaKernelNatives;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.HostPointers;
import jcuda.Pointer;
import jcuda.PointerAccess;

/**
 * Places PTX, a cubin or a fatbin where the driver can read it. The driver is not told its length,
 * so text gets a NUL, and a binary must be as long as its header says. The driver judges the rest.
 */
final class Images {
  private Images() {}

  static long place(Frame frame, Pointer image) {
    long address = HostPointers.whole(frame, image, Long.MAX_VALUE, false, "image");
    if (PointerAccess.memory(image) != null) {
      // The zeros after the copy cover a header that is itself cut short.
      HostPointers.checkRange(image, JcudaKernelNatives.declaredBytes(address), "image");
    }
    return address;
  }
}
