package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.COMPLEX64;
import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.INT32;
import static dev.ferrogpu.array.DType.INT64;
import static dev.ferrogpu.array.DType.UINT8;
import static dev.ferrogpu.array.Fixtures.kernels;
import static dev.ferrogpu.array.Fixtures.noise;
import static dev.ferrogpu.array.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import java.util.Arrays;
import java.util.stream.IntStream;

/** What the comparison with SciPy leaves open about signals and pictures. */
class FiltersTest {
  @GpuTest
  void thePagesPictureAndSpectrogramTakeFewKernels(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray rgb = arrays.zeros(UINT8, 90, 120, 3);
    rgb.get(Index.ALL, Index.from(60)).assign(200);
    GpuArray shares = arrays.array(new float[] {0.299f, 0.587f, 0.114f});

    GpuArray blur = rgb.matmul(shares).gaussianFilter(2, Edge.NEAREST);
    GpuArray edges = blur.sobel(0).hypot(blur.sobel(1)).greater(20);
    GpuArray small = edges.resize(30, 40);

    assertEquals(2, kernels(gpu, () -> rgb.matmul(shares).gaussianFilter(2).eval()));
    assertEquals(1, kernels(gpu, () -> blur.sobel(0).eval()));
    assertEquals(1, small.get(15, 20).toDouble());
    assertEquals(0, small.get(15, 10).toDouble());

    GpuArray sound = arrays.arange(FLOAT32, 4096).times(Math.PI / 4).sin().eval();
    GpuArray taper = arrays.hann(FLOAT32, 1024, true).eval();
    GpuArray spectra = sound.slidingWindows(1024, 256).times(taper).rfft();
    assertEquals(1, kernels(gpu, () -> sound.slidingWindows(1024).times(taper).rfft().eval()));
    assertArrayEquals(new long[] {13, 513}, spectra.shape());
    assertEquals(256, spectra.abs().get(7, 128).toDouble(), 0.01);
  }

  @GpuTest
  void overlappingWindowsRefuseWritesAndOthersPassThemOn(Gpu gpu) {
    GpuArray x = GpuArrays.of(gpu).array(new int[] {0, 1, 2, 3, 4, 5, 6});
    assertRefused(() -> x.slidingWindows(3, 2).assign(9), "overlapping windows");
    assertRefused(() -> x.slidingWindows(2).transpose().get(Index.ALL).assign(9), "overlapping");
    assertRefused(() -> x.slidingWindows(3, 2).memory(), "copy()");
    GpuArray overlapping = x.slidingWindows(4, 3);
    x.slidingWindows(2, 3).assign(9);
    overlapping.get(1).get(Index.from(3)).assign(8);
    assertArrayEquals(new int[] {9, 9, 2, 9, 9, 9, 5, 8}, overlapping.toInts());
  }

  @GpuTest
  void aPendingReadOfWindowsKeepsWhatItSaw(Gpu gpu) {
    GpuArray grid = GpuArrays.of(gpu).arange(INT32, 40_000).reshape(100, 400).eval();
    GpuArray windows = grid.get(Index.ALL, Index.range(5, 9)).slidingWindows(3, 2, 0);
    int[] before = windows.toInts();
    GpuArray pending = windows.plus(0);
    grid.get(Index.range(2, 5), Index.range(6, 8)).assign(-1);
    assertArrayEquals(before, pending.toInts());
    assertEquals(10, windows.less(0).sum().toLong());
  }

  @GpuTest
  void windowsOverSomeIndicesDoNotVouchForTheRest(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray table = arrays.array(new int[] {7, 8});
    GpuArray indices = arrays.array(new long[] {0, 1, 0, 1, 0, 5});
    assertEquals(9, table.get(indices.get(Index.until(5)).slidingWindows(3)).size());
    assertRefused(() -> table.get(indices), "index 5");
  }

  @GpuTest
  void aFilterGivesTheSameBitsInLoopsBlocksAndThreads(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = noise(arrays, 1, 70, 90);
    float[] twice = x.gaussianFilter(3).gaussianFilter(3).toFloats();
    assertArrayEquals(twice, arrays.repeat(2, x, it -> it.gaussianFilter(3)).toFloats());
    IntStream.range(0, 8)
        .parallel()
        .mapToObj(unused -> arrays.compute(() -> x.gaussianFilter(3).gaussianFilter(3)))
        .forEach(it -> assertArrayEquals(twice, it.toFloats()));
  }

