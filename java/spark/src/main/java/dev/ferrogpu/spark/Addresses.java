package dev.ferrogpu.spark;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import java.util.List;
import java.util.stream.IntStream;

/** Spark's addresses for this machine's devices. On NVIDIA cards they are CUDA's ordinals. */
final class Addresses {
  /** Spark's name for the resource. */
  static final String RESOURCE = "gpu";

  private Addresses() {}

  static String[] all() {
    return IntStream.range(0, devices().size()).mapToObj(Integer::toString).toArray(String[]::new);
  }

  static DeviceInfo device(String address) {
    List<DeviceInfo> devices = devices();
    int ordinal = List.of(all()).indexOf(address);
    if (ordinal < 0) {
      throw new IllegalStateException(
          "Spark assigned the GPU address \"%s\", but the addresses here are the ordinals of %s"
              .formatted(address, devices));
    }
    return devices.get(ordinal);
  }

  /** The default device and those like it, so that a card with two drivers counts once. */
  private static List<DeviceInfo> devices() {
    DeviceInfo best = DeviceInfo.select(null);
    if (best.kind() == DeviceInfo.Kind.CPU
        && System.getenv().getOrDefault("FERROGPU_DEVICE", "").isBlank()) {
      throw new IllegalStateException(
          "this machine has no GPU; to use its CPU as one, set FERROGPU_DEVICE=opencl:cpu");
    }
    List<DeviceInfo> alike =
        best.backend().devices().stream()
            .filter(device -> device.kind() == best.kind() && device.vendor().equals(best.vendor()))
            .toList();
    List<DeviceInfo> cuda = Backend.CUDA.devices();
    if (best.backend() == Backend.CUDA || cuda.stream().noneMatch(best::isSameCardAs)) {
      return alike;
    }
    // OpenCL may list the same cards in another order.
    return cuda.stream()
        .map(card -> alike.stream().filter(card::isSameCardAs).findFirst().orElse(card))
        .toList();
  }
}
