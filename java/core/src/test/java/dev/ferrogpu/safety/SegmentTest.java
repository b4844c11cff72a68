package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.Oracles;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** The jar that Java 17 has built takes the segments of a program that a later JDK compiles. */
class SegmentTest {
  @GpuTest
  void segmentsOfEachKindAndSizeAreCopiedSafely(DeviceInfo device, @TempDir Path folder)
      throws IOException {
    List<Path> homes = new ArrayList<>(TestFiles.otherJdks());
    homes.add(Path.of(System.getProperty("java.home")));
    Path source = folder.resolve("SegmentUser.java");
    Files.writeString(source, Oracles.resource(SegmentTest.class, "SegmentUser.java"));
    boolean hasRun = false;
    for (Path home : homes) {
      String release = Files.readString(home.resolve("release"));
      if (release.matches("(?s).*JAVA_VERSION=\"(2[2-9]|[3-9]\\d).*jdk\\.compiler.*")) {
        String file = folder.resolve("mapped").toString();
        ChildJvm.of(source.toString()).javaHome(home).args(device.id(), file).run().assertSuccess();
        hasRun = true;
      }
    }
    assumeTrue(hasRun, "needs JDK 22 or newer; list one in FERROGPU_TEST_JDKS");
  }
}
