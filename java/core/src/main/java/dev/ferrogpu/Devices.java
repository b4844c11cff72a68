package dev.ferrogpu;

import dev.ferrogpu.internal.DeviceNatives;
import dev.ferrogpu.internal.NativeLibrary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists and chooses devices. */
final class Devices {
  private Devices() {}

  /** Returns the devices of every back end that works. */
  static List<DeviceInfo> all() {
    List<DeviceInfo> devices = new ArrayList<>();
    for (Backend backend : Backend.values()) {
      devices.addAll(backend.devices());
    }
    return List.copyOf(devices);
  }

  /** Returns why each back end without devices has none. */
  static Map<Backend, String> problems() {
    Map<Backend, String> problems = new EnumMap<>(Backend.class);
    for (Backend backend : Backend.values()) {
      backend.problem().ifPresent(problem -> problems.put(backend, problem));
    }
    return Collections.unmodifiableMap(problems);
  }

  /** Returns the best match, loading no more back ends than the choice needs. */
  static DeviceInfo select(@Nullable String selector) {
    NativeLibrary.load();
    return new DeviceInfo(DeviceNatives.select(selector));
  }

  /** Returns a back end's devices, and throws the reason if it has none. */
  @SuppressWarnings("EnumOrdinal") // Rust numbers the constants in the same order.
  static List<DeviceInfo> of(Backend backend) {
    NativeLibrary.load();
    List<DeviceInfo> devices = new ArrayList<>();
    for (Object facts : DeviceNatives.list(backend.ordinal())) {
      devices.add(new DeviceInfo((Object[]) facts));
    }
    return List.copyOf(devices);
  }
}
