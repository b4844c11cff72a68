package dev.ferrogpu.bench.arrays;

import static dev.ferrogpu.array.DType.COMPLEX64;
import static dev.ferrogpu.array.DType.FLOAT16;
import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.FLOAT64;
import static dev.ferrogpu.array.DType.INT32;
import static dev.ferrogpu.array.DType.INT64;
import static dev.ferrogpu.array.DType.UINT8;

import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.GpuRandom;
import dev.ferrogpu.array.Index;
import dev.ferrogpu.examples.BackProjection;
import dev.ferrogpu.examples.KMeans;
import dev.ferrogpu.examples.MonteCarlo;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * The rows of the benchmark, by the names that {@code peers.py} has for them. No result is
 * released: the time includes collecting them.
 */
final class Jobs {
  private final GpuArrays arrays;
  private final GpuRandom random;
  private final BiConsumer<String, Runnable> row;

  Jobs(GpuArrays arrays, BiConsumer<String, Runnable> row) {
    this.arrays = arrays;
    this.row = row;
    random = arrays.random(1);
  }

  void run(String table) {
    switch (table) {
      case "small" -> everyday(1 << 12);
      case "large" -> everyday(1 << 26);
      case "varied" -> varied();
      case "libraries" -> libraries();
      case "examples" -> examples();
      case "jobs" -> new WholeJobs(arrays, row).run();
      case "streams" -> streams(1 << 24);
      default -> throw new IllegalArgumentException("there is no table " + table);
    }
  }

  private GpuArray floats(int... shape) {
    return random.uniform(FLOAT32, shape).plus(1).eval();
  }

  private void everyday(int n) {
    GpuArray x = floats(n);
    GpuArray y = floats(n);
    GpuArray z = floats(n);
    GpuArray out = floats(n);
    GpuArray keys = random.integers(INT32, 0, 256, n).eval();
    GpuArray m = x.reshape((int) Math.sqrt(n), -1);
    float[] host = new float[n];
    float[] result = new float[n];
    Arrays.fill(host, 1);
    row.accept("copy", () -> out.assign(x).eval());
    row.accept("a*x+y", () -> x.times(2).plus(y).eval());
    row.accept("option price", () -> callPrice(x, y, z).eval());
    row.accept("sum to host", () -> x.sum().toDouble());
    row.accept("squared distance to host", () -> x.minus(y).pow(2).sum().toDouble());
    row.accept("argmax to host", () -> x.argmax().toLong());
    row.accept("row sums", () -> m.sum(1).eval());
    row.accept("column sums", () -> m.sum(0).eval());
    row.accept("prefix sum", () -> x.cumsum(0).eval());
    row.accept("filter half", () -> x.filter(x.greater(1.5)).eval());
    row.accept("sort", () -> x.sort().eval());
    row.accept("argsort", () -> x.argsort().eval());
    row.accept("histogram 256", () -> keys.bincount(256).eval());
    row.accept("transpose", () -> m.transpose().copy().eval());
    row.accept("normal random", () -> random.normal(FLOAT32, n).eval());
    row.accept("real fft", () -> x.rfft().eval());
    row.accept("matmul", () -> m.matmul(m).eval());
    row.accept("host to host a*x+1", () -> arrays.array(host).times(2).plus(1).copyTo(result));
  }

  /** Black and Scholes, with the normal distribution through tanh. */
  private static GpuArray callPrice(GpuArray spot, GpuArray strike, GpuArray years) {
    GpuArray root = years.sqrt().times(0.3);
    GpuArray d = spot.div(strike).log().plus(years.times(0.065)).div(root);
    GpuArray discounted = strike.times(years.times(-0.02).exp());
    return spot.times(normalShare(d)).minus(discounted.times(normalShare(d.minus(root))));
  }

  private static GpuArray normalShare(GpuArray d) {
    return d.plus(d.times(0.044715).times(d).times(d)).times(0.7978846).tanh().times(0.5).plus(0.5);
  }

