package dev.ferrogpu.hip;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.internal.Snapshot;
import java.util.List;
import java.util.stream.Stream;

/**
 * The fields of {@code hipDeviceProp_t}, as they were when first read.
 *
 * <p>An AMD card is described by the HIP runtime. A CUDA device is described as HIP does on NVIDIA,
 * which needs no HIP: fields that only AMD cards have are zero there.
 */
public final class HipDeviceProp extends HipDeviceFields {
  private final DeviceInfo info;

  private HipDeviceProp(DeviceInfo info, Snapshot.Source source) {
    super(Snapshot.of(source, info.index()));
    this.info = info;
  }

  /**
   * Returns the HIP runtime's devices, then CUDA's. A back end that is absent or broken adds none.
   */
  public static List<HipDeviceProp> all() {
    return Stream.of(Backend.HIP, Backend.CUDA)
        .flatMap(backend -> backend.devices().stream())
        .map(HipDeviceProp::of)
        .toList();
  }

  /**
   * Describes an entry of {@code Gpu.devices()}.
   *
   * @throws IllegalArgumentException if it is an OpenCL device
   */
  public static HipDeviceProp of(DeviceInfo device) {
    return switch (device.backend()) {
      case HIP -> new HipDeviceProp(device, Snapshot.Source.HIP);
      case CUDA -> new HipDeviceProp(device, Snapshot.Source.HIP_ON_CUDA);
      case OPENCL ->
          throw new IllegalArgumentException(device.id() + " is not a HIP or CUDA device");
    };
  }

  /** Returns the entry of {@code Gpu.devices()} that this describes. */
  public DeviceInfo info() {
    return info;
  }

  @Override
  public String toString() {
    return info.toString();
  }
}
