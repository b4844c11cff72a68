package dev.ferrogpu.cuda;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.internal.Snapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A CUDA device, with an accessor for each of the driver's attributes.
 *
 * <p>Only {@link #freeMemory()} needs a context. If no {@code Gpu} is open on the device, each call
 * of it makes one, which takes some tenths of a second and a little of the memory.
 */
public final class CudaDevice extends CudaDeviceProperties {
  private final DeviceInfo info;

  private CudaDevice(DeviceInfo info) {
    super(Snapshot.of(info));
    this.info = info;
  }

  /** Returns the devices in the driver's order; none if the driver is absent or broken. */
  public static List<CudaDevice> all() {
    return Backend.CUDA.devices().stream().map(CudaDevice::new).toList();
  }

  /**
   * Describes an entry of {@code Gpu.devices()}.
   *
   * @throws IllegalArgumentException if it belongs to another back end
   */
  public static CudaDevice of(DeviceInfo device) {
    if (device.backend() != Backend.CUDA) {
      throw new IllegalArgumentException(device.id() + " is not a CUDA device");
    }
    return new CudaDevice(device);
  }

  /** Returns the entry of {@code Gpu.devices()}, which {@code Gpu.open} takes. */
  public DeviceInfo info() {
    return info;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CudaDevice device && info.equals(device.info);
  }

  @Override
  public int hashCode() {
    return info.hashCode();
  }

  @Override
  public String toString() {
    return info.toString();
  }
}
