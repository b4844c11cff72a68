package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.BFLOAT16;
import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.FLOAT64;
import static dev.ferrogpu.array.Fixtures.bothForms;
import static dev.ferrogpu.array.Fixtures.kernels;
import static dev.ferrogpu.array.Fixtures.noise;
import static dev.ferrogpu.array.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Stream;
import dev.ferrogpu.junit.GpuTest;
import java.util.stream.IntStream;

/** What the comparison with NumPy leaves out: errors, hard matrices, loops and threads. */
class LinearAlgebraTest {
  /** The first is for the kernels, and the second for cuSOLVER or the host. */
  private static final int[] SIDES = {5, 70};

  private static float[] identity(int side, float scale) {
    float[] values = new float[side * side];
    IntStream.range(0, side).forEach(at -> values[at * side + at] = scale);
    return values;
  }

  private static GpuArray regular(GpuArrays arrays, int seed, int side) {
    return noise(arrays, seed, side, side).plus(arrays.eye(FLOAT32, side).times(side)).eval();
  }

  @GpuTest
  void theSnippetsOfThePageHold(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = arrays.array(new float[][] {{1, 0}, {-1, 0}, {0, 3}, {0, -3}});
    GpuArray y = arrays.array(new float[] {2, -2, 3, -3});
    GpuArray weights = x.lstsq(y);

    Eigh axes = x.cov(false).eigh();
    GpuArray scores = x.minus(x.mean(0)).matmul(axes.eigenvectors());

    GpuArray squares = arrays.einsum("ni,ij,nj->n", x, x.cov(false).inverse(), x);
    assertArrayEquals(new float[] {2, 1}, weights.toFloats(), 1e-6f);
    assertArrayEquals(new float[] {1, 0, -1, 0, 0, 3, 0, -3}, scores.toFloats(), 1e-6f);
    assertArrayEquals(new float[] {1.5f, 1.5f, 1.5f, 1.5f}, squares.toFloats(), 1e-6f);
  }

  @GpuTest
  void badShapesAreNamed(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray wide = arrays.zeros(FLOAT32, 2, 3);
    GpuArray vector = arrays.zeros(FLOAT32, 4);
    assertRefused(wide::inverse, "inverse needs square", "[2, 3]");
    assertRefused(vector::svd, "svd needs matrices", "[4]");
    assertRefused(() -> arrays.zeros(FLOAT32).svd(), "svd needs matrices");
    assertRefused(() -> wide.lstsq(vector), "lstsq", "[2, 3]", "[4]");
    assertRefused(() -> arrays.zeros(FLOAT32, 2, 3, 3).solve(wide), "expandDims(-1)");
    assertRefused(() -> wide.lstsq(wide, -1), "rcond");
    assertRefused(() -> vector.cross(vector), "length 3, not 4");
    assertRefused(() -> wide.vecdot(vector), "[2, 3] and [4]");
    assertRefused(() -> wide.tensordot(wide, 1), "don't match");
    assertRefused(() -> wide.tensordot(wide, Integer.MIN_VALUE), "can't sum over");
    assertRefused(() -> arrays.einsum("ij,jk", wide, wide), "label j has the lengths 3 and 2");
    assertRefused(() -> arrays.einsum("ij,jk", wide), "names 2 operands and has 1");
    assertRefused(() -> arrays.einsum("ijk", wide), "doesn't fit the shape [2, 3]");
    assertRefused(() -> arrays.einsum("ij->k", wide), "label k");
    assertRefused(() -> arrays.einsum("i1", wide), "'1' is not a letter");
    assertRefused(() -> arrays.einsum("...j->j", wide), "ellipsis");
    GpuArray endless = arrays.zeros(FLOAT32, 1L << 40);
    assertRefused(() -> endless.outer(endless).eval(), "2^48");
    assertRefused(() -> arrays.einsum("i,j", endless, endless), "2^48");
    assertRefused(() -> endless.expandDims(1).qr(true), "2^48");
    assertEquals(0, wide.diagonal(Long.MIN_VALUE).size());
  }

