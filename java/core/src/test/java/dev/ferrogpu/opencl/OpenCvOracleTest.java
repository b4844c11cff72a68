package dev.ferrogpu.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Oracles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@link Device} against {@code cv2.ocl.Device}, under the same {@code OPENCV_OPENCL_DEVICE}. */
class OpenCvOracleTest {
  private static final String PYTHON =
      System.getenv().getOrDefault("FERROGPU_TEST_OPENCV_PYTHON", "python3");

  @BeforeAll
  static void requireOpenCv() {
    Oracles.require(Oracles.works(PYTHON, "-c", "import cv2"), "Python's cv2");
  }

  @Test
  void eachInstalledDeviceMatches() throws IOException {
    assertFalse(Device.all().isEmpty(), "no OpenCL device");
    for (Platform platform : Platform.all()) {
      for (int index = 0; index < Math.min(platform.devices().size(), 10); index++) {
        String name = platform.devices().get(index).name();
        Machine.installed()
            // OpenCV's first choice, libOpenCL.so, may be another loader with other drivers.
            .env("OPENCV_OPENCL_RUNTIME", "libOpenCL.so.1")
            .env("OPENCV_OPENCL_DEVICE", platform.name() + ":ALL:" + index)
            .check(
                () -> {
                  assertEquals(name, Device.getDefault().name());
                  compareDefaults();
                });
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Oclgrind::, Oclgrind",
    ":GPU|CPU:, Oclgrind",
    "Portable:dgpu|cpu:, Portable Computing Language",
    "Portable:GPU:, ''",
    "disabled, ''"
  })
  void bothChooseAndDescribeTheSameDevice(String setting, String platform) throws IOException {
    Machine.bare()
        .pocl()
        .oclgrind()
        .env("OPENCV_OPENCL_DEVICE", setting)
        .check(
            () -> {
              assertEquals(platform, Device.getDefault().platform().name());
              compareDefaults();
            });
  }

  private static void compareDefaults() throws ReflectiveOperationException {
    Device device = Device.getDefault();
    List<String> lines =
        Oracles.output(PYTHON, "-c", Oracles.resource(Device.class, "opencv_device.py"))
            .lines()
            .filter(line -> line.contains("\t"))
            .toList();
    List<String> differences = new ArrayList<>();
    for (String line : lines) {
      String[] parts = line.split("\t", 2);
      String member = parts[0];
      Object ours =
          member.endsWith("()")
              ? Device.class.getMethod(member.replace("()", "")).invoke(device)
              : Device.class.getField(member).get(null);
      // PoCL reports the clock of the moment.
      boolean drifts = member.equals("maxClockFrequency()") && device.type() == Device.TYPE_CPU;
      if (!drifts && !parts[1].equals(ours.toString())) {
        differences.add(member + ": OpenCV has " + parts[1] + ", ferrogpu " + ours);
      }
    }
    assertEquals(List.of(), differences, device.name());
    assertTrue(lines.size() >= 71 + 27, "OpenCV printed only " + lines.size() + " members");
  }
}
