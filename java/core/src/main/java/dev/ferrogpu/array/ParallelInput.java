package dev.ferrogpu.array;

import dev.ferrogpu.internal.Parallel;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Reads a file with several threads, since one alone is far slower than the copy to a device. */
final class ParallelInput extends InputStream {
  private final FileChannel file;
  private final long size;
  private long position;

  ParallelInput(FileChannel file, long size) {
    this.file = file;
    this.size = size;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] to, int offset, int length) throws IOException {
    int count = (int) Math.min(length, size - position);
    long origin = position - offset;
    try {
      Parallel.inParts(
          count, 1, (start, end) -> fill(ByteBuffer.wrap(to, offset + start, end - start), origin));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    position += count;
    return count == 0 && length > 0 ? -1 : count;
  }

  /** The first byte of the part's array stands for that at {@code origin} in the file. */
  private void fill(ByteBuffer part, long origin) {
    try {
      while (part.hasRemaining()) {
        if (file.read(part, origin + part.position()) < 0) {
          throw new EOFException("it was shortened while it was read");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
