package jcuda.driver;

import static jcuda.nvrtc.JNvrtc.nvrtcVersion;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.TestFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.runtime.DifferentialRuntimeCalls;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs one class file on JCuda and on the drop-in, and compares all that it prints. */
class DifferentialTest {
  private static void assertSameOutput(Class<?> main, Path folder, UnaryOperator<ChildJvm> setUp) {
    assumeTrue(
        System.getProperty("os.name").equals("Linux")
            && System.getProperty("os.arch").equals("amd64"),
        "JCuda's natives are for Linux on x86-64");
    Path tests = Original.pathOf(main.getProtectionDomain().getCodeSource().getLocation());
    String original =
        Stream.of(Original.jar(Original.CLASSES), Original.jar(Original.NATIVES), tests)
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator));
    Child.Result theirRun =
        setUp.apply(ChildJvm.of(main).property("java.io.tmpdir", folder).classPath(original)).run();
    Child.Result ourRun = setUp.apply(ChildJvm.of(main)).run();
    List<String> theirs = theirRun.out().lines().toList();
    List<String> ours = ourRun.out().lines().toList();
    // First, since the differences also show where a run that crashed went wrong.
    assertEquals(
        "",
        IntStream.range(0, Math.min(ours.size(), theirs.size()))
            .filter(i -> !ours.get(i).equals(theirs.get(i)))
            .mapToObj(i -> "\nJCuda:    " + theirs.get(i) + "\nferrogpu: " + ours.get(i))
            .collect(Collectors.joining()),
        () -> theirs.size() + " and " + ours.size() + " lines");
    theirRun.assertSuccess();
    ourRun.assertSuccess();
    assertEquals(theirs.size(), ours.size());
    assertTrue(ours.size() > 250, ours.size() + " lines");
  }

  @Test
  void onADevice(@TempDir Path folder) {
    OnCuda.assumeCuda();
    assertSameOutput(
        DifferentialCalls.class, folder, child -> child.args(OnCuda.resource("kernels.ptx")));
  }

  @Test
  void theRuntimeApiOnADevice(@TempDir Path folder) {
    OnCuda.assumeCuda();
    assertSameOutput(
        DifferentialRuntimeCalls.class,
        folder,
        child -> child.args(OnCuda.resource("kernels.ptx")));
  }

  @Test
  void onTheDouble(@TempDir Path folder) throws IOException {
    // JCuda links against the driver by this name.
    Path driver = Files.copy(TestFiles.driverDouble("cuda"), folder.resolve("libcuda.so.1"));
    assertSameOutput(
        DifferentialCalls.class,
        folder,
        child ->
            child
                .args(OnCuda.resource("kernels.ptx"))
                .env("LD_LIBRARY_PATH", folder)
                .env("FERROGPU_CUDA_DRIVER", driver));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void onNvrtc(@TempDir Path folder) throws IOException {
    try {
      nvrtcVersion(new int[1], new int[1]);
    } catch (UnsatisfiedLinkError e) {
      assumeTrue(false, e.getMessage());
    }
    Optional<Path> libraries =
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.contains("/libnvrtc.so.12"))
            .map(line -> Path.of(line.substring(line.indexOf('/'))))
            .findFirst();
    assumeTrue(libraries.isPresent(), "JCuda 12.6 runs on NVRTC 12 only");
    Path library = libraries.orElseThrow();
    assertSameOutput(
        DifferentialCompilations.class,
        folder,
        child -> child.env("LD_LIBRARY_PATH", library.getParent()).env("FERROGPU_NVRTC", library));
  }
}