  /** Other sizes, types and axes. */
  private void varied() {
    GpuArray x = floats(10_000_019);
    GpuArray wide = x.astype(FLOAT64).eval();
    GpuArray half = x.astype(FLOAT16).eval();
    GpuArray bytes = random.integers(UINT8, 0, 256, 50_000_000).eval();
    GpuArray longs = random.integers(INT64, 0, 10_000_019, 10_000_019).eval();
    GpuArray odd = floats(3001, 3001);
    GpuArray thin = floats(3_000_000, 3);
    GpuArray cube = floats(200, 300, 200);
    GpuArray some = x.get(Index.until(100_000));
    GpuArray stack = floats(4096, 16, 16);
    row.accept("float16 a*x+y", () -> half.times(2).plus(half).eval());
    row.accept("uint8 xor", () -> bytes.xor(7).eval());
    row.accept(
        "difference of neighbours",
        () -> x.get(Index.from(1)).minus(x.get(Index.until(-1))).eval());
    row.accept("odd matrix + row", () -> odd.plus(odd.get(0)).eval());
    row.accept("odd transpose", () -> odd.transpose().copy().eval());
    row.accept("n x 3 transpose", () -> thin.transpose().copy().eval());
    row.accept("uint8 sum", () -> bytes.sum().eval());
    row.accept("float64 variance", () -> wide.variance().eval());
    row.accept("odd row sums", () -> odd.sum(1).eval());
    row.accept("odd column maxima", () -> odd.max(0).eval());
    row.accept("n x 3 row sums", () -> thin.sum(1).eval());
    row.accept("n x 3 column sums", () -> thin.sum(0).eval());
    row.accept("middle axis argmin", () -> cube.argmin(1).eval());
    row.accept("float64 prefix sum", () -> wide.cumsum(0).eval());
    row.accept("odd prefix sums of rows", () -> odd.cumsum(1).eval());
    row.accept("odd prefix sums of columns", () -> odd.cumsum(0).eval());
    row.accept("prefix sums of short rows", () -> cube.cumsum(2).eval());
    row.accept("take", () -> x.take(longs, 0).eval());
    row.accept("histogram of floats", () -> x.histogram(100, 1, 2).counts().eval());
    row.accept("sort 100,000", () -> some.sort().eval());
    row.accept("int64 sort", () -> longs.sort().eval());
    row.accept("sort rows of 3001", () -> odd.sort(1).eval());
    row.accept("argsort rows of 200", () -> cube.argsort(2).eval());
    row.accept("unique", () -> longs.unique().eval());
    row.accept("matrix times vector", () -> odd.matmul(odd.get(0)).eval());
    row.accept("4096 products of 16 x 16", () -> stack.matmul(stack).eval());
    row.accept("inverse real fft, 3 axes", () -> cube.irfft(398, 0, 1, 2).eval());
  }

  /** What cuBLAS and cuFFT do, unless FERROGPU_CUBLAS and FERROGPU_CUFFT name no file. */
  private void libraries() {
    GpuArray m = floats(4096, 4096);
    GpuArray real = floats(1 << 26);
    GpuArray z = m.astype(COMPLEX64).eval();
    row.accept("matmul 4096", () -> m.matmul(m).eval());
    row.accept("fft 2^24", () -> z.flatten().fft().eval());
    row.accept("fft of rows of 1024", () -> z.reshape(-1, 1024).fft().eval());
    row.accept("fft 4096 x 4096", () -> z.fft(0, 1).eval());
    row.accept("real fft 2^26", () -> real.rfft().eval());
  }

  private void examples() {
    GpuArray points = floats(1 << 20, 8);
    float[] sinogram = floats(720, 512).toFloats();
    float[] picture = new float[512 * 512];
    BackProjection scanner = new BackProjection(arrays.gpu(), 720, 512);
    row.accept("Monte Carlo", () -> MonteCarlo.price(arrays, 64, 1 << 20, 0.05, 0.2));
    row.accept("k-means", () -> KMeans.centres(points, 16, 10).toFloats());
    row.accept("back-projection", () -> scanner.reconstruct(sinogram, picture));
  }

  /** Each job, and the same as a parallel stream. */
  @SuppressWarnings("ReturnValueIgnored")
  private void streams(int n) {
    GpuArray x = floats(n);
    GpuArray y = floats(n);
    GpuArray out = floats(n);
    float[] xs = x.toFloats();
    float[] ys = y.toFloats();
    float[] outs = new float[n];
    row.accept("a*x+y", () -> out.assign(x.times(2).plus(y)).eval());
    row.accept("stream:a*x+y", () -> all(n).forEach(i -> outs[i] = 2 * xs[i] + ys[i]));
    row.accept("exp(x)*log(y)", () -> out.assign(x.exp().times(y.log())).eval());
    row.accept(
        "stream:exp(x)*log(y)",
        () -> all(n).forEach(i -> outs[i] = (float) (Math.exp(xs[i]) * Math.log(ys[i]))));
    row.accept("sum", () -> x.sum().toDouble());
    row.accept("stream:sum", () -> all(n).mapToDouble(i -> xs[i]).sum());
    row.accept("maximum", () -> x.max().toDouble());
    row.accept("stream:maximum", () -> all(n).mapToDouble(i -> xs[i]).max());
    row.accept("squared distance", () -> x.minus(y).square().sum().toDouble());
    row.accept(
        "stream:squared distance",
        () -> all(n).mapToDouble(i -> (xs[i] - ys[i]) * (xs[i] - ys[i])).sum());
  }

  private static IntStream all(int n) {
    return IntStream.range(0, n).parallel();
  }
}
