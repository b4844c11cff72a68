package dev.ferrogpu.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Property;
import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Oracles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each value that {@code clinfo --raw} prints must be in ferrogpu's report, and be the same. */
class ClinfoOracleTest {
  private static final Pattern LINE =
      Pattern.compile("(?:\\[(\\w+/\\d+)\\])?\\s+(CL_(?:DEVICE|DRIVER|PLATFORM)_\\w+)(.*)");

  @BeforeAll
  static void requireClinfo() {
    Oracles.require(Oracles.works("clinfo", "--version"), "clinfo");
  }

  @Test
  void installedDevicesMatch() {
    compareAll();
  }

  @Test
  void oclgrindMatches() throws IOException {
    Machine.bare()
        .oclgrind()
        .check(
            () -> {
              assertEquals("Oclgrind", Platform.all().get(0).name());
              compareAll();
            });
  }

  private static void compareAll() {
    List<Map<String, String>> theirs = parse(Oracles.output("clinfo", "--raw"));
    List<List<Property>> ours = new ArrayList<>();
    Platform.all().forEach(platform -> ours.add(platform.properties()));
    Device.all().forEach(device -> ours.add(device.properties()));
    assertFalse(Device.all().isEmpty(), "no OpenCL device");
    assertEquals(theirs.size(), ours.size(), "platforms and devices");

    List<String> differences = new ArrayList<>();
    int compared = 0;
    for (List<Property> properties : ours) {
      // clinfo may have been linked to another loader, with another order.
      Property name = properties.get(0);
      Map<String, String> values =
          theirs.stream()
              .filter(
                  it -> it.containsKey(name.key()) && ClinfoValues.agree(it.get(name.key()), name))
              .findFirst()
              .orElseThrow();
      theirs.remove(values);
      compared += values.size();
      differences.addAll(differences(values, properties));
    }
    assertEquals("", String.join("\n", differences));
    assertTrue(compared >= 60 * Device.all().size(), "clinfo printed only " + compared + " values");
  }

  private static List<String> differences(Map<String, String> clinfo, List<Property> properties) {
    Map<String, Property> byKey = new HashMap<>();
    properties.forEach(property -> byKey.put(property.key(), property));
    // The name that the query had before OpenCL 2.0.
    byKey.put("CL_DEVICE_QUEUE_PROPERTIES", byKey.get("CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"));
    List<String> differences = new ArrayList<>();
    clinfo.forEach(
        (key, theirs) -> {
          Property ours = byKey.get(key);
          if (!matches(clinfo, key, ours)) {
            differences.add(
                properties.get(0).text()
                    + ", "
                    + key
                    + ": clinfo has "
                    + theirs
                    + ", ferrogpu "
                    + ours);
          }
        });
    return differences;
  }

  private static boolean matches(Map<String, String> clinfo, String key, Property ours) {
    String theirs = clinfo.get(key);
    boolean present = ours != null && ours.status() == Property.Status.PRESENT;
    // clinfo prints a LUID that isn't valid, and takes an empty list's size for an error.
    if (theirs.startsWith("<")
        || (key.matches("CL_DEVICE_(LUID|NODE_MASK)_KHR")
            && !"CL_TRUE".equals(clinfo.get("CL_DEVICE_LUID_VALID_KHR")))) {
      return !present || List.of().equals(ours.value());
    }
    // PoCL reports the clock of the moment.
    boolean drifts =
        key.equals("CL_DEVICE_MAX_CLOCK_FREQUENCY")
            && "CL_DEVICE_TYPE_CPU".equals(clinfo.get("CL_DEVICE_TYPE"));
    return present && (drifts || ClinfoValues.agree(theirs, ours));
  }

  /** Returns the values of each platform and device. Only the devices' lines have a tag. */
  private static List<Map<String, String>> parse(String output) {
    Map<String, Map<String, String>> objects = new LinkedHashMap<>();
    String platform = "";
    for (Matcher line : output.lines().map(LINE::matcher).filter(Matcher::matches).toList()) {
      if (line.group(2).equals("CL_PLATFORM_NAME")) {
        platform = "platform " + objects.size();
      }
      objects
          .computeIfAbsent(
              line.group(1) != null ? line.group(1) : platform, tag -> new LinkedHashMap<>())
          .put(line.group(2), line.group(3).strip());
    }
    return new ArrayList<>(objects.values());
  }
}
