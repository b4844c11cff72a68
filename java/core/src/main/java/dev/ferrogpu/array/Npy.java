package dev.ferrogpu.array;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ferrogpu.array.Chunks.Format;
import dev.ferrogpu.array.Chunks.Frozen;
import dev.ferrogpu.internal.ArrayRuleNatives;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * NumPy's {@code .npy} files: a magic string, a version, a header in Python's notation, and the
 * elements.
 */
final class Npy {
  private static final String MAGIC = "\u0093NUMPY";

  /** NumPy's own limit. */
  private static final int LONGEST_HEADER = 10_000;

  /** The JDK keeps a native buffer for each thread, which is as large as its longest write. */
  private static final int LONGEST_WRITE = 1 << 20;

  private static final Pattern DESCR = Pattern.compile("'descr':(\\[|'[^']*')");
  private static final Pattern ORDER = Pattern.compile("'fortran_order':(True|False)[,}]");
  private static final Pattern SHAPE = Pattern.compile("'shape':\\(([^)]*)\\)");

  private Npy() {}

  static GpuArray load(GpuArrays arrays, Path file) throws IOException {
    // For a file within a jar, FileChannel.open would write a copy beside that jar.
    try (SeekableByteChannel channel = Files.newByteChannel(file)) {
      long size = channel.size();
      InputStream input =
          channel instanceof FileChannel own
              ? new ParallelInput(own, size)
              : Channels.newInputStream(channel);
      return read(arrays, input, size, size);
    } catch (IOException e) {
      throw ArrayFiles.failure("load", file, e);
    }
  }

  static void save(Path file, GpuArray array) throws IOException {
    try (Frozen frozen = new Frozen(checkSaves(array))) {
      ArrayFiles.replace(file, out -> write(frozen, out));
    }
  }

  static GpuArray checkSaves(GpuArray array) {
    if (array.dtype() == DType.BFLOAT16) {
      throw new IllegalArgumentException(
          "NumPy's files have no bfloat16. Save astype(FLOAT32), which is exact, and take"
              + " astype(BFLOAT16) after loading");
    }
    return array;
  }

  /** Returns how many bytes it has written. */
  static long write(Frozen array, OutputStream out) throws IOException {
    StringBuilder text = new StringBuilder("{'descr': '<" + code(array.dtype));
    text.append("', 'fortran_order': False, 'shape': (");
    Arrays.stream(array.shape).forEach(length -> text.append(length).append(", "));
    text.append("), }");
    // The elements start at a multiple of 64 bytes.
    text.append(" ".repeat(-(MAGIC.length() + 5 + text.length()) & 63)).append('\n');
    char[] versionAndLength = {1, 0, (char) (text.length() & 0xff), (char) (text.length() >> 8)};
    byte[] header = (MAGIC + new String(versionAndLength) + text).getBytes(ISO_8859_1);
    out.write(header);
    array.forEachChunk(
        (chunk, count) -> {
          for (int at = 0; at < count; at += LONGEST_WRITE) {
            out.write(chunk, at, Math.min(LONGEST_WRITE, count - at));
          }
        });
    return header.length + array.bytes;
  }

  /** The stream says that it has {@code size} bytes, of which so many are {@code certain}. */
  static GpuArray read(GpuArrays arrays, InputStream in, long size, long certain)
      throws IOException {
    String start = new String(in.readNBytes(MAGIC.length() + 2), ISO_8859_1);
    if (!start.startsWith(MAGIC) || start.length() < MAGIC.length() + 2) {
      throw new IOException(
          "it doesn't start as a .npy file does"
              + (start.startsWith("PK") ? ", but as a .npz file, which loadAll reads" : ""));
    }
    int major = start.charAt(MAGIC.length());
    int minor = start.charAt(MAGIC.length() + 1);
    if (major < 1 || major > 3 || minor != 0) {
      throw new IOException("its version " + major + "." + minor + " is unknown");
    }
    byte[] lengthBytes = takeFromHeader(in, major == 1 ? 2 : 4);
    long length =
        ByteBuffer.wrap(Arrays.copyOf(lengthBytes, 8)).order(ByteOrder.LITTLE_ENDIAN).getLong();
    // The type comes first, so even a header that is too long says whether it is structured.
    String header =
        new String(takeFromHeader(in, (int) Math.min(length, LONGEST_HEADER)), ISO_8859_1)
            .replaceAll("\\s", "")
            .replace('"', '\'');
    String descr = field(header, DESCR, "descr").replace("'", "");
    DType dtype = typeOf(descr);
    if (length > LONGEST_HEADER) {
      throw new IOException(
          "its header of %d bytes is over the limit of %d".formatted(length, LONGEST_HEADER));
    }
    Format format =
        new Format(
            dtype,
            shapeOf(field(header, SHAPE, "shape")),
            descr.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN,
            field(header, ORDER, "fortran_order").equals("True"));
    long present = size - start.length() - lengthBytes.length - length;
    if (present < format.bytes()) {
      throw tooShort(format, "only " + Math.max(present, 0));
    }
    return Chunks.read(
        arrays,
        format,
        certain,
        (chunk, count) -> {
          if (in.readNBytes(chunk, 0, count) < count) {
            throw tooShort(format, "fewer");
          }
        });
  }

  private static IOException tooShort(Format format, String present) {
    return new IOException(
        "%s %s takes %d bytes, but it has %s"
            .formatted(format.dtype(), Arrays.toString(format.shape()), format.bytes(), present));
  }

  private static byte[] takeFromHeader(InputStream in, int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw new IOException("it ends within its header");
    }
    return bytes;
  }

  private static String field(String header, Pattern pattern, String name) throws IOException {
    Matcher found = pattern.matcher(header);
    if (!found.find()) {
      throw new IOException("its header has no plain '" + name + "'");
    }
    return found.group(1);
  }

  private static String code(DType dtype) {
    // NumPy's letter for each kind is the first of its name.
    return dtype.toString().substring(0, 1) + dtype.bytes();
  }

  private static DType typeOf(String descr) throws IOException {
    String code = descr.replaceFirst("^[<>|=]", "");
    for (DType dtype : DType.values()) {
      if (dtype != DType.BFLOAT16 && code.equals(code(dtype))) {
        return dtype;
      }
    }
    if (code.equals("[")) {
      throw new IOException(
          "it is a structured array, whose elements have fields. Save each field as an array");
    }
    String kind =
        switch (code.isEmpty() ? ' ' : code.charAt(0)) {
          case 'O' -> "pickled Python objects";
          case 'U', 'S', 'a' -> "strings";
          case 'M' -> "dates (datetime64). Save their astype('int64')";
          case 'm' -> "durations (timedelta64). Save their astype('int64')";
          case 'V' -> "raw bytes. If they are ml_dtypes' bfloat16, save their astype('float32')";
          default -> "of a type that no array has";
        };
    throw new IOException("its elements, \"%s\", are %s".formatted(descr, kind));
  }

  private static long[] shapeOf(String text) throws IOException {
    long[] shape;
    try {
      // Python 2 wrote an L after a long.
      shape =
          text.isEmpty()
              ? new long[0]
              : Arrays.stream(text.replace("L", "").split(","))
                  .mapToLong(Long::parseLong)
                  .toArray();
      // This fails unless an array can have the shape.
      ArrayRuleNatives.broadcast(shape, shape);
    } catch (NumberFormatException e) {
      throw new IOException("its shape is not a list of integers", e);
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
    return shape;
  }
}