  @GpuTest
  void aDefectiveMatrixThrowsAndIsNamed(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    for (int side : new int[] {5, 90}) {
      GpuArray good = arrays.eye(FLOAT32, side);
      GpuArray batch = arrays.stack(0, good, arrays.full(FLOAT32, 4, side, side)).eval();
      assertRefused(batch::inverse, "the matrix at [1] of the batch is singular");
      assertRefused(batch::cholesky, "at [1] of the batch is not positive definite");
      assertArrayEquals(new float[] {1, 0}, batch.det().toFloats());
    }
    assertRefused(arrays.full(FLOAT32, 1, 1, 2, 2)::inverse, "at [0] of the batch");
  }

  @GpuTest
  void nanAndInfinityStayInTheirOwnMatrix(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    for (int side : new int[] {5, 95}) {
      float[] values = new float[3 * side * side];
      System.arraycopy(identity(side, 2), 0, values, 0, side * side);
      values[side * side + side] = Float.NaN;
      values[2 * side * side] = Float.POSITIVE_INFINITY;
      GpuArray batch = arrays.array(values).reshape(3, side, side);
      for (GpuArray spectrum : new GpuArray[] {batch.eigh().eigenvalues(), batch.svd().s()}) {
        float[] all = spectrum.toFloats();
        IntStream.range(0, 3 * side)
            .forEach(at -> assertEquals(at < side ? 2 : Float.NaN, all[at], 1e-6f));
      }
    }
    GpuArray spoilt = arrays.array(new float[][] {{Float.NaN, 1}, {0, 1}});
    assertEquals(Double.NaN, spoilt.det().toDouble());
  }

  @GpuTest
  void matricesOfRankOneAndOfExtremeSizeHaveOrthogonalFactors(Gpu gpu) {
    for (GpuArrays arrays : bothForms(gpu)) {
      for (float element : new float[] {0, 1e-30f, 1e30f}) {
        assertFactorsOfEqualElements(arrays, 5, element);
      }
    }
    assertFactorsOfEqualElements(GpuArrays.of(gpu), 70, 1e-30f);
  }

  private static void assertFactorsOfEqualElements(GpuArrays arrays, int side, float element) {
    GpuArray a = arrays.full(FLOAT32, element, side, side).eval();
    Svd svd = a.svd();
    assertEquals(side * element, svd.s().toFloats()[0], 1e-5 * side * element);
    for (GpuArray q : new GpuArray[] {svd.u(), a.qr().q(), a.eigh().eigenvectors()}) {
      float[] values = q.toFloats();
      for (int at = 0; at < side * side; at++) {
        int i = at / side * side;
        int j = at % side * side;
        double product =
            IntStream.range(0, side).mapToDouble(k -> values[i + k] * values[j + k]).sum();
        assertEquals(i == j ? 1 : 0, product, 1e-5);
      }
    }
  }

  /** The normal equations alone would lose all digits from a degree of about 11. */
  @GpuTest
  void leastSquaresKeepTheirDigitsWhenIllConditioned(Gpu gpu) {
    assumeTrue(gpu.device().supportsFp64());
    for (int terms : new int[] {6, 13}) {
      double[][] powers = new double[40][terms];
      double[] sums = new double[40];
      for (int at = 0; at < 40 * terms; at++) {
        int row = at / terms;
        powers[row][at % terms] = Math.pow(row / 39.0, at % terms);
        sums[at / terms] += powers[at / terms][at % terms];
      }
      GpuArrays arrays = GpuArrays.of(gpu);
      GpuArray fit = arrays.array(powers).lstsq(arrays.array(sums));
      assertEquals(FLOAT64, fit.dtype());
      for (double weight : fit.toDoubles()) {
        assertEquals(1, weight, terms == 6 ? 1e-11 : 1e-6);
      }
    }
  }

  @GpuTest
  void leastSquaresOfEqualColumnsAreTheShortest(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    for (int side : SIDES) {
      GpuArray a = arrays.full(FLOAT32, 1, 80, side);
      for (float weight : a.lstsq(arrays.full(FLOAT32, side, 80), 1e-5).toFloats()) {
        assertEquals(1, weight, 1e-4);
      }
    }
  }

  @GpuTest
  void aSmallMatrixSolvesManyRightSidesOnTheDevice(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray a = arrays.stack(0, regular(arrays, 1, 3), regular(arrays, 2, 3)).eval();
    GpuArray points = noise(arrays, 3, 2, 3, 100_001);
    // A loop would refuse what the kernels can't do.
    GpuArray same = arrays.repeat(1, points, x -> a.solve(a.matmul(x)));
    assertArrayEquals(points.toFloats(), same.toFloats(), 1e-5f);
  }

