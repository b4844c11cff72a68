package dev.ferrogpu.cli;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Property;
import dev.ferrogpu.opencl.Platform;
import java.io.PrintWriter;
import java.util.List;

/** The report for people. */
final class TextReport {
  private static final int VALUE_COLUMN = 56;

  private final PrintWriter out;
  private final boolean showUnsupported;

  TextReport(PrintWriter out, boolean showUnsupported) {
    this.out = out;
    this.showUnsupported = showUnsupported;
  }

  static String line(DeviceInfo device, Inventory inventory) {
    List<String> twins = inventory.twinsOf(device);
    return "%s, %s with %s compute units%s"
        .formatted(
            device,
            device.kind(),
            device.computeUnits(),
            twins.isEmpty() ? "" : ", same card as " + String.join(" and ", twins));
  }

  void print(Inventory inventory) {
    out.println(Version.line());
    for (DeviceInfo device : inventory.devices()) {
      print(line(device, inventory), device.properties());
    }
    for (Platform platform : inventory.platforms()) {
      List<String> ids = inventory.idsOn(platform);
      print(
          "OpenCL platform of " + (ids.isEmpty() ? "no device" : String.join(" and ", ids)),
          platform.properties());
    }
    inventory
        .problems()
        .forEach(
            (backend, problem) -> {
              out.println();
              Columns.print(out, backend + ":", 8, problem);
            });
  }

  private void print(String heading, List<Property> properties) {
    out.println();
    out.println(heading);
    String section = "";
    for (Property property : properties) {
      if (property.status() == Property.Status.UNSUPPORTED && !showUnsupported) {
        continue;
      }
      if (!property.section().equals(section)) {
        section = property.section();
        out.println("  " + section);
      }
      String text =
          property.status() == Property.Status.PRESENT
              ? property.text()
              : "(" + property.text() + ")";
      Columns.print(out, "    " + property.label(), VALUE_COLUMN, text);
    }
  }
}
