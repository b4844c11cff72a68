package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Rerun;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Oclgrind checks every access that a kernel or a copy makes. */
class UnderOclgrindTest {
  @Test
  void theBehaviourTestsMakeNoBadAccess(@TempDir Path folder) throws IOException {
    Path log = folder.resolve("log");
    Rerun.on(Machine.bare().oclgrind(), LifetimeTest.class, SizeTest.class, ModelTest.class)
        .args(
            "dev.ferrogpu.ImageTest",
            "dev.ferrogpu.LaunchTest",
            "dev.ferrogpu.MemoryTest",
            "dev.ferrogpu.kernels.KernelInputTest",
            "dev.ferrogpu.textures.FilterAndAddressTest")
        .env("OCLGRIND_LOG", log)
        .env("OPENCL_DYLIB_PATH", TestFiles.driverDouble("serial"))
        .property("ferrogpu.test.operations", 1000)
        .run()
        .assertSuccess();
    assertEquals("", Files.readString(log));
  }
}
