package dev.ferrogpu.testkit.runner;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;

/** One module's tests, as the build describes them in a plan file. */
record Suite(Path classes, Path directory, String classPath, List<String> jvmArgs) {
  /** Reads a plan, whose paths are absolute or relative to its folder. */
  static Suite read(Path file) {
    Properties plan = new Properties();
    try (Reader reader = Files.newBufferedReader(file)) {
      plan.load(reader);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Path folder = file.toAbsolutePath().resolveSibling("");
    return new Suite(
        folder.resolve(plan.getProperty("classes")).normalize(),
        folder.resolve(plan.getProperty("directory")).normalize(),
        plan.getProperty("classPath")
            .lines()
            .map(entry -> folder.resolve(entry).normalize().toString())
            .collect(joining(File.pathSeparator)),
        plan.getProperty("jvmArgs").lines().toList());
  }
}
