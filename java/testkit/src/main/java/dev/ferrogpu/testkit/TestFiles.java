package dev.ferrogpu.testkit;

import java.nio.file.Path;
import java.util.Objects;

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

  private static Path folder(String property) {
    return Path.of(Objects.requireNonNull(System.getProperty(property), property + " is not set"));
  }
}
