package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Span;

/** Device memory of {@code char}s. A kernel takes it as a pointer to {@code unsigned short}. */
public final class CharMemory extends TypedMemory<char[], CharMemory> {
  CharMemory(Span span) {
    super(span, ElementType.CHAR, CharMemory::new);
  }

  /** Queues setting each element to {@code value}. */
  public void fill(char value) {
    fillBits(value);
  }
}
