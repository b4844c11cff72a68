package jcuda.jcufft;

import static jcuda.jcufft.cufftType.CUFFT_C2R;
import static jcuda.jcufft.cufftType.CUFFT_D2Z;
import static jcuda.jcufft.cufftType.CUFFT_R2C;
import static jcuda.jcufft.cufftType.CUFFT_Z2D;

import java.util.Arrays;

/**
 * How far a plan reaches into its input and output, in floats or doubles.
 *
 * @param gaps whether the output may have numbers within that reach which the plan doesn't write
 */
record Layout(int type, long input, long output, boolean gaps) {
  /** One side of cuFFT's advanced data layout. */
  @SuppressWarnings("ArrayRecordComponent") // It lives for one call, and is never compared.
  record Strides(long[] embed, long stride, long distance) {
    /** Returns the elements from the first of the batch to just past its last. */
    long reach(long batch, long[] size) {
      long last = 0;
      for (int axis = 0; axis < size.length; axis++) {
        last = last * embed[axis] + size[axis] - 1;
      }
      return (batch - 1) * distance + last * stride + 1;
    }

    static Strides packed(long[] size) {
      return new Strides(size, 1, Arrays.stream(size).reduce(1, (a, b) -> a * b));
    }
  }

  static Layout packed(int type, long batch, long[] size) {
    Strides in = Strides.packed(writesReal(type) ? halved(size) : size);
    Strides out = Strides.packed(readsReal(type) ? halved(size) : size);
    Layout layout = strided(type, batch, size, in, out);
    return new Layout(type, layout.input, layout.output, false);
  }

  static Layout strided(int type, long batch, long[] size, Strides in, Strides out) {
    long input = in.reach(batch, writesReal(type) ? halved(size) : size);
    long output = out.reach(batch, readsReal(type) ? halved(size) : size);
    return new Layout(
        type, readsReal(type) ? input : 2 * input, writesReal(type) ? output : 2 * output, true);
  }

  private static boolean readsReal(int type) {
    return type == CUFFT_R2C || type == CUFFT_D2Z;
  }

  private static boolean writesReal(int type) {
    return type == CUFFT_C2R || type == CUFFT_Z2D;
  }

  /** The spectrum of real numbers is symmetric, so cuFFT keeps only half of the last axis. */
  private static long[] halved(long[] size) {
    long[] half = size.clone();
    half[half.length - 1] = half[half.length - 1] / 2 + 1;
    return half;
  }
}
