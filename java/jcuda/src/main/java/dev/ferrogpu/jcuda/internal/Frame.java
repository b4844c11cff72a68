package dev.ferrogpu.jcuda.internal;

import dev.ferrogpu.internal.JcudaNatives;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/**
 * Native memory for the arguments of one call, so that only numbers cross JNI. It comes from a
 * block that each thread keeps, and from the native heap beyond that. Every access is
 * bounds-checked.
 */
public final class Frame implements AutoCloseable {
  private static final int BLOCK_BYTES = 2048;
  private static final int LEAST_CHUNK_BYTES = 32 << 10;
  private static final long MOST_BYTES = Integer.MAX_VALUE - 16;

  // A block starts with its own address and a flag. Threads thus hold a JDK class only, and don't
  // keep this library's class loader alive.
  private static final int BUSY = 8;
  private static final int HEADER_BYTES = 16;
  private static final ThreadLocal<ByteBuffer> BLOCKS = ThreadLocal.withInitial(Frame::newBlock);

  private final ByteBuffer block;
  private final long blockStart;

  /** The block or the chunk that was used last. */
  private ByteBuffer window;

  private long windowStart;
  private long free;
  private long end;
  private @Nullable TreeMap<Long, ByteBuffer> chunks;
  private @Nullable List<Object> kept;
  private @Nullable List<Runnable> deliveries;

  private Frame(ByteBuffer block) {
    this.block = window = block;
    blockStart = windowStart = block.getLong(0);
    free = blockStart + HEADER_BYTES;
    end = blockStart + block.capacity();
    block.put(BUSY, (byte) 1);
  }

  private static ByteBuffer newBlock() {
    ByteBuffer block = ByteBuffer.allocateDirect(BLOCK_BYTES).order(ByteOrder.nativeOrder());
    return block.putLong(0, JcudaNatives.addressOf(block));
  }

  /** Opens a frame that this thread closes before its call returns. */
  public static Frame open() {
    ByteBuffer block = BLOCKS.get();
    return block.get(BUSY) == 0 ? new Frame(block) : lasting();
  }

  /** Opens a frame that may outlive the call, and be closed on any thread. */
  public static Frame lasting() {
    return new Frame(ByteBuffer.allocate(HEADER_BYTES));
  }

  /** Returns the address of {@code bytes} zeros, aligned to 8 bytes. */
  public long allocate(long bytes) {
    long address = reserve(bytes);
    // Chunks start out zeroed, and are not used twice.
    if (chunks == null) {
      for (int index = (int) (address - blockStart); index < free - blockStart; index += 8) {
        block.putLong(index, 0);
      }
    }
    return address;
  }

  /** As {@link #allocate}, for a caller that writes all that the driver will read. */
  public long reserve(long bytes) {
    if (bytes < 0 || bytes > MOST_BYTES) {
      throw new IllegalArgumentException(
          "An argument of " + bytes + " bytes exceeds the limit of 2 GiB");
    }
    long size = Math.max(8, (bytes + 7) & ~7);
    if (size > end - free) {
      grow((int) Math.max(size, LEAST_CHUNK_BYTES));
    }
    long address = free;
    free += size;
    return address;
  }

  private void grow(int bytes) {
    long start = JcudaNatives.allocate(bytes);
    if (chunks == null) {
      chunks = new TreeMap<>();
    }
    chunks.put(start, PointerAccess.view(start, bytes));
    free = start;
    end = start + bytes;
  }

  /** Returns the buffer that the last {@link #index} counts in, for many accesses. */
  public ByteBuffer window() {
    return window;
  }

  /** Moves the window over {@code address}, and returns that address's index in it. */
  public int index(long address) {
    if (address < windowStart || address - windowStart >= window.capacity()) {
      boolean inBlock = address >= blockStart && address - blockStart < block.capacity();
      Map.Entry<Long, ByteBuffer> chunk =
          inBlock || chunks == null ? null : chunks.floorEntry(address);
      window = chunk == null ? block : chunk.getValue();
      windowStart = chunk == null ? blockStart : chunk.getKey();
    }
    return Math.toIntExact(address - windowStart);
  }

  /** Writes to memory of this frame. */
  public void putByte(long address, byte value) {
    int index = index(address);
    window.put(index, value);
  }

  /** Reads memory of this frame. */
  public byte getByte(long address) {
    int index = index(address);
    return window.get(index);
  }

  /** Writes to memory of this frame. */
  public void putShort(long address, short value) {
    int index = index(address);
    window.putShort(index, value);
  }

  /** Reads memory of this frame. */
  public short getShort(long address) {
    int index = index(address);
    return window.getShort(index);
  }

  /** Writes to memory of this frame. */
  public void putInt(long address, int value) {
    int index = index(address);
    window.putInt(index, value);
  }

  /** Reads memory of this frame. */
  public int getInt(long address) {
    int index = index(address);
    return window.getInt(index);
  }

  /** Writes to memory of this frame. */
  public void putLong(long address, long value) {
    int index = index(address);
    window.putLong(index, value);
  }

  /** Reads memory of this frame. */
  public long getLong(long address) {
    int index = index(address);
    return window.getLong(index);
  }

  /** Writes to memory of this frame. */
  public void putFloat(long address, float value) {
    int index = index(address);
    window.putFloat(index, value);
  }

  /** Reads memory of this frame. */
  public float getFloat(long address) {
    int index = index(address);
    return window.getFloat(index);
  }

  /** Writes {@code length} bytes of {@code source} to memory of this frame. */
  public void putBytes(long address, byte[] source, int offset, int length) {
    int index = index(address);
    window.put(index, source, offset, length);
  }

  /** Reads {@code length} bytes of this frame into the start of {@code target}. */
  public void getBytes(long address, byte[] target, int length) {
    int index = index(address);
    window.get(index, target, 0, length);
  }

  /** Returns the address of a copy of {@code bytes} that a NUL ends. */
  public long terminated(byte[] bytes) {
    long address = allocate(bytes.length + 1L);
    putBytes(address, bytes, 0, bytes.length);
    return address;
  }

  /** Returns the address of {@code text} as a C string in UTF-8. */
  public long text(@Nullable String text, String name) {
    return terminated(Checks.text(text, name).getBytes(StandardCharsets.UTF_8));
  }

  /** Keeps the collector from freeing {@code object} while this frame is open. */
  public void keep(Object object) {
    if (kept == null) {
      kept = new ArrayList<>();
    }
    kept.add(object);
  }

  /** Adds a step that carries a result from this frame back to Java. */
  public void onDelivery(Runnable delivery) {
    if (deliveries == null) {
      deliveries = new ArrayList<>();
    }
    deliveries.add(delivery);
  }

  /** Carries the results back to Java. */
  public void deliver() {
    if (deliveries != null) {
      deliveries.forEach(Runnable::run);
    }
  }

  @Override
  @SuppressWarnings("ReachabilityFenceUsage") // Callers reach this through try-with-resources.
  public void close() {
    block.put(BUSY, (byte) 0);
    Reference.reachabilityFence(kept);
    if (chunks != null) {
      chunks.forEach((start, chunk) -> JcudaNatives.free(start, chunk.capacity()));
      chunks = null;
      window = block;
      windowStart = blockStart;
    }
  }
}
