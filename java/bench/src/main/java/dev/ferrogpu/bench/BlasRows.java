package dev.ferrogpu.bench;

import java.util.ArrayList;
import java.util.List;

/** The rows of {@link Group#BLAS}. JCuda has no column, since it doesn't run on CUDA 13. */
final class BlasRows {
  private BlasRows() {}

  static List<Row> all() {
    Ratio c = Ratio.to(Column.C);
    Ratio javaCpp = Ratio.to(Column.JAVACPP);
    List<Row> rows = new ArrayList<>();
    rows.add(Row.of("blas.empty", "cublasSaxpy of 0, which launches nothing", Unit.NANOS, javaCpp));
    rows.add(Row.of("blas.saxpy", "cublasSaxpy of 256", Unit.NANOS, c, javaCpp));
    rows.add(Row.of("blas.sgemm", "cublasSgemm of 16 x 16", Unit.NANOS, c, javaCpp));
    long bytes = 64 * Row.MIB;
    rows.add(Row.rate("blas.up." + bytes, "cublasSetMatrix, 64 MiB pageable", bytes, c));
    rows.add(Row.rate("blas.down." + bytes, "cublasGetMatrix, 64 MiB pageable", bytes, c));
    return rows;
  }
}
