package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Span;

/**
 * Device memory of {@code short}s. A kernel takes it as a pointer to {@code short}, {@code unsigned
 * short} or {@code half}.
 */
public final class ShortMemory extends TypedMemory<short[], ShortMemory> {
  ShortMemory(Span span) {
    super(span, ElementType.SHORT, ShortMemory::new);
  }

  /** Queues setting each element to {@code value}. */
  public void fill(short value) {
    fillBits(value);
  }
}
