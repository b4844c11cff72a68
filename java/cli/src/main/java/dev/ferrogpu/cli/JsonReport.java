package dev.ferrogpu.cli;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Property;
import dev.ferrogpu.opencl.Platform;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** The report for programs. */
final class JsonReport {
  private static final Gson GSON =
      new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();
  private static final Pattern BEYOND_ASCII = Pattern.compile("[^\\x00-\\x7e]");

  private JsonReport() {}

  static String of(Inventory inventory) {
    JsonArray devices = new JsonArray();
    for (DeviceInfo device : inventory.devices()) {
      JsonObject entry = facts(device);
      entry.add("sameCardAs", GSON.toJsonTree(inventory.twinsOf(device)));
      devices.add(withProperties(entry, device.properties()));
    }
    JsonArray platforms = new JsonArray();
    for (Platform platform : inventory.platforms()) {
      JsonObject entry = new JsonObject();
      entry.add("devices", GSON.toJsonTree(inventory.idsOn(platform)));
      platforms.add(withProperties(entry, platform.properties()));
    }
    JsonObject report = new JsonObject();
    report.addProperty("version", Version.line());
    report.add("devices", devices);
    report.add("platforms", platforms);
    report.add("unavailable", GSON.toJsonTree(inventory.problems()));
    // Escapes keep the text intact whatever the console's encoding is.
    return BEYOND_ASCII.matcher(GSON.toJson(report)).replaceAll(letter -> escape(letter.group()));
  }

  private static String escape(String letter) {
    StringBuilder escaped = new StringBuilder();
    letter
        .chars()
        .forEach(unit -> escaped.append("\\\\u").append(HexFormat.of().toHexDigits((char) unit)));
    return escaped.toString();
  }

  private static JsonObject facts(DeviceInfo device) {
    JsonObject facts = new JsonObject();
    facts.addProperty("id", device.id());
    facts.addProperty("backend", device.backend().name());
    facts.addProperty("name", device.name());
    facts.addProperty("vendor", device.vendor());
    facts.addProperty("kind", device.kind().name());
    facts.addProperty("totalMemory", device.totalMemory());
    facts.addProperty("computeUnits", device.computeUnits());
    return facts;
  }

  private static JsonObject withProperties(JsonObject entry, List<Property> properties) {
    JsonObject present = new JsonObject();
    JsonObject failed = new JsonObject();
    for (Property property : properties) {
      if (property.status() == Property.Status.FAILED) {
        failed.addProperty(property.key(), property.text());
      } else if (property.value() instanceof Long number && property.key().startsWith("CL_")) {
        // OpenCL's numbers are unsigned, and some drivers give the largest for "no limit".
        present.addProperty(property.key(), new BigInteger(Long.toUnsignedString(number)));
      } else if (property.value() != null) {
        present.add(property.key(), GSON.toJsonTree(property.value()));
      }
    }
    entry.add("properties", present);
    entry.add("failed", failed);
    return entry;
  }
}
