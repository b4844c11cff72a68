package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Span;

/**
 * Device memory of {@code int}s. A kernel takes it as a pointer to {@code int} or {@code unsigned
 * int}.
 */
public final class IntMemory extends TypedMemory<int[], IntMemory> {
  IntMemory(Span span) {
    super(span, ElementType.INT, IntMemory::new);
  }

  /** Queues setting each element to {@code value}. */
  public void fill(int value) {
    fillBits(value);
  }
}
