package dev.ferrogpu.bench.arrays;

import static dev.ferrogpu.array.DType.FLOAT16;
import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.FLOAT64;
import static dev.ferrogpu.array.DType.INT64;
import static dev.ferrogpu.array.DType.UINT8;
import static dev.ferrogpu.array.Index.ALL;

import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.GpuRandom;
import dev.ferrogpu.array.Index;
import dev.ferrogpu.array.SparseMatrix;
import dev.ferrogpu.examples.EdgeDetection;
import dev.ferrogpu.examples.NearestNeighbours;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * The table {@code jobs}: everyday work with solvers, filters and keys. Each job runs within {@code
 * compute}, and ends by reading the mean of its result.
 */
final class WholeJobs {
  private static final int ROWS = 50_000_000;

  private final GpuArrays arrays;
  private final GpuRandom random;
  private final BiConsumer<String, Runnable> row;

  WholeJobs(GpuArrays arrays, BiConsumer<String, Runnable> row) {
    this.arrays = arrays;
    this.row = row;
    random = arrays.random(1);
  }

  void run() {
    for (DType type : List.of(FLOAT32, FLOAT16)) {
      GpuArray vectors = centred(1_000_000, 128).astype(type).eval();
      GpuArray queries = centred(1000, 128).astype(type).eval();
      time("top 10 of " + type, () -> NearestNeighbours.search(vectors, queries, 10).values());
    }

    GpuArray tall = centred(200_000, 64).times(arrays.arange(FLOAT32, 1, 65, 1)).eval();
    GpuArray targets = tall.sum(1).plus(centred(200_000)).eval();
    time("least squares", () -> tall.lstsq(targets, 1e-6));
    time("principal components", () -> principalComponents(tall, 8));

    SparseMatrix grid = laplacian(1024);
    GpuArray charges = centred(1 << 20).astype(FLOAT64).eval();
    time("conjugate gradients", () -> grid.conjugateGradient(charges, 100));

    GpuArray picture = random.integers(UINT8, 0, 256, 2160, 3840, 3).eval();
    time("edges", () -> EdgeDetection.thumbnail(picture));
    GpuArray sound = centred(1 << 24);
    time("spectrogram", () -> spectrogram(sound));

    GpuArray amounts = centred(ROWS);
    GpuArray near = random.integers(INT64, 0, 100_000, ROWS).eval();
    GpuArray far = near.times(1_000_003).eval();
    time("means by small keys", () -> amounts.meanByKey(near).values());
    time("means by any keys", () -> amounts.meanByKey(far).values());

    GpuArray sold = scrambled(random.integers(INT64, 0, ROWS / 5, ROWS));
    GpuArray listed = scrambled(arrays.arange(INT64, ROWS / 10));
    GpuArray prices = centred(ROWS / 10);
    time("join", () -> join(sold, amounts, listed, prices));
  }

  private void time(String name, Supplier<GpuArray> job) {
    row.accept(name, () -> arrays.compute(() -> job.get().mean().toDouble()));
  }

  private GpuArray centred(int... shape) {
    return random.uniform(FLOAT32, shape).minus(0.5).eval();
  }

  private static GpuArray scrambled(GpuArray keys) {
    return keys.times(2654435761L).rem(1L << 32).eval();
  }

  /** Five diagonals, as those of a square grid with that side. */
  private SparseMatrix laplacian(int side) {
    int size = side * side;
    GpuArray offsets = arrays.array(new long[] {-side, -1, 0, 1, side});
    GpuArray rows = arrays.arange(INT64, size).expandDims(1).broadcastTo(size, 5);
    GpuArray columns = rows.plus(offsets);
    GpuArray inside = columns.greaterEqual(0).and(columns.less(size));
    GpuArray values = columns.equal(rows).where(4.01, -1.0);
    return SparseMatrix.fromTriplets(
        size, size, rows.get(inside), columns.get(inside), values.get(inside));
  }

  private static GpuArray principalComponents(GpuArray x, int k) {
    return x.minus(x.mean(0)).matmul(x.cov(false).eigh().eigenvectors().get(ALL, Index.from(-k)));
  }

  private GpuArray spectrogram(GpuArray x) {
    return x.slidingWindows(1024, 256).times(arrays.hann(FLOAT32, 1024, true)).rfft().abs();
  }

  private static GpuArray join(GpuArray sold, GpuArray amounts, GpuArray listed, GpuArray prices) {
    GpuArray order = listed.argsort();
    GpuArray sorted = listed.get(order);
    GpuArray at = sorted.searchSorted(sold).minimum(sorted.size() - 1);
    GpuArray found = sorted.get(at).equal(sold);
    return amounts.get(found).times(prices.get(order.get(at.get(found))));
  }
}
