package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.testkit.Rerun;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Oclgrind checks every access that a kernel or a copy makes. */
class UnderOclgrindTest {
  @Test
  void lifetimesSizesAndTheModelMakeNoBadAccess(@TempDir Path folder) throws IOException {
    assumeTrue(
        Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
            .anyMatch(entry -> Files.isExecutable(Path.of(entry, "oclgrind"))),
        "oclgrind is not installed");
    Path log = folder.resolve("log");
    Rerun.of(LifetimeTest.class, SizeTest.class, ModelTest.class)
        .under("oclgrind", "--log", log.toString())
        .env("FERROGPU_DEVICE", "opencl:oclgrind")
        .property("ferrogpu.test.operations", 1000)
        .run()
        .assertSuccess();
    assertEquals("", Files.readString(log));
  }
}
