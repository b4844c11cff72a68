package jcuda.libraries;

import java.util.stream.IntStream;

/** A matrix in compressed sparse row form. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Csr(int[] offsets, int[] columns, Matrix values) {
  static Csr of(Matrix dense) {
    Matrix byRows = dense.transposed();
    int[] places =
        IntStream.range(0, byRows.re.length)
            .filter(i -> byRows.re[i] != 0 || byRows.im[i] != 0)
            .toArray();
    Matrix values = new Matrix(places.length, 1);
    int[] offsets = new int[dense.rows + 1];
    for (int i = 0; i < places.length; i++) {
      values.re[i] = byRows.re[places[i]];
      values.im[i] = byRows.im[places[i]];
      offsets[places[i] / dense.cols + 1]++;
    }
    java.util.Arrays.parallelPrefix(offsets, Integer::sum);
    return new Csr(
        offsets, IntStream.of(places).map(place -> place % dense.cols).toArray(), values);
  }

  int count() {
    return columns.length;
  }
}
