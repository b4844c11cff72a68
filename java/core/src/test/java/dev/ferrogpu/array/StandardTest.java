package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.BFLOAT16;
import static dev.ferrogpu.array.DType.BOOL;
import static dev.ferrogpu.array.DType.COMPLEX64;
import static dev.ferrogpu.array.DType.FLOAT16;
import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.FLOAT64;
import static dev.ferrogpu.array.DType.INT16;
import static dev.ferrogpu.array.DType.INT32;
import static dev.ferrogpu.array.DType.INT64;
import static dev.ferrogpu.array.DType.INT8;
import static dev.ferrogpu.array.DType.UINT64;
import static dev.ferrogpu.array.DType.UINT8;
import static dev.ferrogpu.array.Fixtures.bothForms;
import static dev.ferrogpu.array.Fixtures.kernels;
import static dev.ferrogpu.array.Fixtures.noise;
import static dev.ferrogpu.array.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Profile;
import dev.ferrogpu.junit.GpuTest;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What a comparison with NumPy can't show of the array API standard's functions. */
class StandardTest {
  /** From this size on, {@code unique} takes a sample and {@code searchSorted} uses buckets. */
  private static final int LARGE = 1 << 22;

  @Test
  void typesKnowTheirLimitsAndHowTheyMix() {
    assertEquals(INT16, DType.resultType(300, INT8, UINT8));
    assertEquals(FLOAT16, DType.resultType(0.5, FLOAT16, true));
    assertEquals(FLOAT64, DType.resultType(INT8, 0.5));
    assertTrue(INT16.canCast(FLOAT32) && !INT32.canCast(FLOAT32) && !INT8.canCast(UINT64));
    assertEquals(
        new DType.FloatInfo(
            32, Math.ulp(1f), -Float.MAX_VALUE, Float.MAX_VALUE, Float.MIN_NORMAL, FLOAT32),
        COMPLEX64.finfo());
    assertEquals(Double.MAX_VALUE, FLOAT64.finfo().max());
    assertEquals(65504, FLOAT16.finfo().max());
    assertEquals(Float.intBitsToFloat(0x7f7f0000), BFLOAT16.finfo().max());
    assertEquals(Long.toUnsignedString(-1), UINT64.iinfo().max().toString());
    assertEquals(Byte.MIN_VALUE, INT8.iinfo().min().intValue());
    assertTrue(BFLOAT16.isFloat() && UINT8.isInteger());
    assertFalse(BOOL.isInteger() || COMPLEX64.isFloat() || UINT8.isSignedInteger());
    assertRefused(INT8::finfo, "int8");
    assertRefused(BOOL::iinfo, "bool");
  }

  @GpuTest
  void keptAxesFuseAsNewOnesDo(Gpu gpu) {
    GpuArray x = noise(GpuArrays.of(gpu), 1, 300, 100);
    Runnable softmax =
        () -> {
          GpuArray raised = x.minus(x.keepDims().max(1)).exp();
          raised.div(raised.keepDims().sum(-1)).eval();
        };
    assertEquals(1, kernels(gpu, softmax));
    assertEquals(1, kernels(gpu, () -> x.roll(1, 0).plus(x.flip()).tril().eval()));
    assertArrayEquals(new long[] {1, 1}, x.keepDims().mean().shape());
    assertFalse(x.keepDims().sum(0).isView());
  }

  @GpuTest
  void aRollAlongManyAxesIsALookup(Gpu gpu) {
    int[] twos = IntStream.generate(() -> 2).limit(12).toArray();
    GpuArray x = GpuArrays.of(gpu).array(IntStream.range(0, 4096).toArray()).reshape(twos);
    Profile profile = gpu.profile(() -> x.flip(3).fftShift().eval());
    assertTrue(profile.toString().contains("gather"), profile.toString());
    assertArrayEquals(
        IntStream.range(0, 4096).map(i -> (4095 - i) ^ 256).toArray(),
        x.flip(3).fftShift().toInts());
  }

