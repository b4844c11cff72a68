package dev.ferrogpu.loading;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.TestFiles;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The same jar on each JDK, from the class path and from the module path. */
class JdksTest {
  static final class Probe {
    public static void main(String[] args) {
      System.out.println(Gpu.class.getModule().getName());
      if (args.length == 0) {
        System.out.println(Gpu.devices() + " " + Gpu.unavailableBackends());
      } else {
        System.out.println(new ClassLoadersTest.Job().apply(args[0], () -> {}));
      }
    }
  }

  /** The module hides the same classes on the class path, where the probe itself stays. */
  private static ChildJvm onModulePath(Path jdk) {
    String jar =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.matches(".*ferrogpu-[0-9][^/]*jar"))
            .findAny()
            .orElseThrow();
    return ChildJvm.of(Probe.class)
        .javaHome(jdk)
        .flags("--module-path=" + jar, "--add-modules=dev.ferrogpu");
  }

  private static void assertRuns(Path jdk, DeviceInfo device) throws Exception {
    Child.Result plain = ChildJvm.of(Probe.class).javaHome(jdk).args(device.id()).run();
    assertEquals(List.of("null", "42"), plain.assertSuccess().out().lines().toList());
    Child.Result modular =
        onModulePath(jdk).flags("--enable-native-access=dev.ferrogpu").args(device.id()).run();
    assertEquals(List.of("dev.ferrogpu", "42"), modular.assertSuccess().out().lines().toList());
    assertEquals("", plain.err() + modular.err(), "nothing to warn of on " + jdk);
  }

  @GpuTest
  void runsOnThisJdk(DeviceInfo device) throws Exception {
    assertRuns(Path.of(System.getProperty("java.home")), device);
  }

  @GpuTest
  void runsOnOtherJdks(DeviceInfo device) throws Exception {
    assumeFalse(TestFiles.otherJdks().isEmpty(), "FERROGPU_TEST_JDKS names no other JDK");
    for (Path jdk : TestFiles.otherJdks()) {
      assertRuns(jdk, device);
    }
  }

  @Test
  void aJvmThatDeniesNativeAccessHasNoDevicesAndNamesTheFlag() throws Exception {
    for (Path jdk : TestFiles.otherJdks()) {
      if (Files.readString(jdk.resolve("release"))
          .matches("(?s).*JAVA_VERSION=\"(2[4-9]|[3-9]\\d).*")) {
        String out =
            onModulePath(jdk).flags("--illegal-native-access=deny").run().assertSuccess().out();
        assertTrue(
            out.contains("[] {CUDA=") && out.contains("--enable-native-access=dev.ferrogpu"), out);
        return;
      }
    }
    abort("FERROGPU_TEST_JDKS names no JDK 24 or later");
  }

  @Test
  void aPlatformWithoutALibraryHasNoDevicesAndSaysWhy() {
    String out = ChildJvm.of(Probe.class).property("os.arch", "s390x").run().assertSuccess().out();
    assertTrue(out.contains("[] {CUDA=this ferrogpu jar has no native library for"), out);
  }
}
