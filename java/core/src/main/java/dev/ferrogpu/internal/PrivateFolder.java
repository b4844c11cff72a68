package dev.ferrogpu.internal;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A new folder that only this user can enter, deleted with its files on close. */
final class PrivateFolder implements AutoCloseable {
  private static final int WRITABLE_BY_OTHERS = 0b000_010_010;
  private static final int STICKY = 1 << 9;

  private final Path path;

  private PrivateFolder(Path path) {
    this.path = path;
  }

  static PrivateFolder createIn(Path parent) throws IOException {
    // With links resolved first, the folders that are checked are the ones that are used.
    return new PrivateFolder(Files.createTempDirectory(parent.toRealPath(), "ferrogpu-"));
  }

  Path resolve(String name) {
    return path.resolve(name);
  }

  /** Throws if another user could rename this folder, or one above it, and put theirs there. */
  void requireSafeFromOtherUsers() throws IOException {
    if (!path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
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
    File folder = path.toFile();
    File[] files = folder.listFiles();
    if (files != null) {
      for (File file : files) {
        file.delete();
      }
    }
    folder.delete();
  }
}
