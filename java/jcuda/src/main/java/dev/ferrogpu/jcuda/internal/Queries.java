package dev.ferrogpu.jcuda.internal;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.internal.JcudaNatives;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.driver.CUresult;
import org.jspecify.annotations.Nullable;

/** The queries with irregular results that both APIs have. Each returns the driver's code. */
public final class Queries {
  private Queries() {}

  /** Stores a device's PCI address, cut to {@code len - 1} characters, in {@code pciBusId[0]}. */
  public static int pciBusId(@Nullable String[] pciBusId, int len, int device) {
    Checks.holds(pciBusId, 1, "pciBusId");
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

  /** Writes {@code dataSizes[i]} bytes of each attribute of a managed range to {@code data[i]}. */
  public static int rangeAttributes(
      Pointer[] data,
      long[] dataSizes,
      int[] attributes,
      long numAttributes,
      Pointer devPtr,
      long count) {
    long address = PointerAccess.value(Checks.present(devPtr, "devPtr"));
    Checks.holds(data, numAttributes, "data");
    try (Frame frame = Frame.open()) {
      long sizes = Lists.numbers(frame, dataSizes, numAttributes, "dataSizes");
      long keys = Lists.numbers(frame, attributes, numAttributes, "attributes");
      long targets = frame.allocate(8 * numAttributes);
      for (int i = 0; i < numAttributes; i++) {
        frame.putLong(
            targets + 8L * i, HostPointers.destination(frame, data[i], dataSizes[i], "data"));
      }
      int code =
          DriverNatives.cuMemRangeGetAttributes(
              targets, sizes, keys, numAttributes, address, count);
      if (code == CUresult.CUDA_SUCCESS) {
        frame.deliver();
      }
      return code;
    }
  }
}
