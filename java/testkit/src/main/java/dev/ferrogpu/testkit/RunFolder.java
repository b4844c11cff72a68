package dev.ferrogpu.testkit;

import java.nio.file.Path;
import java.util.Optional;

/**
 * The folder that all JVMs of a test run write to. Child JVMs and JVMs that were started by hand
 * have none.
 */
record RunFolder(Path path) {
  static Optional<RunFolder> ofThisJvm() {
    return Optional.ofNullable(System.getProperty("testkit.run")).map(Path::of).map(RunFolder::new);
  }

  /** One line for each test, which {@code scripts/summary.awk} adds up. */
  Path results() {
    return path.resolve("results");
  }

  /** What {@code -XX:LogFile=jvm-%p.log} names in this JVM. */
  Path jvmLog() {
    return path.resolve("jvm-pid" + ProcessHandle.current().pid() + ".log");
  }
}
