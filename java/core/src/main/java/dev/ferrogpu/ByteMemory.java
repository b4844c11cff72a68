package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Span;

/**
 * Device memory of {@code byte}s. A kernel takes it as a pointer to {@code char} or {@code unsigned
 * char}.
 */
public final class ByteMemory extends TypedMemory<byte[], ByteMemory> {
  ByteMemory(Span span) {
    super(span, ElementType.BYTE, ByteMemory::new);
  }

  /** Queues setting each element to {@code value}. */
  public void fill(byte value) {
    fillBits(value);
  }
}
