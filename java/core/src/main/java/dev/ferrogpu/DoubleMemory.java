package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Span;

/** Device memory of {@code double}s. A kernel takes it as a pointer to {@code double}. */
public final class DoubleMemory extends TypedMemory<double[], DoubleMemory> {
  DoubleMemory(Span span) {
    super(span, ElementType.DOUBLE, DoubleMemory::new);
  }

  /** Queues setting each element to {@code value}. */
  public void fill(double value) {
    fillBits(Double.doubleToRawLongBits(value));
  }
}
