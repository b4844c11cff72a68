package dev.ferrogpu.junit;

import dev.ferrogpu.Backend;
import dev.ferrogpu.ComputeCapability;
import dev.ferrogpu.DeviceInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The devices that meet a test's requirements, and why the others don't. */
record Candidates(List<DeviceInfo> devices, List<String> refusals) {
  static Candidates of(GpuTest test) {
    List<Backend> backends = List.of(test.backends());
    Optional<ComputeCapability> capability =
        Optional.of(test.computeCapability())
            .filter(text -> !text.isEmpty())
            .map(ComputeCapability::parse);
    List<DeviceInfo> present = new ArrayList<>();
    List<String> refusals = new ArrayList<>();
    String selector = System.getenv().getOrDefault("FERROGPU_DEVICE", "");
    if (selector.isBlank()) {
      for (Backend backend : backends.stream().distinct().toList()) {
        present.addAll(backend.devices());
        backend.problem().ifPresent(problem -> refusals.add(backend + ": " + problem));
      }
    } else {
      present.add(DeviceInfo.select(selector));
    }

    List<DeviceInfo> devices = new ArrayList<>();
    for (DeviceInfo device : present) {
      if (!backends.contains(device.backend())) {
        refusals.add("FERROGPU_DEVICE names " + label(device) + ", but the test needs " + backends);
      } else if (test.images() && !device.supportsImages()) {
        refusals.add(label(device) + " has no images");
      } else if (test.fp64() && !device.supportsFp64()) {
        refusals.add(label(device) + " has no fp64");
      } else if (capability.isPresent() && !reaches(device, capability.get())) {
        refusals.add(label(device) + " lacks compute capability " + test.computeCapability());
      } else {
        devices.add(device);
      }
    }
    return new Candidates(devices, refusals);
  }

  private static boolean reaches(DeviceInfo device, ComputeCapability lowest) {
    return device.computeCapability().filter(has -> has.compareTo(lowest) >= 0).isPresent();
  }

  static String label(DeviceInfo device) {
    return device.id() + " (" + device.name() + ")";
  }

  boolean includeGpu() {
    return devices.stream().anyMatch(device -> device.kind() != DeviceInfo.Kind.CPU);
  }

  /** Why no device, or no GPU, is among these. */
  String shortfall() {
    List<String> reasons = new ArrayList<>(refusals);
    devices.forEach(device -> reasons.add(label(device) + " is a CPU"));
    return String.join("; ", reasons);
  }
}
