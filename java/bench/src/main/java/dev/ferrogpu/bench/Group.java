package dev.ferrogpu.bench;

import java.util.List;

/** The parts of the benchmark, which can be run apart. */
enum Group {
  /** One call at a time, repeated. */
  BASIC,
  /** Calls as programs make them. */
  USE,
  /** The safe API with many objects, streams and waiting threads. */
  LOAD,
  /** cuBLAS through the drop-in. */
  BLAS;

  /** Its rows, with flat CUDA copies of these sizes. */
  List<Row> rows(List<Long> sizes) {
    return switch (this) {
      case BASIC -> BasicRows.all(sizes);
      case USE -> UseRows.all();
      case BLAS -> BlasRows.all();
      case LOAD -> LoadRows.all();
    };
  }
}
