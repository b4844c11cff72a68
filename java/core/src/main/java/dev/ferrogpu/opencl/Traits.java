package dev.ferrogpu.opencl;

import dev.ferrogpu.internal.DeviceNatives;
import java.util.Set;

/** What OpenCV derives from a device's strings, worked out once. */
record Traits(
    int major,
    int minor,
    int vendor,
    Set<String> extensions,
    boolean imageFromBuffer,
    boolean intelSubgroups) {
  static final Traits NONE = new Traits(0, 0, Device.UNKNOWN_VENDOR, Set.of(), false, false);

  static Traits of(DeviceProperties device) {
    long[] version = DeviceNatives.openClVersion(device.version());
    Set<String> extensions = Extensions.in(device.extensions());
    return new Traits(
        (int) version[0],
        (int) version[1],
        vendor(device),
        extensions,
        extensions.contains("cl_khr_image2d_from_buffer"),
        extensions.contains("cl_intel_subgroups"));
  }

  private static int vendor(DeviceProperties device) {
    return switch (device.vendorName()) {
      case "Advanced Micro Devices, Inc.", "AMD" -> Device.VENDOR_AMD;
      case "Intel(R) Corporation", "Intel", "Intel Inc." -> Device.VENDOR_INTEL;
      case "NVIDIA Corporation" -> Device.VENDOR_NVIDIA;
      default -> device.name().contains("Iris") ? Device.VENDOR_INTEL : Device.UNKNOWN_VENDOR;
    };
  }
}
