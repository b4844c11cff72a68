package dev.ferrogpu.internal;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;

/** A new folder for a copy of the library, which only this user can enter. Closing deletes it. */
final class PrivateFolder implements AutoCloseable {
  static final String LIBRARY_NAME = System.mapLibraryName("ferrogpu");

  private static final String PREFIX = "ferrogpu-";
  private static final int WRITABLE_BY_OTHERS = 0b000_010_010;
  private static final int STICKY = 1 << 9;

  private final Path path;

  private PrivateFolder(Path path) {
    this.path = path;
  }

  static PrivateFolder createIn(Path parent) throws IOException {
    if (!isUnix(parent)) {
      deleteLeftovers(parent);
    }
    // With links resolved first, the folders that are checked are the ones that are used.
    return new PrivateFolder(Files.createTempDirectory(parent.toRealPath(), PREFIX));
  }

  /** Windows keeps a loaded library's file until its process ends, so a later one deletes it. */
  static void deleteLeftovers(Path parent) {
    // A younger folder may belong to a JVM that is about to load from it.
    long cutoff = System.currentTimeMillis() - Duration.ofMinutes(10).toMillis();
    File[] leftovers =
        parent
            .toFile()
            .listFiles(
                file -> file.getName().matches(PREFIX + "\\d+") && file.lastModified() < cutoff);
    for (File leftover : Objects.requireNonNullElse(leftovers, new File[0])) {
      new PrivateFolder(leftover.toPath()).close();
    }
  }

  private static boolean isUnix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("unix");
  }

  /** Returns where the library goes. */
  Path library() {
    return path.resolve(LIBRARY_NAME);
  }

  /** Throws if another user could rename this folder, or one above it, and put theirs there. */
  void requireSafeFromOtherUsers() throws IOException {
    if (!isUnix(path)) {
      return; // Windows gives each user a temporary folder of their own.
    }
    // Linux names the process's user; a folder could have been swapped before its owner is read.
    Path process = Path.of("/proc/self");
    int user = attribute(Files.exists(process) ? process : path, "uid");
    // In a user namespace, the system's folders belong to an unmapped id instead of 0.
    int system = attribute(path.getRoot(), "uid");
    for (Path folder = path; folder != null; folder = folder.getParent()) {
      int owner = attribute(folder, "uid");
      if (owner != user && owner != system && owner != 0) {
        throw new IOException(folder + " belongs to another user");
      }
      int mode = attribute(folder, "mode");
      if ((mode & WRITABLE_BY_OTHERS) != 0 && (mode & STICKY) == 0) {
        throw new IOException("other users can replace files in " + folder);
      }
    }
  }

  private static int attribute(Path file, String name) throws IOException {
    return (Integer) Files.getAttribute(file, "unix:" + name);
  }

  /** Never throws: Windows refuses to delete a loaded library, which must not fail the load. */
  @Override
  public void close() {
    library().toFile().delete();
    path.toFile().delete();
  }
}
