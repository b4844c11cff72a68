package dev.ferrogpu.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.Machine;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class InfoAndDoctorTest {
  private static Child.Result run(Machine machine, String... args) {
    return machine.jvm(Main.class).flags("-XX:TieredStopAtLevel=1").args(args).run();
  }

  private static JsonObject json(Machine machine) {
    String text = run(machine, "info", "--json").assertSuccess().out();
    return new GsonBuilder()
        .setStrictness(Strictness.STRICT)
        .create()
        .fromJson(text, JsonObject.class);
  }

  /** Ignores how the columns are padded and where lines break. */
  private static void assertShows(String report, String... parts) {
    for (String part : parts) {
      assertTrue(report.replaceAll("\\s+", " ").contains(part), part + " is not in\n" + report);
    }
  }

  @Test
  void theReportHasUnitsAndWords() throws IOException {
    String report =
        run(Machine.bare().cudaDouble("").openClDouble("mali,empty,liar").hipDouble(), "info")
            .assertSuccess()
            .out();
    assertShows(
        report,
        "cuda:0 (",
        "Free global memory 8 GiB (8589934592 bytes)",
        "opencl:0 (Mali-G76), 6 GiB, GPU with 4 compute units",
        "Half precision infinity and NaN, round to nearest, fused multiply-add",
        "Row alignment of an image over a buffer 64 pixels",
        "Half precision (clGetDeviceInfo failed with CL_INVALID_VALUE (-30))",
        "OpenCL platform of no device",
        "Features of the architecture hasDoubles");
    assertFalse(report.contains("needs OpenCL"));
    assertFalse(report.contains("\033"), "a driver's escape sequence reached the terminal");
  }

  @Test
  void oneDeviceCanBeShownWithWhatItLacks() throws IOException {
    Machine machine = Machine.bare().openClDouble("mali,cpu").hipDouble();
    String report = run(machine, "info", "--all", "opencl:cpu").assertSuccess().out();
    assertShows(report, "Cortex-A76", "Shared virtual memory (needs OpenCL 2.0)");
    assertFalse(report.contains("Mali"));
    assertShows(run(machine, "info", "hip:2", "--list").assertSuccess().out(), "hip:2 (Radeon");

    Child.Result missing = run(machine, "info", "opencl:7");
    assertEquals(1, missing.exitCode());
    assertEquals(1, missing.err().lines().count(), missing.err());
    assertShows(missing.err(), "no device matches \"opencl:7\"");
  }

  @Test
  void theListHasALineForEachDeviceAndNamesTwins() throws IOException {
    Machine machine =
        Machine.bare().cudaDouble("attribute 33 59; attribute 34 6").openClDouble("nvidia,liar");
    List<String> lines = run(machine, "info", "--list").assertSuccess().out().lines().toList();
    assertEquals(4, lines.size(), lines.toString());
    assertTrue(lines.get(0).endsWith("same card as opencl:1"), lines.get(0));
    assertEquals("opencl:0 (Another card), 6 GiB, GPU with 4 compute units", lines.get(1));
  }

  @Test
  void jsonIsValidWhateverTheDriversStringsAndTheLocale() throws IOException {
    // In that locale, Java finds no class in a folder with an accent.
    boolean plain = System.getProperty("java.class.path").matches("\\p{ASCII}*");
    Machine machine = Machine.bare().openClDouble("liar");
    JsonObject report = json(plain ? machine.env("LC_ALL", "C") : machine);
    JsonObject device = report.getAsJsonArray("devices").get(0).getAsJsonObject();
    JsonObject properties = device.getAsJsonObject("properties");
    assertEquals(
        "\"Liar\" \\ \033[2J\n\t</b> café 🎮 \ufffd\ufffd",
        properties.get("CL_DEVICE_NAME").getAsString());
    assertEquals(6L << 30, properties.get("CL_DEVICE_GLOBAL_MEM_SIZE").getAsLong());
    assertEquals(
        "18446744073709551615", properties.get("CL_DEVICE_MAX_MEM_ALLOC_SIZE").getAsString());
    assertFalse(properties.has("CL_DEVICE_HALF_FP_CONFIG"));
    assertTrue(device.getAsJsonObject("failed").has("CL_DEVICE_HALF_FP_CONFIG"));
    assertTrue(report.getAsJsonObject("unavailable").has("CUDA"));
  }

  @Test
  void installedDevicesAreReportedAndDiagnosed() throws IOException {
    assertFalse(json(Machine.installed()).getAsJsonArray("devices").isEmpty());
    assertShows(
        run(Machine.installed(), "doctor").assertSuccess().out(),
        "OpenCL: ready",
        "NVRTC:",
        "A test kernel ran correctly.");
  }

  @Test
  void withoutDevicesTheReportIsEmptyAndTheDoctorSaysWhatToInstall() throws IOException {
    Machine machine =
        Machine.bare().openCl("gone", "libgone.so").env("FERROGPU_NVRTC", "/nonexistent");
    assertTrue(json(machine).getAsJsonArray("devices").isEmpty());
    Child.Result doctor = run(machine, "doctor");
    assertEquals(1, doctor.exitCode());
    assertShows(
        doctor.out(),
        "CUDA: not available",
        "no-libcuda.so",
        "install NVIDIA's driver",
        "NVRTC: not available",
        "gone.icd, which names libgone.so, which does not load",
        "pocl-opencl-icd",
        "HIP: not available",
        "hip-runtime-amd");
  }

  @Test
  void wrongArgumentsGetTheUsage() throws IOException {
    for (String[] args :
        List.of(new String[0], new String[] {"inf"}, new String[] {"info", "--list", "--json"})) {
      Child.Result result = run(Machine.bare(), args);
      assertEquals(2, result.exitCode(), result.toString());
      assertShows(result.err(), "info");
    }
  }
}
