package dev.ferrogpu.bench.entrant;

import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * One library's small cuBLAS calls, on a square {@code x} of ones and a {@code y} of its size.
 *
 * @param saxpy adds so many numbers of {@code x} to {@code y}
 * @param sgemm sets {@code y} to the square of {@code x}
 * @param download waits for the device, and gives {@code y}
 */
record BlasCalls(IntConsumer saxpy, Runnable sgemm, Supplier<float[]> download) {
  static final int SIDE = 16;
  static final int FLOATS = SIDE * SIDE;

  static float[] filled(float value) {
    float[] values = new float[FLOATS];
    Arrays.fill(values, value);
    return values;
  }

  void time(Meter meter, Runnable finish) {
    meter.time("blas.empty", () -> saxpy.accept(0), 1, finish);
    meter.time("blas.saxpy", () -> saxpy.accept(FLOATS), 1, finish);
    meter.time("blas.sgemm", sgemm, 1, finish);
    meter.verify("blas.sgemm", Arrays.equals(filled(SIDE), download.get()));
    saxpy.accept(FLOATS);
    meter.verify("blas.saxpy", Arrays.equals(filled(SIDE + 1), download.get()));
  }
}
