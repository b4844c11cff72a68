package dev.ferrogpu.bench;

import static dev.ferrogpu.bench.Entrant.Condition.EMPTY_CACHES;
import static dev.ferrogpu.bench.Entrant.Condition.NO_CACHE;
import static dev.ferrogpu.bench.Entrant.Condition.TWO_CORES;
import static dev.ferrogpu.bench.Entrant.Condition.USUAL;

import java.util.List;
import java.util.stream.Stream;

/**
 * A process that fills part of a column.
 *
 * @param rows a regular expression for the rows that it can measure
 * @param library the jar that joins its class path; {@code ferrogpu} is the project's drop-in
 * @param command its main class and first arguments, or for {@link Column#C} only the arguments
 */
record Entrant(Column column, String rows, String library, String command, Condition condition) {
  /** How the process is started. */
  enum Condition {
    USUAL,
    TWO_CORES,
    EMPTY_CACHES,
    /** With the drivers' caches empty, and ferrogpu's turned off. */
    NO_CACHE
  }

  private static final String OURS = "ferrogpu";
  private static final String CUDA = "(?!cl\\.|blas|accessor|compile|start|.*twocores).*";
  private static final String CUDA_PEER = "(?!load\\.)" + CUDA;
  private static final String OPENCL = "cl\\.(?!.*twocores).*";
  private static final String OPENCL_PEER = "(?!cl\\.load\\.)" + OPENCL;
  private static final String CUDA_ON_TWO = "use\\..*twocores";
  private static final String OPENCL_ON_TWO = "cl\\." + CUDA_ON_TWO;

  /** Those that are compared most closely run one after the other. */
  static final List<Entrant> ALL =
      Stream.of(
              of(Column.SAFE, "(?!attribute|texref|runtime)" + CUDA, OURS, "SafeApi cuda"),
              of(Column.C, CUDA_PEER, "", "cuda"),
              of(Column.DROP_IN, CUDA_PEER, OURS, "JCudaApi"),
              of(Column.JCUDA, CUDA_PEER, "jcuda", "JCudaApi"),
              of(
                  Column.JAVACPP,
                  "(up|down)\\.\\d+|launch\\.\\d+|attribute|texref",
                  "javacpp",
                  "JavaCppCuda"),
              of(Column.C, "blas.*", "", "blas"),
              of(Column.DROP_IN, "blas.*", OURS, "JCublasApi"),
              of(Column.JAVACPP, "blas\\.[a-z]+", "javacpp", "JavaCppBlas"),
              of(Column.SAFE, OPENCL + "|accessor", OURS, "SafeApi opencl"),
              of(Column.LWJGL, OPENCL_PEER, "lwjgl", "Lwjgl"),
              of(Column.JOCL, OPENCL_PEER, "jocl", "Jocl"),
              of(Column.C, OPENCL_PEER, "", "opencl"),
              of(Column.JAVACPP, "accessor", "opencv", "JavaCppOpenCv"),
              new Entrant(Column.SAFE, CUDA_ON_TWO, OURS, "SafeApi cuda", TWO_CORES),
              new Entrant(Column.DROP_IN, CUDA_ON_TWO, OURS, "JCudaApi", TWO_CORES),
              new Entrant(Column.JCUDA, CUDA_ON_TWO, "jcuda", "JCudaApi", TWO_CORES),
              new Entrant(Column.SAFE, OPENCL_ON_TWO, OURS, "SafeApi opencl", TWO_CORES),
              new Entrant(Column.JOCL, OPENCL_ON_TWO, "jocl", "Jocl", TWO_CORES),
              new Entrant(Column.SAFE, "compile\\.cold", OURS, "FirstResult", EMPTY_CACHES),
              of(Column.SAFE, "compile\\.cached|start\\..*", OURS, "FirstResult"),
              new Entrant(Column.SAFE, "compile\\.many\\.plain", OURS, "ManyKernels", NO_CACHE),
              new Entrant(Column.SAFE, "compile\\.many", OURS, "ManyKernels", EMPTY_CACHES))
          .flatMap(Entrant::withItsOlderBuild)
          .toList();

  private static Entrant of(Column column, String rows, String library, String command) {
    return new Entrant(column, rows, library, command, USUAL);
  }

  private Stream<Entrant> withItsOlderBuild() {
    return Stream.concat(
        Stream.of(this),
        column.before().stream().map(old -> new Entrant(old, rows, library, command, condition)));
  }
}
