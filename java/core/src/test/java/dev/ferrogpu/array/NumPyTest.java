package dev.ferrogpu.array;

import static dev.ferrogpu.internal.Wire.ArrayTarget.ANY_GPU;
import static dev.ferrogpu.internal.Wire.ArrayTarget.MINIMAL_GPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Oracles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Seeded random programs give NumPy's and SciPy's results. Each compiles kernels of its own, so by
 * default each family has one. {@code -Darrays.cases}, {@code .size}, {@code .seed} and {@code
 * .families} ask for others.
 *
 * <p>Hundreds of cases outlast the usual timeout, so the limit that counts grows with their number.
 */
@Timeout(value = 2, unit = TimeUnit.HOURS)
class NumPyTest {
  private static final String PYTHON =
      System.getenv().getOrDefault("FERROGPU_TEST_NUMPY_PYTHON", "python3");
  private static final String FILES =
      "case creation elementwise fourier grouping indexing linear_algebra ordering reduction shape"
          + " signal sparse";

  @GpuTest
  void eachFamilyAgrees(Gpu gpu, @TempDir Path folder) throws IOException {
    compare(GpuArrays.of(gpu), folder, "");
  }

  /**
   * On a processor this runs the groups and barriers of a GPU, and on CUDA it leaves out cuBLAS.
   */
  @GpuTest
  void theKernelsOfAnyGpuAgree(Gpu gpu, @TempDir Path folder) throws IOException {
    compare(GpuArrays.asOn(ANY_GPU, gpu), folder, "sums filtering bincount matmul");
  }

  @GpuTest
  void theKernelsOfAMinimalGpuAgree(Gpu gpu, @TempDir Path folder) throws IOException {
    compare(GpuArrays.asOn(MINIMAL_GPU, gpu), folder, "cumsum scatter histogram sorting");
  }

  private static void compare(GpuArrays arrays, Path folder, String usualFamilies)
      throws IOException {
    Oracles.require(
        Oracles.works(PYTHON, "-c", "import numpy.exceptions, scipy"), "NumPy 2 and SciPy");
    Path script = folder.resolve("numpy_cases.py");
    Files.writeString(script, Oracles.resource(NumPyTest.class, "numpy_cases.py"));
    Files.createDirectory(folder.resolve("cases"));
    for (String name : FILES.split(" ", -1)) {
      String file = "cases/" + name + ".py";
      Files.writeString(folder.resolve(file), Oracles.resource(NumPyTest.class, file));
    }
    String settings =
        String.join(
            " ",
            arrays.gpu().device().supportsFp64() ? "float64" : "float32",
            System.getProperty("arrays.seed", "1"),
            System.getProperty("arrays.cases", "each"),
            System.getProperty("arrays.size", "50000"),
            System.getProperty("arrays.families", usualFamilies).replace(',', ' '));

    int cases = Integer.parseInt(python(script, "write", settings).strip());
    assertTimeoutPreemptively(
        Duration.ofSeconds(Math.max(120, 5L * cases)),
        () -> IntStream.range(0, cases).parallel().forEach(number -> run(arrays, folder, number)));
    assertEquals("", python(script, "check", settings));
  }

  private static String python(Path script, String action, String settings) {
    Stream<String> start = Stream.of(PYTHON, script.toString(), action, script.getParent() + "");
    return Oracles.output(
        Stream.concat(start, Stream.of(settings.split(" "))).toArray(String[]::new));
  }

  private static void run(GpuArrays arrays, Path folder, int number) {
    try {
      try {
        Script.run(arrays, folder, number).save(folder.resolve(number + ".npy"));
      } catch (ReflectiveOperationException | RuntimeException e) {
        Files.writeString(
            folder.resolve(number + ".error"), "" + (e.getCause() == null ? e : e.getCause()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
