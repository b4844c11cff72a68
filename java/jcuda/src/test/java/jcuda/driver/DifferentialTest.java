package jcuda.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.TestFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs one class file on JCuda and on the drop-in, and compares all that it prints. */
class DifferentialTest {
  private static void assertSameOutput(
      java.util.function.UnaryOperator<ChildJvm> setUp, String... args) {
    assumeTrue(
        System.getProperty("os.name").equals("Linux")
            && System.getProperty("os.arch").equals("amd64"),
        "JCuda's natives are for Linux on x86-64");
    Path tests =
        Original.pathOf(
            DifferentialCalls.class.getProtectionDomain().getCodeSource().getLocation());
    String original =
        Stream.of(Original.jar(Original.CLASSES), Original.jar(Original.NATIVES), tests)
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator));
    List<String> theirs =
        setUp
            .apply(ChildJvm.of(DifferentialCalls.class).args(args).classPath(original))
            .run()
            .assertSuccess()
            .out()
            .lines()
            .toList();
    List<String> ours =
        setUp
            .apply(ChildJvm.of(DifferentialCalls.class).args(args))
            .run()
            .assertSuccess()
            .out()
            .lines()
            .toList();
    assertEquals(theirs.size(), ours.size());
    assertTrue(ours.size() > 250, ours.size() + " lines");
    assertEquals(
        "",
        IntStream.range(0, ours.size())
            .filter(i -> !ours.get(i).equals(theirs.get(i)))
            .mapToObj(i -> "\nJCuda:    " + theirs.get(i) + "\nferrogpu: " + ours.get(i))
            .collect(Collectors.joining()));
    System.out.println(ours.size() + " lines agree");
  }

  @Test
  void onADevice(@TempDir Path folder) {
    OnCuda.assumeCuda();
    assertSameOutput(
        child -> child.property("java.io.tmpdir", folder), OnCuda.resource("kernels.ptx"));
  }

  @Test
  void onTheDouble(@TempDir Path folder) throws IOException {
    // JCuda links against the driver by this name.
    Path driver = Files.copy(TestFiles.driverDouble("cuda"), folder.resolve("libcuda.so.1"));
    assertSameOutput(
        child ->
            child
                .property("java.io.tmpdir", folder)
                .env("LD_LIBRARY_PATH", folder)
                .env("FERROGPU_CUDA_DRIVER", driver),
        OnCuda.resource("kernels.ptx"));
  }
}
