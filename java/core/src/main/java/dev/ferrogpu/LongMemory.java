package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Span;

/** Device memory of {@code long}s. A kernel takes it as a pointer to a 64-bit integer. */
public final class LongMemory extends TypedMemory<long[], LongMemory> {
  LongMemory(Span span) {
    super(span, ElementType.LONG, LongMemory::new);
  }

  /** Queues setting each element to {@code value}. */
  public void fill(long value) {
    fillBits(value);
  }
}
