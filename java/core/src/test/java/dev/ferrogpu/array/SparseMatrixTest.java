package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.INT32;
import static dev.ferrogpu.array.Fixtures.kernels;
import static dev.ferrogpu.array.Fixtures.noise;
import static dev.ferrogpu.array.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** What the comparison with SciPy leaves open about sparse matrices. */
class SparseMatrixTest {
  private static SparseMatrix csr(GpuArrays arrays, int[] offsets, int... columns) {
    GpuArray values = arrays.full(FLOAT32, 1, columns.length);
    return SparseMatrix.csr(2, 3, arrays.array(offsets), arrays.array(columns), values);
  }

  @GpuTest
  void thePagesExampleRuns(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray rows = arrays.array(new int[] {0, 0, 1, 1, 1});
    GpuArray columns = arrays.array(new int[] {0, 1, 0, 1, 1});
    GpuArray values = arrays.array(new float[] {4, 1, 1, 2, 1});
    SparseMatrix a = SparseMatrix.fromTriplets(2, 2, rows, columns, values);
    GpuArray b = a.matmul(arrays.array(new float[] {1, 2})); // 6, 7
    GpuArray x = a.conjugateGradient(b, 10); // 1, 2

    assertArrayEquals(new float[] {6, 7}, b.toFloats());
    assertArrayEquals(new float[] {1, 2}, x.toFloats(), 1e-6f);
    assertEquals("sparse float32 [2, 2] with 4 entries", a.toString());
    for (float scale : new float[] {0, 1e-24f, 1e20f}) {
      float[] solution = a.conjugateGradient(b.times(scale).eval(), 10).toFloats();
      assertArrayEquals(new float[] {scale, 2 * scale}, solution, 1e-6f * scale);
    }
  }

  @GpuTest
  void aMatrixOutlivesItsBlockAndItsArrays(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray offsets = arrays.array(new int[] {0, 1, 2});
    GpuArray columns = arrays.array(new int[] {1, 0});
    GpuArray values = arrays.array(new float[] {2, 3});
    SparseMatrix swap = arrays.compute(() -> SparseMatrix.csr(2, 2, offsets, columns, values));
    columns.assign(1 << 30);
    values.release();
    swap.rowOffsets().assign(-5);
    assertArrayEquals(
        new float[] {6, 6},
        arrays.repeat(2, noise(arrays, 1, 2).assign(1), it -> swap.matmul(it)).toFloats());
    swap.release();
    assertEquals("sparse float32 [2, 2] with 2 entries", swap.toString());
    assertThrows(IllegalStateException.class, () -> swap.matmul(columns));
  }

  @GpuTest
  void aRowWithHalfOfTheEntriesAmongEmptyOnesIsAddedUpInOneOrder(Gpu gpu) {
    int size = 300_000;
    int[] offsets = new int[size + 1];
    Arrays.setAll(offsets, row -> row <= 7 ? 0 : 2 * size + row / 1000 * 2000);
    int[] columns = new Random(1).ints(4L * size, 0, size).toArray();
    for (GpuArrays arrays : Fixtures.bothForms(gpu)) {
      GpuArray values = noise(arrays, 2, columns.length);
      GpuArray x = noise(arrays, 3, size);
      SparseMatrix a =
          SparseMatrix.csr(size, size, arrays.array(offsets), arrays.array(columns), values);
      GpuArray product = arrays.compute(() -> a.matmul(x));
      float[][] host = {values.toFloats(), x.toFloats(), product.toFloats()};
      for (int row = 0; row < size; row++) {
        double sum =
            IntStream.range(offsets[row], offsets[row + 1])
                .mapToDouble(at -> host[0][at] * host[1][columns[at]])
                .sum();
        assertEquals(sum, host[2][row], 3e-6 * sum);
      }
      assertEquals(2, kernels(gpu, () -> a.matmul(x).eval()));
      IntStream.range(0, 8)
          .parallel()
          .forEach(unused -> assertArrayEquals(host[2], a.matmul(x).toFloats()));
    }
  }

  @GpuTest
  void badIndicesWithinALoopDoNoHarmAndAreReported(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray wild = arrays.array(new Random(1).ints(5000).toArray());
    GpuArray x = noise(arrays, 1, 4999);
    assertRefused(
        () ->
            arrays.repeat(
                2,
                x,
                (state, round) -> {
                  GpuArray indices = wild.plus(round);
                  return SparseMatrix.csr(4999, 4999, indices, indices, wild.astype(FLOAT32))
                      .matmul(state);
                }),
        "row offsets");
  }

  @GpuTest
  void aMatrixWithoutEntriesIsZero(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    SparseMatrix none = csr(arrays, new int[3]);
    assertArrayEquals(new float[6], none.toDense().toFloats());
    assertArrayEquals(new float[3], none.transpose().matmul(noise(arrays, 1, 2)).toFloats());
    assertArrayEquals(
        new long[] {0, 4}, SparseMatrix.fromDense(arrays.zeros(FLOAT32, 0, 4)).toDense().shape());
  }

  @GpuTest
  void badArgumentsAreNamed(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    assertRefused(() -> csr(arrays, new int[] {1, 1, 2}, 0, 0), "offset 0");
    assertRefused(() -> csr(arrays, new int[] {0, 3, 2}, 0, 0), "never fall");
    assertRefused(() -> csr(arrays, new int[] {0, 1, 1}, 0, 0), "2 entries", "offset 2");
    assertRefused(() -> csr(arrays, new int[] {0, 2}, 0, 0), "3 integers", "[2]");
    assertRefused(() -> csr(arrays, new int[] {0, 1, 2}, 0, 3), "entry 1", "3 columns");
    assertRefused(() -> csr(arrays, new int[] {0, 1, 2}, -1, 0), "entry 0");

    GpuArray two = arrays.array(new int[] {0, 2});
    assertRefused(() -> SparseMatrix.fromTriplets(2, 3, two, two, two), "row index", "2 rows");
    assertRefused(() -> SparseMatrix.fromTriplets(3, 3, two.astype(FLOAT32), two, two), "float32");
    assertRefused(() -> SparseMatrix.fromTriplets(-1, 3, two, two, two), "[-1, 3]");
    assertRefused(() -> SparseMatrix.fromTriplets(Long.MAX_VALUE, 3, two, two, two), "no sparse");
    assertRefused(() -> SparseMatrix.fromDense(two), "two axes");
    SparseMatrix a = csr(arrays, new int[] {0, 1, 2}, 0, 2);
    assertRefused(() -> a.matmul(two), "[2, 3]", "[2]");
    assertRefused(() -> a.matmul(arrays.zeros(INT32, 3, 1, 1)), "no matrix product");
    assertRefused(() -> a.withValues(two.get(0)), "2 entries", "[]");
    assertRefused(() -> a.conjugateGradient(two, 5), "square");
  }
}
