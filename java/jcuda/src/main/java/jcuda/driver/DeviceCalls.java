package jcuda.driver;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.internal.JcudaNatives;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.Lists;
import dev.ferrogpu.jcuda.internal.Queries;
import java.util.function.LongToIntFunction;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/** The calls whose result is a text or a list of devices. */
final class DeviceCalls {
  private DeviceCalls() {}

  static int cuGetErrorName(int error, @Nullable String[] pStr) {
    return staticText(pStr, address -> DriverNatives.cuGetErrorName(error, address));
  }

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

  static int cuDeviceGetPCIBusId(@Nullable String[] pciBusId, int len, CUdevice dev) {
    return Queries.pciBusId(pciBusId, len, (int) Handles.of(dev, "dev"));
  }

  static int cuGLGetDevices(
      int[] pCudaDeviceCount,
      CUdevice @Nullable [] pCudaDevices,
      int cudaDeviceCount,
      int deviceList) {
    Checks.holds(pCudaDeviceCount, 1, "pCudaDeviceCount");
    CUdevice[] devices =
        cudaDeviceCount == 0
            ? new CUdevice[0]
            : Checks.holds(pCudaDevices, cudaDeviceCount, "pCudaDevices");
    try (Frame frame = Frame.open()) {
      long count = frame.allocate(4);
      long list = frame.allocate(4L * cudaDeviceCount);
      int code = DriverNatives.cuGLGetDevices(count, list, cudaDeviceCount, deviceList);
      pCudaDeviceCount[0] = frame.getInt(count);
      for (int i = 0; i < Math.min(pCudaDeviceCount[0], cudaDeviceCount); i++) {
        devices[i] =
            PointerAccess.of(
                devices[i] == null ? new CUdevice() : devices[i], frame.getInt(list + 4L * i));
      }
      return code;
    }
  }
}
