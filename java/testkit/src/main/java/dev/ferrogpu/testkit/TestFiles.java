package dev.ferrogpu.testkit;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the files that the build gives to tests. */
public final class TestFiles {
  private TestFiles() {}

  /** Returns the library compiled from {@code tests/doubles/<name>}. */
  public static Path driverDouble(String name) {
    return folder("ferrogpu.test.doubles").resolve("lib" + name + ".so");
  }

  /** Returns the root of the source tree, for tests tagged {@link Tags#CHECKOUT}. */
  public static Path checkout() {
    return folder("ferrogpu.test.checkout");
  }

  /** Returns the homes of further JDKs to try, from {@code FERROGPU_TEST_JDKS}, a path list. */
  public static List<Path> otherJdks() {
    return Stream.of(
            System.getenv().getOrDefault("FERROGPU_TEST_JDKS", "").split(File.pathSeparator))
        .filter(home -> !home.isEmpty())
        .map(Path::of)
        .toList();
  }

  private static Path folder(String property) {
    return Path.of(Objects.requireNonNull(System.getProperty(property), property + " is not set"));
  }
}
