package dev.ferrogpu.opencl;

import dev.ferrogpu.internal.DeviceNatives;
import dev.ferrogpu.internal.NativeLibrary;
import dev.ferrogpu.internal.Snapshot;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An installed OpenCL driver. */
public final class Platform extends PlatformProperties {
  private static final Platform EMPTY =
      new Platform(Snapshot.empty(Snapshot.Source.OPENCL_PLATFORM, PlatformQuery.values().length));

  private final Set<String> extensionNames;

  private Platform(Snapshot snapshot) {
    super(snapshot);
    extensionNames = Extensions.in(extensions());
  }

  /** Returns every platform, those without devices too; none if OpenCL is absent or broken. */
  public static List<Platform> all() {
    if (NativeLibrary.problem().isPresent()) {
      return List.of();
    }
    return Arrays.stream(DeviceNatives.openClPlatforms())
        .mapToObj(handle -> new Platform(Snapshot.of(Snapshot.Source.OPENCL_PLATFORM, handle)))
        .toList();
  }

  /** Goes by who listed the device, which holds even if the driver fails the device's own query. */
  static Platform of(long rootDevice) {
    return all().stream()
        .filter(
            platform ->
                Arrays.stream(DeviceNatives.openClDevices(platform.ptr()))
                    .anyMatch(device -> device == rootDevice))
        .findFirst()
        .orElse(EMPTY);
  }

  static Platform empty() {
    return EMPTY;
  }

  /** Returns the platform's devices. */
  public List<Device> devices() {
    if (ptr() == 0) {
      return List.of();
    }
    return Arrays.stream(DeviceNatives.openClDevices(ptr())).mapToObj(Device::fromHandle).toList();
  }

  /** Returns whether {@code extensionName} is one of the words of {@link #extensions()}. */
  public boolean isExtensionSupported(String extensionName) {
    return extensionNames.contains(extensionName);
  }

  /** Returns the {@code cl_platform_id}, or zero for the platform of an empty device. */
  public long ptr() {
    return snapshot.handle();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Platform platform && ptr() == platform.ptr();
  }

  @Override
  public int hashCode() {
    return Long.hashCode(ptr());
  }

  @Override
  public String toString() {
    return property(PlatformQuery.NAME).text();
  }
}
