package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArraySourceNatives;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.HostRange;
import dev.ferrogpu.internal.Region;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Moves the bytes of an array of any size through one small buffer on the host. */
final class Chunks {
  /** A chunk is large enough for several threads to share each copy. */
  private static final int BYTES = 8 << 20;

  /** Reads or fills the first so many bytes of a chunk. */
  interface Use<E extends Exception> {
    void accept(byte[] chunk, int count) throws E;
  }

  private Chunks() {}

  /**
   * A copy on the device of the elements that an array has now, which later writes don't change.
   */
  static final class Frozen implements AutoCloseable {
    final DType dtype;
    final long[] shape;
    final long bytes;
    private final GpuArray elements;
    private long position;

    Frozen(GpuArray array) {
      dtype = array.dtype();
      shape = array.shape();
      bytes = array.size() * dtype.bytes();
      elements = Uploads.replace(array.copy(), copy -> copy.eval().flatten());
    }

    /** Gives all bytes from the first on, in the native order. */
    <E extends Exception> void forEachChunk(Use<E> use) throws E {
      byte[] chunk = new byte[(int) Math.min(BYTES, bytes)];
      for (position = 0; position < bytes; ) {
        int count = (int) Math.min(BYTES, bytes - position);
        readNext(chunk, count);
        use.accept(chunk, count);
      }
    }

    private void readNext(byte[] chunk, int count) {
      long first = position / dtype.bytes();
      position += count;
      GpuArray part = elements.get(Index.range(first, position / dtype.bytes()));
      try {
        part.copyTo(ByteBuffer.wrap(chunk, 0, count).order(ByteOrder.nativeOrder()));
      } finally {
        part.release();
      }
    }

    @Override
    public void close() {
      elements.release();
    }
  }

  /** What an array's bytes mean. */
  @SuppressWarnings("ArrayRecordComponent") // No two are compared.
  record Format(DType dtype, long[] shape, ByteOrder order, boolean isColumnMajor) {
    /** The shape must be one that an array can have. */
    long bytes() {
      return Arrays.stream(shape).reduce(dtype.bytes(), (a, b) -> a * b);
    }
  }

  static GpuArray copy(GpuArray from, GpuArrays to) {
    try (Frozen frozen = new Frozen(from)) {
      Format format = new Format(frozen.dtype, frozen.shape, ByteOrder.nativeOrder(), false);
      return read(to, format, frozen.bytes, frozen::readNext);
    }
  }

  /**
   * An array of the bytes that {@code source} gives. Only so many are {@code certain} to come, so
   * the memory for the rest grows as they do, to at most twice what has come.
   */
  static <E extends Exception> GpuArray read(
      GpuArrays arrays, Format format, long certain, Use<E> source) throws E {
    DType dtype = format.dtype;
    long bytes = format.bytes();
    byte[] chunk = new byte[(int) Math.min(BYTES, bytes)];
    int halvings = 0;
    while (bytes >> halvings > 2 * Math.max(certain, BYTES)) {
      halvings++;
    }
    Handle memory = reserve(arrays, dtype, bytes >> halvings);
    try {
      for (long at = 0; at < bytes; at += BYTES) {
        int count = (int) Math.min(BYTES, bytes - at);
        source.accept(chunk, count);
        if (at + count > (bytes >> halvings) / dtype.bytes() * dtype.bytes()) {
          Handle smaller = memory;
          memory = reserve(arrays, dtype, bytes >> --halvings);
          try {
            region(arrays, memory, 0, at).copyFrom(region(arrays, smaller, 0, at));
          } finally {
            smaller.close();
          }
        }
        ByteBuffer raw = ByteBuffer.wrap(chunk, 0, count).order(format.order);
        Buffer values = format.order == ByteOrder.nativeOrder() ? raw : dtype.carrier.view(raw);
        region(arrays, memory, at, count)
            .upload(HostRange.toRead(values, dtype.carrier, count / dtype.carrier.bytes));
      }
      Handle full = memory;
      return arrays.make(
          (gpu, caller) ->
              ArraySourceNatives.filled(
                  gpu,
                  caller,
                  arrays.device,
                  full,
                  dtype.code(),
                  format.shape,
                  format.isColumnMajor));
    } finally {
      memory.close();
    }
  }

  private static Handle reserve(GpuArrays arrays, DType dtype, long bytes) {
    return ArraySourceNatives.reserve(
        arrays.owner,
        arrays.caller(Block.current()),
        arrays.device,
        dtype.code(),
        bytes / dtype.bytes());
  }

  private static Region region(GpuArrays arrays, Handle memory, long offset, long bytes) {
    return Region.ofMemory(arrays.stream(), memory, offset, bytes, 1, bytes);
  }
}
