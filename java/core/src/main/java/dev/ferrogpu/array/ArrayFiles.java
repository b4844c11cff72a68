package dev.ferrogpu.array;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/** What {@link Npy} and {@link Npz} share. */
final class ArrayFiles {
  interface Writer {
    void writeTo(OutputStream out) throws IOException;
  }

  private ArrayFiles() {}

  /** A file that is there stays as it was, unless all of the new one is written. */
  static void replace(Path file, Writer writer) throws IOException {
    try {
      boolean exists = Files.exists(file);
      if (exists && !Files.isRegularFile(file)) {
        throw new IOException("it is no regular file");
      }
      // A link keeps leading to the new file.
      Path target = exists ? file.toRealPath() : file;
      long unique = ThreadLocalRandom.current().nextLong();
      Path partial = target.resolveSibling(".ferrogpu-" + Long.toHexString(unique) + ".part");
      try {
        try (FileChannel channel = FileChannel.open(partial, CREATE_NEW, WRITE)) {
          if (exists && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
            Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(target));
          }
          writer.writeTo(Channels.newOutputStream(channel));
          if (exists) {
            // Otherwise a power cut could leave neither the old file nor the new one.
            channel.force(false);
          }
        }
        Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException | RuntimeException | Error e) {
        Files.deleteIfExists(partial);
        throw e;
      }
    } catch (IOException e) {
      throw failure("save", file, e);
    }
  }

  static IOException failure(String action, Path file, Exception cause) {
    String reason = cause instanceof FileSystemException e ? e.getReason() : cause.getMessage();
    if (cause instanceof NoSuchFileException) {
      reason = "no such file or directory";
    }
    return new IOException(
        "can't %s %s: %s".formatted(action, file, reason == null ? cause : reason), cause);
  }
}
