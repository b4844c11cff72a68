package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Span;

/** Device memory of {@code boolean}s. A kernel takes it as a pointer to {@code bool}. */
public final class BooleanMemory extends TypedMemory<boolean[], BooleanMemory> {
  BooleanMemory(Span span) {
    super(span, ElementType.BOOLEAN, BooleanMemory::new);
  }

  /** Queues setting each element to {@code value}. */
  public void fill(boolean value) {
    fillBits(value ? 1 : 0);
  }
}
