package dev.ferrogpu.testkit;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;

/** The outside programs, libraries and headers that device tests compare with. */
public final class Oracles {
  private Oracles() {}

  /** Skips the test if {@code what} is not installed. In CI, which installs it, the test fails. */
  public static void require(boolean installed, String what) {
    if (System.getenv("FERROGPU_TEST_REQUIRE_ORACLES") != null) {
      assertTrue(installed, what + " is not installed");
    }
    assumeTrue(installed, what + " is not installed");
  }

  /** Returns whether the command can be started, and succeeds. */
  public static boolean works(String... command) {
    return Child.run(new ProcessBuilder(withEnv(command)), Duration.ofSeconds(60)).exitCode() == 0;
  }

  /** Runs a command that must succeed, and returns what it printed. */
  public static String output(String... command) {
    return Child.run(new ProcessBuilder(command), Duration.ofSeconds(90)).assertSuccess().out();
  }

  /** Returns a file from the test resources of {@code neighbour}'s package. */
  public static String resource(Class<?> neighbour, String name) {
    try (InputStream in = Objects.requireNonNull(neighbour.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a driver double that exports {@code symbol} only if {@code headers} were installed. */
  public static Path driverDouble(String name, String symbol, String headers) throws IOException {
    Path library = TestFiles.driverDouble(name);
    require(Files.readString(library, StandardCharsets.ISO_8859_1).contains(symbol), headers);
    return library;
  }

  /** With {@code env} in front, a missing program gives an exit code instead of an exception. */
  private static String[] withEnv(String[] command) {
    String[] longer = new String[command.length + 1];
    longer[0] = "env";
    System.arraycopy(command, 0, longer, 1, command.length);
    return longer;
  }
}
