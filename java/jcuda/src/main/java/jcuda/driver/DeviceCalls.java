package jcuda.driver;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.internal.JcudaNatives;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.Lists;
import java.util.function.LongToIntFunction;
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

  /** Writes the device's name to {@code name}, in at most {@code len} bytes with its NUL. */
  static int cuDeviceGetName(byte[] name, int len, CUdevice dev) {
    Checks.holds(name, Math.max(len, 0), "name");
    int device = (int) Handles.of(dev, "dev");
    // The driver crashes if there is no room at all.
    if (len < 1) {
      return CUresult.CUDA_ERROR_INVALID_VALUE;
    }
    try (Frame frame = Frame.open()) {
      long text = Lists.numbers(frame, name, len, "name");
      int code = DriverNatives.cuDeviceGetName(text, len, device);
      frame.getBytes(text, name, len);
      return code;
    }
  }

  /** Stores the device's PCI address, cut to {@code len - 1} characters, in {@code pciBusId[0]}. */
  static int cuDeviceGetPCIBusId(@Nullable String[] pciBusId, int len, CUdevice dev) {
    Checks.holds(pciBusId, 1, "pciBusId");
    int device = (int) Handles.of(dev, "dev");
    if (len < 1) {
      return CUresult.CUDA_ERROR_INVALID_VALUE;
    }
    try (Frame frame = Frame.open()) {
      long text = frame.allocate(len + 1L);
      int code = DriverNatives.cuDeviceGetPCIBusId(text, len, device);
      pciBusId[0] = JcudaNatives.text(text);
      return code;
    }
  }
}