  @GpuTest
  void viewsShowWrites(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = arrays.array(new int[2][1][3]);
    x.flip(-1).squeeze().matrixTranspose().unstack(0).get(0).assign(7);
    assertArrayEquals(new int[] {0, 0, 7, 0, 0, 7}, x.toInts());
    List<GpuArray> both = arrays.broadcastArrays(x, arrays.ones(INT32, 4, 1));
    assertArrayEquals(new long[] {2, 4, 3}, both.get(1).shape());
    assertTrue(both.get(0).isView());

    x.roll(0, 0).assign(1);
    x.diff(0).assign(1);
    assertArrayEquals(new int[] {0, 0, 7, 0, 0, 7}, x.toInts());
  }

  @GpuTest
  void manyKeysAreNumbered(Gpu gpu) {
    SplittableRandom random = new SplittableRandom(1);
    long[] common = random.longs(2000).toArray();
    long[] mostlyCommon = new long[LARGE];
    Arrays.setAll(mostlyCommon, i -> i % 9973 == 1 ? random.nextLong() : common[i % 2000]);
    long[] close = random.longs(600_000, Long.MAX_VALUE - 1_100_000, Long.MAX_VALUE).toArray();
    for (long[] keys : List.of(mostlyCommon, close)) {
      UniqueInverse found = GpuArrays.of(gpu).array(keys).uniqueInverse();
      long[] values = found.values().toLongs();
      assertArrayEquals(LongStream.of(keys).sorted().distinct().toArray(), values);
      assertArrayEquals(
          keys, LongStream.of(found.inverse().toLongs()).map(at -> values[(int) at]).toArray());
    }
  }

  @GpuTest
  void closeKeysAreCountedWithoutASort(Gpu gpu) {
    GpuArray keys = GpuArrays.of(gpu).arange(INT64, 30_000).rem(3).times(2).minus(5).astype(UINT64);
    Profile profile = gpu.profile(keys::uniqueCounts);
    assertFalse(profile.toString().contains("sort"), profile.toString());
    UniqueCounts found = keys.uniqueCounts();
    assertArrayEquals(new long[] {-5, -3, -1}, found.values().toLongs());
    assertArrayEquals(new long[] {10_000, 10_000, 10_000}, found.counts().toLongs());
  }

  @GpuTest
  void bucketsChangeNoSearch(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    float infinity = Float.POSITIVE_INFINITY;
    float[] ends = {-infinity, -3e38f, 0, 3e38f, infinity, Float.NaN};
    float[] values = new float[5000];
    for (int i = 0; i < values.length; i++) {
      values[i] = i < ends.length ? ends[i] : (i % 2000 - 1000) / 7f;
    }
    GpuArray few = arrays.array(values);
    GpuArray many = few.broadcastTo(LARGE / values.length + 1, values.length);
    float[][] tableEnds = {{0, 0}, {-infinity, 0}, {0, infinity}, {0, Float.NaN}, {-3e38f, 3e38f}};
    for (float[] added : tableEnds) {
      float[] table = Arrays.copyOfRange(values, ends.length, 1500);
      System.arraycopy(added, 0, table, 0, added.length);
      Arrays.sort(table);
      GpuArray sorted = arrays.array(table);
      assertArrayEquals(
          sorted.searchSortedRight(few).toLongs(),
          sorted.searchSortedRight(many).eval().get(-1).toLongs());
    }
  }

  @GpuTest
  void longProductsRunInEachForm(Gpu gpu) {
    int[] factors = new SplittableRandom(2).ints(40_000).map(it -> it | 1).toArray();
    long[] expected = IntStream.of(factors).asLongStream().toArray();
    Arrays.parallelPrefix(expected, (a, b) -> a * b);
    for (GpuArrays arrays : bothForms(gpu)) {
      assertArrayEquals(expected, arrays.array(factors).cumprod().toLongs());
    }
  }

  @GpuTest
  void bfloat16StepsByItsOwnBits(Gpu gpu) {
    GpuArray x = GpuArrays.of(gpu).array(new float[] {1, -1, 2}).astype(BFLOAT16);
    assertArrayEquals(new float[] {1 + 0x1p-7f, -1 + 0x1p-8f, 2}, x.nextAfter(2).toFloats());
  }

