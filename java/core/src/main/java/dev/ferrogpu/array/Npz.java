package dev.ferrogpu.array;

import dev.ferrogpu.array.Chunks.Frozen;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** NumPy's {@code .npz} files: a zip with a {@code .npy} file for each array. */
final class Npz {
  private static final String SUFFIX = ".npy";

  private Npz() {}

  static GpuArray load(GpuArrays arrays, Path file, String name) throws IOException {
    try (ZipFile zip = open(file)) {
      Map<String, ZipEntry> entries = entries(zip, Files.size(file));
      ZipEntry entry = entries.get(name);
      if (entry == null) {
        throw new IOException("it has no array \"" + name + "\", only " + entries.keySet());
      }
      return read(arrays, zip, entry);
    } catch (IOException e) {
      throw ArrayFiles.failure("load", file, e);
    }
  }

  static Map<String, GpuArray> loadAll(GpuArrays arrays, Path file) throws IOException {
    Map<String, GpuArray> loaded = new LinkedHashMap<>();
    boolean isComplete = false;
    try (ZipFile zip = open(file)) {
      for (Map.Entry<String, ZipEntry> entry : entries(zip, Files.size(file)).entrySet()) {
        loaded.put(entry.getKey(), read(arrays, zip, entry.getValue()));
      }
      isComplete = true;
      return loaded;
    } catch (IOException e) {
      throw ArrayFiles.failure("load", file, e);
    } finally {
      if (!isComplete) {
        loaded.values().forEach(GpuArray::release);
      }
    }
  }

  static void save(Path file, Map<String, GpuArray> named, boolean compressing) throws IOException {
    Map<String, GpuArray> own = new LinkedHashMap<>();
    named.forEach((name, array) -> own.put(Objects.requireNonNull(name), Npy.checkSaves(array)));
    ArrayFiles.replace(
        file,
        out -> {
          // Closing the zip frees its compressor, but the file must stay open.
          OutputStream buffered =
              new BufferedOutputStream(out, 1 << 16) {
                @Override
                public void close() throws IOException {
                  flush();
                }
              };
          try (ZipOutputStream zip = new ZipOutputStream(buffered)) {
            for (Map.Entry<String, GpuArray> entry : own.entrySet()) {
              try (Frozen array = new Frozen(entry.getValue())) {
                String name = entry.getKey() + SUFFIX;
                zip.putNextEntry(compressing ? new ZipEntry(name) : storedEntry(name, array));
                Npy.write(array, zip);
              }
            }
          }
        });
  }

  /** Such an entry starts with its checksum, so the array comes from the device twice. */
  private static ZipEntry storedEntry(String name, Frozen array) throws IOException {
    CRC32 checksum = new CRC32();
    ZipEntry entry = new ZipEntry(name);
    entry.setMethod(ZipEntry.STORED);
    entry.setSize(
        Npy.write(array, new CheckedOutputStream(OutputStream.nullOutputStream(), checksum)));
    entry.setCrc(checksum.getValue());
    return entry;
  }

  private static GpuArray read(GpuArrays arrays, ZipFile zip, ZipEntry entry) throws IOException {
    try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
      GpuArray array = Npy.read(arrays, in, entry.getSize(), entry.getCompressedSize());
      try {
        // NumPy writes nothing behind the elements, and inflating such a tail could take minutes.
        if (in.read() >= 0 || in.getChecksum().getValue() != entry.getCrc()) {
          throw new IOException("it is damaged: its length or its checksum is wrong");
        }
      } catch (IOException e) {
        array.release();
        throw e;
      }
      return array;
    } catch (IOException e) {
      throw new IOException(entry.getName() + ": " + e.getMessage(), e);
    }
  }

  /** The entries by the names of their arrays. The file really has the bytes that they take. */
  private static Map<String, ZipEntry> entries(ZipFile zip, long fileBytes) throws IOException {
    Map<String, ZipEntry> entries = new LinkedHashMap<>();
    long left = fileBytes;
    try {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        String name = entry.getName().replaceFirst("\\.npy$", "");
        if (entry.getCompressedSize() < 0 || (left -= entry.getCompressedSize()) < 0) {
          throw new IOException("its entries claim more bytes than the file has");
        }
        if (!entry.isDirectory() && entries.put(name, entry) != null) {
          throw new IOException("it has two arrays called \"" + name + "\"");
        }
      }
    } catch (IllegalArgumentException e) {
      throw new IOException("a name or a comment in it is not UTF-8", e);
    }
    return entries;
  }

  private static ZipFile open(Path file) throws IOException {
    if (!file.getFileSystem().equals(FileSystems.getDefault())) {
      throw new IOException("a .npz file must lie in the default file system");
    }
    checkEntryCount(file);
    try {
      return new ZipFile(file.toFile());
    } catch (ZipException
        | IllegalArgumentException
        | IndexOutOfBoundsException
        | NegativeArraySizeException e) {
      throw new IOException("it is damaged, or is no .npz file (" + e.getMessage() + ")", e);
    }
  }

  /** Before Java 24, {@code ZipFile} takes memory for as many entries as a zip64 file claims. */
  private static void checkEntryCount(Path file) throws IOException {
    final int leastEntryBytes = 46;
    try (FileChannel channel = FileChannel.open(file)) {
      long size = channel.size();
      // A locator lies within the last 65 KiB, and gives the place of the record with the count.
      int count = (int) Math.min(size, 65 << 10);
      ByteBuffer tail = bytesAt(channel, size - count, count);
      for (int at = 0; at + 16 <= count; at++) {
        if (tail.getInt(at) != 0x07064b50) {
          continue;
        }
        ByteBuffer end = bytesAt(channel, Math.max(0, Math.min(size, tail.getLong(at + 8))), 40);
        if (end.getInt(0) == 0x06064b50
            && Long.compareUnsigned(end.getLong(32), size / leastEntryBytes) > 0) {
          throw new IOException("it claims more entries than it has room for");
        }
      }
    }
  }

  /** Zeros stand for what lies past the end. */
  private static ByteBuffer bytesAt(FileChannel file, long position, int count) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(count).order(ByteOrder.LITTLE_ENDIAN);
    while (file.read(bytes, position + bytes.position()) > 0) {}
    return bytes;
  }
}