  /** The loop over the taps is unrolled, so each remainder is a path of its own. */
  @GpuTest
  void eachNumberOfTapsIsAddedUp(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray ones = arrays.full(FLOAT32, 1, 5000).eval();
    for (int taps = 13; taps > 0; taps--) {
      float[] expected = new float[5001 - taps];
      Arrays.fill(expected, taps);
      assertArrayEquals(
          expected, ones.convolve(ones.get(Index.until(taps)), Extent.VALID).toFloats());
    }
  }

  @GpuTest
  void wildCoordinatesReadOnlyTheArray(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray line = arrays.array(new float[] {1, 2, 4});
    GpuArray places = arrays.array(new float[][] {{1.5f, -1e30f, 1e30f, Float.NaN}});
    assertArrayEquals(new float[] {3, 0, 0, Float.NaN}, line.sample(places).toFloats());
  }

  @GpuTest
  void emptyArraysStayEmpty(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray none = arrays.zeros(UINT8, 0, 5);
    assertEquals(FLOAT32, none.gaussianFilter(2).dtype());
    assertArrayEquals(none.shape(), none.medianFilter(3).shape());
    assertArrayEquals(none.shape(), none.convolve(arrays.zeros(UINT8, 3, 3)).shape());
    assertArrayEquals(new long[] {0, 9}, none.resize(0, 9).shape());
    assertArrayEquals(new long[] {2, 7}, none.pad(1).shape());
  }

  @GpuTest
  void badArgumentsAreNamed(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = arrays.zeros(UINT8, 4, 5);
    assertRefused(() -> x.pad(1, 2), "[4, 5]", "two widths");
    assertRefused(() -> x.pad(-1), "0 or more");
    assertRefused(() -> x.pad(Long.MAX_VALUE, Edge.WRAP), "2^48");
    assertRefused(() -> x.pad(1, Edge.WRAP, 3), "CONSTANT");
    assertRefused(() -> x.pad(1, Edge.CONSTANT, 300), "300", "uint8");
    assertRefused(() -> arrays.zeros(UINT8, 0).pad(1, Edge.NEAREST), "no elements");
    assertRefused(() -> x.slidingWindows(6), "length 5", "size 6");
    assertRefused(() -> x.slidingWindows(2, 0), "steps of 0");
    assertRefused(() -> arrays.zeros(UINT8, 1L << 40).slidingWindows(1L << 39), "2^48");
    assertRefused(() -> x.convolve(arrays.zeros(UINT8, 1, 1, 1)), "too many axes");
    assertRefused(() -> x.convolve(arrays.zeros(UINT8, 0)), "empty");
    assertRefused(() -> x.convolve(arrays.zeros(UINT8, 6), Extent.VALID), "VALID");
    assertRefused(() -> x.convolve(x, 0), "one axis", "[4, 5]");
    assertRefused(() -> x.convolve(arrays.zeros(INT64, 1L << 30)), "too many", "floats");
    GpuArray deep = arrays.zeros(UINT8, 2, 2, 2, 2);
    assertRefused(() -> deep.correlate(deep), "more than three");
    assertRefused(() -> x.gaussianFilter(Double.NaN), "sigma");
    assertRefused(() -> x.gaussianFilter(1e12), "sigma");
    assertRefused(() -> x.gaussianFilter(1, 2, 3), "each axis");
    assertRefused(() -> x.uniformFilter(0), "size from 1");
    assertRefused(() -> x.medianFilter(257), "at most 65536");
    assertRefused(() -> arrays.zeros(UINT8, 9000, 9000).uniformFilter(1 << 24), "no room");
    assertRefused(() -> x.astype(COMPLEX64).medianFilter(3), "no order");
    assertRefused(() -> x.sobel(2), "axis 2");
    assertRefused(() -> x.resize(3), "[4, 5]", "[3]");
    assertRefused(() -> x.resize(-1, 3), "negative");
    assertRefused(() -> x.sample(arrays.zeros(FLOAT32, 3, 9)), "[3, 9]", "[4, 5]");
    assertRefused(() -> x.interp(x.get(0), x), "xs [5]", "ys [4, 5]");
    assertRefused(() -> arrays.hann(INT32, 8), "floats");
    assertRefused(() -> arrays.hann(FLOAT32, -1), "negative");
    assertRefused(() -> arrays.kaiser(FLOAT32, 8, 1e300), "beta");
  }
}
