package dev.ferrogpu.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** Writes the files that commands produce. */
final class OutputFiles {
  private OutputFiles() {}

  /**
   * Writes a file whole or not at all, and makes its folder. Many programs compile only when the
   * output is absent, and would load half a file for ever.
   */
  static void write(Path file, byte[] bytes) throws IOException {
    try {
      boolean exists = Files.exists(file);
      if (exists && !Files.isRegularFile(file)) {
        Files.write(file, bytes);
        return;
      }
      Path target = exists ? file.toRealPath() : file.toAbsolutePath();
      Path folder = target.getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Path partial = target.resolveSibling("." + UUID.randomUUID());
      try {
        Files.move(Files.write(partial, bytes), target, ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    } catch (IOException e) {
      throw new IOException("can't write " + file + " (" + e + ")", e);
    }
  }
}
