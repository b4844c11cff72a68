package dev.ferrogpu.bench;

import java.util.List;

/**
 * A process that fills part of a column.
 *
 * @param rows a regular expression for the rows that it can measure
 * @param library the jar that joins its class path; {@code ferrogpu} is the project's drop-in
 * @param command its main class and first arguments, or for {@link Column#C} only the arguments
 */
record Entrant(Column column, String rows, String library, String command) {
  private static final String CUDA = "(?!cl\\.|accessor|compile|start).*";
  private static final String OPENCL = "cl\\..*";

  /** Those that are compared most closely run one after the other. */
  static final List<Entrant> ALL =
      List.of(
          new Entrant(Column.SAFE, "(?!attribute|texref)" + CUDA, "ferrogpu", "SafeApi cuda"),
          new Entrant(Column.C, CUDA, "", "cuda"),
          new Entrant(Column.DROP_IN, CUDA, "ferrogpu", "JCudaApi"),
          new Entrant(Column.JCUDA, CUDA, "jcuda", "JCudaApi"),
          new Entrant(
              Column.JAVACPP,
              "(up|down)\\.\\d+|launch\\.\\d+|attribute|texref",
              "javacpp",
              "JavaCppCuda"),
          new Entrant(Column.SAFE, OPENCL + "|accessor", "ferrogpu", "SafeApi opencl"),
          new Entrant(Column.LWJGL, OPENCL, "lwjgl", "Lwjgl"),
          new Entrant(Column.JOCL, OPENCL, "jocl", "Jocl"),
          new Entrant(Column.C, OPENCL, "", "opencl"),
          new Entrant(Column.JAVACPP, "accessor", "opencv", "JavaCppOpenCv"),
          new Entrant(Column.SAFE, "compile\\.cold", "ferrogpu", "FirstResult"),
          new Entrant(Column.SAFE, "compile\\.cached|start\\..*", "ferrogpu", "FirstResult"));

  /** Whether it measures an empty compile cache. */
  boolean needsEmptyCaches() {
    return "compile.cold".matches(rows);
  }
}
