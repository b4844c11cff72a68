package dev.ferrogpu.cli.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;

/** Builds a PNG chunk by chunk, so that tests don't depend on the library that reads it. */
final class PngFile {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  PngFile(int width, int height, int depth, int colorType) {
    bytes.writeBytes(HexFormat.of().parseHex("89504e470d0a1a0a"));
    chunk("IHDR", "%08x%08x%02x%02x000000".formatted(width, height, depth, colorType));
  }

  /** Adds a chunk, unless {@code hex} is empty. */
  PngFile chunk(String type, String hex) {
    return hex.isEmpty() ? this : chunk(type, HexFormat.of().parseHex(hex));
  }

  /** Ends the file with {@code count} rows of the same samples. */
  byte[] rows(int count, String hex) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(packed)) {
      out.write(HexFormat.of().parseHex(("00" + hex).repeat(count)));
    }
    return chunk("IDAT", packed.toByteArray()).chunk("IEND", new byte[0]).bytes.toByteArray();
  }

  private PngFile chunk(String type, byte[] data) {
    ByteBuffer chunk = ByteBuffer.allocate(data.length + 12);
    chunk.putInt(data.length).put(type.getBytes(US_ASCII)).put(data);
    CRC32 crc = new CRC32();
    crc.update(chunk.array(), 4, data.length + 4);
    bytes.writeBytes(chunk.putInt((int) crc.getValue()).array());
    return this;
  }
}
