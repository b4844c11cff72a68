package dev.ferrogpu.jupyter;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Property;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** Devices as tables. */
final class DeviceTables {
  private record Row(String label, Function<DeviceInfo, Object> value) {}

  private static final List<Row> ROWS =
      List.of(
          new Row("Device", DeviceInfo::id),
          new Row("Name", DeviceInfo::name),
          new Row("Kind", DeviceInfo::kind),
          new Row("Driver", DeviceInfo::driverVersion),
          new Row(
              "Memory",
              device -> String.format(Locale.ROOT, "%.1f GiB", device.totalMemory() / 0x1p30)),
          new Row("Compute units", DeviceInfo::computeUnits),
          new Row("Largest group", DeviceInfo::maxGroupSize),
          new Row("Images", device -> device.supportsImages() ? "yes" : "no"),
          new Row("Doubles", device -> device.supportsFp64() ? "yes" : "no"));

  private DeviceTables() {}

  /** The main facts, and all the rest folded away. */
  static String of(DeviceInfo device) {
    List<List<String>> all = new ArrayList<>(List.of(List.of("Section", "Property", "Value")));
    for (Property property : device.properties()) {
      if (property.status() == Property.Status.PRESENT) {
        all.add(List.of(property.section(), property.label(), property.text()));
      }
    }
    return of(List.of(device)) + Html.folded("All properties", Html.table(all));
  }

  /** The main facts, with a column for each device. */
  static String of(List<DeviceInfo> devices) {
    return Html.table(
        ROWS.stream()
            .map(
                row ->
                    Stream.concat(Stream.of(row.label), devices.stream().map(row.value))
                        .map(String::valueOf)
                        .toList())
            .toList());
  }
}
