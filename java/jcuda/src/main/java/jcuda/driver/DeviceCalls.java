package jcuda.driver;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.internal.JcudaNatives;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import java.util.function.LongToIntFunction;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/** The calls whose result is a text. */
final class DeviceCalls {
  private DeviceCalls() {}

  /** Stores the name of the result {@code error} in {@code pStr[0]}, or null if it has none. */
  static int cuGetErrorName(int error, @Nullable String[] pStr) {
    return staticText(pStr, address -> DriverNatives.cuGetErrorName(error, address));
  }

  /**
   * Stores a description of the result {@code error} in {@code pStr[0]}, or null if it has none.
   */
  static int cuGetErrorString(int error, @Nullable String[] pStr) {
    return staticText(pStr, address -> DriverNatives.cuGetErrorString(error, address));
  }

  private static int staticText(@Nullable String[] pStr, LongToIntFunction call) {
    Checks.holds(pStr, 1, "pStr");
    try (Frame frame = Frame.open()) {
      long slot = frame.allocate(8);
      int code = call.applyAsInt(slot);
      pStr[0] = JcudaNatives.text(frame.getLong(slot));
      return code;
    }
  }

  /** Stores the device's PCI address, cut to {@code len - 1} characters, in {@code pciBusId[0]}. */
  static int cuDeviceGetPCIBusId(@Nullable String[] pciBusId, int len, CUdevice dev) {
    Checks.holds(pciBusId, 1, "pciBusId");
    int device = (int) PointerAccess.value(Checks.present(dev, "dev"));
    try (Frame frame = Frame.open()) {
      long text = frame.allocate(Math.max(len, 0) + 1L);
      int code = DriverNatives.cuDeviceGetPCIBusId(text, len, device);
      pciBusId[0] = JcudaNatives.text(text);
      return code;
    }
  }
}
