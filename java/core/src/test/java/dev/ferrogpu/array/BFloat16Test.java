package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.BFLOAT16;
import static dev.ferrogpu.array.DType.BOOL;
import static dev.ferrogpu.array.DType.COMPLEX64;
import static dev.ferrogpu.array.DType.FLOAT16;
import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.INT16;
import static dev.ferrogpu.array.DType.UINT64;
import static dev.ferrogpu.array.DType.UINT8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** NumPy has no bfloat16, so its results are worked out here. */
class BFloat16Test {
  /** The nearest bfloat16, or the even one of two. */
  private static float rounded(double value) {
    double unit = Math.scalb(1.0, Math.max(Math.getExponent(value), Float.MIN_EXPONENT) - 7);
    return (float) (Double.isFinite(value) ? Math.rint(value / unit) * unit : value);
  }

  /** The bits as floats, which takes no kernel. */
  private static float[] read(GpuArray array) {
    assertEquals(BFLOAT16, array.dtype());
    short[] bits = array.copyTo(ShortBuffer.allocate((int) array.size())).array();
    float[] values = new float[bits.length];
    for (int i = 0; i < bits.length; i++) {
      values[i] = Float.intBitsToFloat(bits[i] << 16);
    }
    return values;
  }

  @GpuTest
  void eachFloatRoundsToTheNearestOrTheEvenOne(Gpu gpu) {
    int[] tails = {0, 1, 0x7fff, 0x8000, 0x8001, 0xffff};
    float[] values = new float[tails.length << 16];
    float[] expected = new float[values.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = Float.intBitsToFloat(i << 16 | tails[i >> 16]);
      expected[i] = rounded(values[i]);
    }
    GpuArray halves = GpuArrays.of(gpu).array(values, BFLOAT16);
    assertArrayEquals(expected, read(halves));
    assertArrayEquals(expected, halves.toFloats());
  }

  /** Each of these lies so close to a tie that a float would be one. */
  @GpuTest(fp64 = true)
  void wideNumbersAreRoundedOnce(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    double[] doubles = {0x1.0100000001p0, -0x1.02ffffffffp9, 0x1.01p0, 1e300, -1e-300, Double.NaN};
    assertArrayEquals(
        new float[] {0x1.02p0f, -0x1.02p9f, 1, 1 / 0f, -0f, Float.NaN},
        read(arrays.array(doubles, BFLOAT16)));
    assertEquals(0x1.004p0, arrays.array(0x1.00200000001p0, FLOAT16).toDouble());
    assertArrayEquals(new float[] {0x1.02p0f}, read(arrays.full(BFLOAT16, doubles[0], 1)));
    long[] longs = {(0x101L << 50) + 1, -(0x103L << 30) + 1, 0x101L << 50, Long.MIN_VALUE, 0, 3};
    assertArrayEquals(
        new float[] {0x1.02p58f, -0x1.02p38f, 0x1p58f, -0x1p63f, 0, 3},
        read(arrays.array(longs, BFLOAT16)));
    GpuArray unsigned = arrays.array(new long[] {(0x101L << 55) + 1, -1}).astype(UINT64);
    assertArrayEquals(new float[] {0x1.02p63f, 0x1p64f}, read(unsigned.astype(BFLOAT16)));
  }

  @GpuTest
  void itMixesWithOtherTypesAsFloat16Does(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = arrays.zeros(BFLOAT16, 2);
    Map.of(BOOL, BFLOAT16, UINT8, BFLOAT16, INT16, FLOAT32, FLOAT16, FLOAT32, COMPLEX64, COMPLEX64)
        .forEach((other, both) -> assertEquals(both, x.plus(arrays.zeros(other, 2)).dtype()));
    for (GpuArray result :
        List.of(x.times(0.1), x.div(3), x.exp(), x.mean(), x.std(), x.max(), x.matmul(x))) {
      assertEquals(BFLOAT16, result.dtype());
    }
  }

  @GpuTest
  void eachStepRoundsAndSumsAddInFloat32(Gpu gpu) {
    GpuArray x = GpuArrays.of(gpu).random(1).normal(BFLOAT16, 3001).eval();
    float[] values = read(x);
    float[] steps = new float[values.length];
    float[] squares = new float[values.length];
    for (int i = 0; i < values.length; i++) {
      steps[i] = rounded(rounded(values[i] * rounded(0.1)) + values[i]);
      squares[i] = rounded(values[i] * values[i] + 1);
    }
    assertArrayEquals(steps, read(x.times(0.1).plus(x)));
    assertArrayEquals(squares, read(Formula.of("x * x + 1", "x").apply(x)));

    // A sum in bfloat16 would stop at 256.
    GpuArray ones = x.arrays().full(BFLOAT16, 1, 3001).eval();
    assertArrayEquals(new float[] {rounded(3001)}, read(ones.sum()));
    assertArrayEquals(new float[] {rounded(3001)}, read(ones.matmul(ones)));
    float[] sums = read(ones.cumsum());
    IntStream.range(0, 3001).forEach(i -> assertEquals(rounded(i + 1), sums[i]));
    ones.scatterAdd(x.arrays().array(new int[1023]), 1);
    assertEquals(1024, read(ones)[0]);
  }

  @GpuTest
  void itSortsPrintsAndDraws(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    short[] bits = {0x7fc0, 0x7f00, (short) 0xff80, 0x3f00, 0x7f80, (short) 0xbf80};
    GpuArray x = arrays.array(ShortBuffer.wrap(bits), BFLOAT16, -1);
    assertArrayEquals(new float[] {-1 / 0f, -1, 0.5f, 0x1p127f, 1 / 0f, Float.NaN}, read(x.sort()));
    GpuArray small = arrays.array(List.of(List.of(0.1, 0.5)), BFLOAT16);
    assertEquals("array([[0.1, 0.5]], dtype=bfloat16)", small.preview());
    assertEquals(128, ArrayImages.download(small).getRaster().getSample(1, 0, 0));

    for (DType half : List.of(FLOAT16, BFLOAT16)) {
      float[] uniform = arrays.random(2).uniform(half, 50_000).toFloats();
      var all = IntStream.range(0, uniform.length).mapToDouble(i -> uniform[i]).summaryStatistics();
      assertTrue(all.getMin() == 0 && all.getMax() < 1, all.toString());
      assertEquals(0.5, all.getAverage(), 0.01);
    }
  }
}
