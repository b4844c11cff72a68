package dev.ferrogpu;

import java.util.List;
import java.util.Optional;

/** A way of reaching devices. One card may be reached in several. */
public enum Backend {
  /** NVIDIA's driver API. */
  CUDA,
  /** Every installed OpenCL driver, those for CPUs too. */
  OPENCL,
  /** AMD's runtime. Its devices are described only; kernels reach AMD cards through OpenCL. */
  HIP;

  /**
   * Returns this back end's devices, without loading the others; none if it is absent or broken.
   */
  public List<DeviceInfo> devices() {
    try {
      return DeviceInfo.of(this);
    } catch (GpuException | UnsupportedOperationException reason) {
      return List.of();
    }
  }

  /** Returns why this back end has no devices, or nothing if it has some. */
  public Optional<String> problem() {
    try {
      DeviceInfo.of(this);
      return Optional.empty();
    } catch (GpuException | UnsupportedOperationException reason) {
      return Optional.ofNullable(reason.getMessage());
    }
  }
}