  @GpuTest
  void blocksLoopsAndThreadsTakeThem(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray keys = arrays.array(new int[] {5, 3, 5, 9});
    IntStream.range(0, 16)
        .parallel()
        .mapToObj(unused -> arrays.compute(keys::uniqueCounts))
        .forEach(found -> assertArrayEquals(new long[] {1, 2, 1}, found.counts().toLongs()));
    GpuArray rolled = arrays.repeat(5, keys, state -> state.roll(1));
    assertArrayEquals(new int[] {9, 5, 3, 5}, rolled.toInts());
    assertThrows(
        IllegalStateException.class, () -> arrays.repeat(2, keys, state -> state.uniqueValues()));
  }

  @GpuTest
  void emptyArraysKeepTheirShapes(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray none = arrays.zeros(FLOAT32, 0, 3);
    assertArrayEquals(new long[] {0, 3}, none.uniqueAll().inverse().eval().shape());
    assertArrayEquals(new long[0], none.astype(COMPLEX64).uniqueCounts().counts().toLongs());
    assertArrayEquals(new long[] {0, 3}, none.flip().roll(2, 0).diff(1, 0).triu().eval().shape());
    assertArrayEquals(new long[] {2, 0, 6}, none.tile(2, 5, 2).eval().shape());
    assertArrayEquals(new float[] {1, 1, 1}, none.cumprod(0, true).toFloats());
    assertEquals(List.of(), none.unstack(0));
    assertEquals(0, arrays.ones(INT8, 2).repeat(arrays.array(new long[2])).size());
  }

  @GpuTest
  void errorsNameTheirCause(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = arrays.ones(FLOAT32, 2, 3);
    long huge = Long.MAX_VALUE;
    assertRefused(() -> x.squeeze(1), "axis 1", "[2, 3]");
    assertRefused(() -> x.keepDims().sum(2), "axis 2");
    assertRefused(() -> x.moveAxis(new int[] {0, 1}, 0), "[0, 1]", "[0]");
    assertRefused(() -> x.flatten().tril(), "two axes", "[6]");
    assertRefused(() -> x.tile(1L << 24, 1L << 24), "2^48");
    assertRefused(() -> x.repeat(huge), "2^48");
    assertRefused(() -> x.repeat(-1), "-1 times");
    assertRefused(() -> x.repeat(arrays.array(new long[] {1, -2}), 0), "-2 times");
    assertRefused(() -> x.repeat(arrays.array(new long[] {huge, huge}), 0), huge + " times");
    assertRefused(() -> x.repeat(arrays.array(new long[] {1, 2}), 1), "[2]", "[3]");
    assertRefused(() -> x.roll(new long[] {1, 2}, 0), "an axis each");
    assertRefused(() -> x.diff(Integer.MAX_VALUE), "order");
    assertRefused(() -> x.correctedStd(Double.NaN), "correction");
    assertRefused(() -> x.irfft(-1), "length first", "-1");
    assertRefused(() -> x.fft(8), "axis 8", "fft(length, axis, norm)");
    assertRefused(() -> x.fftn(4, 0), "[4, 0]");
    assertRefused(() -> x.fft(huge, 0, FftNorm.ORTHO), "2^48");
    assertRefused(() -> x.get(Index.until(0)).median(0), "no elements");
    assertRefused(() -> x.get(0).searchSorted(x, arrays.zeros(INT64, 2)), "sorter", "[2]");
    assertRefused(() -> arrays.eye(INT8, huge), "2^48");
    assertRefused(() -> arrays.fftFreq(INT32, 4), "int32");
    assertRefused(() -> arrays.meshgrid(x), "vectors", "[2, 3]");
    assertRefused(() -> arrays.broadcastArrays(x, x.transpose()), "[2, 3]", "[3, 2]");
    assertRefused(() -> arrays.zeros(INT8, 1L << 40).unstack(0), "2^20");
  }
}
