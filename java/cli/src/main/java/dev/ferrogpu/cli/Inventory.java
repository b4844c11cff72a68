package dev.ferrogpu.cli;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.opencl.Device;
import dev.ferrogpu.opencl.Platform;
import java.util.List;
import java.util.Map;

/** What a report covers. */
record Inventory(
    List<DeviceInfo> devices, List<Platform> platforms, Map<Backend, String> problems) {
  static Inventory ofMachine() {
    return new Inventory(Gpu.devices(), Platform.all(), Gpu.unavailableBackends());
  }

  static Inventory of(String selector) {
    // A HIP device can't be selected for opening, but it can be described.
    DeviceInfo device =
        Backend.HIP.devices().stream()
            .filter(card -> card.id().equalsIgnoreCase(selector))
            .findFirst()
            .orElseGet(() -> DeviceInfo.select(selector));
    List<Platform> platforms =
        device.backend() == Backend.OPENCL ? List.of(Device.of(device).platform()) : List.of();
    return new Inventory(List.of(device), platforms, Map.of());
  }

  /** Returns the ids of the other entries that reach the same card. */
  List<String> twinsOf(DeviceInfo device) {
    return devices.stream()
        .filter(other -> !other.equals(device) && other.isSameCardAs(device))
        .map(DeviceInfo::id)
        .toList();
  }

  /** Returns the ids of a platform's devices. */
  List<String> idsOn(Platform platform) {
    return devices.stream()
        .filter(
            device ->
                device.backend() == Backend.OPENCL && Device.of(device).platform().equals(platform))
        .map(DeviceInfo::id)
        .toList();
  }
}
