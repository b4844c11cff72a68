package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Span;

/** Device memory of {@code float}s. A kernel takes it as a pointer to {@code float}. */
public final class FloatMemory extends TypedMemory<float[], FloatMemory> {
  FloatMemory(Span span) {
    super(span, ElementType.FLOAT, FloatMemory::new);
  }

  /** Queues setting each element to {@code value}. */
  public void fill(float value) {
    fillBits(Float.floatToRawIntBits(value));
  }
}