  @GpuTest
  void emptyMatricesHaveTheResultsOfNumPy(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray none = arrays.zeros(FLOAT32, 2, 0, 0);
    GpuArray thin = arrays.zeros(FLOAT32, 3, 0);
    assertArrayEquals(new float[] {1, 1}, none.det().toFloats());
    assertArrayEquals(new long[] {2, 0, 0}, none.inverse().shape());
    assertArrayEquals(new long[] {0, 3, 3}, arrays.zeros(FLOAT32, 0, 3, 3).cholesky().shape());
    assertArrayEquals(identity(3, 1), thin.svd().u().toFloats());
    assertArrayEquals(new long[] {0, 3}, thin.pinv().shape());
    assertArrayEquals(new long[] {3, 0}, regular(arrays, 1, 3).solve(thin).shape());
    assertEquals(0, thin.matrixRank().toLong());
    assertArrayEquals(new float[3], thin.transpose().lstsq(arrays.zeros(FLOAT32, 0)).toFloats());
  }

  @GpuTest
  void aBatchOfSmallMatricesIsOneKernel(Gpu gpu) {
    GpuArray batch = noise(GpuArrays.of(gpu), 1, 1000, 3, 3);
    assertEquals(1, kernels(gpu, () -> batch.svd().u().eval()));
    // The second kernel looks for a singular matrix.
    assertEquals(2, kernels(gpu, () -> batch.solve(batch).eval()));
  }

  @GpuTest
  void aLoopSolvesOnTheDeviceAndThrowsAtItsEnd(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    for (int side : SIDES) {
      GpuArray start = arrays.eye(FLOAT32, side).times(9).eval();
      // Newton's iteration for the square root.
      GpuArray root = arrays.repeat(8, start, x -> x.plus(x.solve(start)).div(2));
      assertArrayEquals(identity(side, 3), root.toFloats(), 1e-5f);
      assertRefused(() -> arrays.repeat(3, start, x -> x.solve(start).times(0)), "singular");
    }
    GpuArray large = arrays.zeros(FLOAT32, 600, 600);
    Exception refusal =
        assertThrows(IllegalStateException.class, () -> arrays.repeat(2, large, x -> x.inverse()));
    assertTrue(String.valueOf(refusal.getMessage()).contains("600 x 600"));
  }

  @GpuTest
  void threadsSolveOnTheirOwnStreams(Gpu gpu) {
    IntStream.range(0, 8)
        .parallel()
        .forEach(
            seed -> {
              try (Stream stream = gpu.newStream()) {
                GpuArrays arrays = GpuArrays.of(gpu).on(stream);
                int side = SIDES[seed % 2];
                GpuArray a = regular(arrays, seed, side);
                GpuArray x = arrays.compute(() -> a.solve(a.times(seed)));
                assertArrayEquals(identity(side, seed), x.toFloats(), 1e-4f);
              }
            });
  }

  @GpuTest
  void aBatchOfWindowsIsMultipliedWithoutACopy(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray windows = arrays.ones(FLOAT32, 2, 1 << 14).eval().slidingWindows(1024, 1);
    GpuArray filters = arrays.ones(FLOAT32, 1024, 16).eval();

    long peak =
        gpu.profile(() -> assertEquals(1024, windows.matmul(filters).min().toDouble())).peakBytes();

    assertTrue(peak < 64 << 20, peak + " bytes");
  }

  @GpuTest
  void productsOfShortFloatsAreAsExactAsPromised(Gpu gpu) {
    for (GpuArrays arrays : bothForms(gpu)) {
      GpuArray a = noise(arrays, 1, 96, 96).astype(BFLOAT16).eval();
      GpuArray wide = a.astype(FLOAT32).eval();
      float[] exact = wide.matmul(wide).toFloats();
      assertEquals(BFLOAT16, a.matmul(a).dtype());
      // The sums are below 64, where bfloat16 has steps of a quarter.
      assertArrayEquals(exact, a.matmul(a).toFloats(), 0.126f);
      // These factors have fewer bits than TF32 keeps.
      assertArrayEquals(exact, wide.matmul(wide, Precision.TF32).toFloats(), 1e-3f);
    }
  }
}
