package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArraySourceNatives;
import dev.ferrogpu.internal.Wire.ArrayDistribution;
import dev.ferrogpu.internal.Wire.ArrayDraw;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Random arrays from the counter-based generator Philox4x32-10. Each call takes the next stream of
 * the seed, so the same calls give the same integers and uniform numbers on every device, and the
 * same normal numbers to within a few millionths. It is not for cryptography.
 */
public final class GpuRandom {
  private final GpuArrays arrays;
  private final long seed;
  private final AtomicLong streams = new AtomicLong();

  /** The loop in whose step this was made. It then starts anew in each round. */
  private final @Nullable Loop madeIn = Loop.current();

  GpuRandom(GpuArrays arrays, long seed) {
    this.arrays = arrays;
    this.seed = seed;
  }

  /** Floats from 0 up to 1, without it. */
  public GpuArray uniform(DType dtype, long... shape) {
    return draw(ArrayDistribution.UNIFORM, dtype, 0, 0, shape);
  }

  /** As {@link #uniform(DType, long...)}. */
  public GpuArray uniform(DType dtype, int... shape) {
    return uniform(dtype, Words.longs(shape));
  }

  /** Floats with a mean of 0 and a variance of 1. */
  public GpuArray normal(DType dtype, long... shape) {
    return draw(ArrayDistribution.NORMAL, dtype, 0, 0, shape);
  }

  /** As {@link #normal(DType, long...)}. */
  public GpuArray normal(DType dtype, int... shape) {
    return normal(dtype, Words.longs(shape));
  }

  /** Integers from {@code low} up to {@code high}, without it. */
  public GpuArray integers(DType dtype, Number low, Number high, long... shape) {
    return draw(ArrayDistribution.INTEGERS, dtype, Words.whole(low), Words.whole(high), shape);
  }

  /** As {@link #integers(DType, Number, Number, long...)}. */
  public GpuArray integers(DType dtype, Number low, Number high, int... shape) {
    return integers(dtype, low, high, Words.longs(shape));
  }

  /** Returns the first of so many streams. */
  long takeStreams(long count) {
    return streams.getAndAdd(count);
  }

  private GpuArray draw(int distribution, DType dtype, long low, long high, long[] shape) {
    Loop loop = Loop.current();
    Loop.Streams own = loop == null || loop.equals(madeIn) ? null : loop.streamsOf(this);
    long[] draw =
        own == null
            ? ArrayDraw.pack(distribution, seed, takeStreams(1), -1, low, high)
            : ArrayDraw.pack(distribution, seed, own.next(), own.inRound(), low, high);
    return arrays.make(
        (gpu, caller) ->
            ArraySourceNatives.random(gpu, caller, arrays.device, dtype.code(), draw, shape));
  }
}
