package dev.ferrogpu.bench.arrays;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.GpuArrays;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Prints microseconds a call for the tables that its arguments name: small, large, varied,
 * libraries, examples, jobs, and for a processor streams. The peers run afterwards, in the program
 * that {@code PYTHON} names; an empty one leaves them out. With {@code --compute}, each call runs
 * in a block that frees its arrays, so that no collection is timed.
 */
public final class ArrayBench {
  private static final String OURS = "ferrogpu";
  private static final List<String> PEERS = List.of("cupy", "torch", "stream");

  /** By table, row and entrant. */
  private final Map<String, Map<String, Map<String, Double>>> micros = new LinkedHashMap<>();

  private ArrayBench() {}

  /** Runs the benchmark on the default device. */
  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> named = new ArrayList<>(List.of(args));
    boolean inBlocks = named.remove("--compute");
    List<String> tables =
        named.isEmpty() ? List.of("small", "large", "varied", "examples", "jobs") : named;
    ArrayBench bench = new ArrayBench();
    try (Gpu gpu = Gpu.open()) {
      System.out.println(gpu.device());
      GpuArrays arrays = GpuArrays.of(gpu);
      UnaryOperator<Runnable> call = job -> inBlocks ? inBlock(arrays, job) : job;
      for (String table : tables) {
        new Jobs(arrays, (name, job) -> bench.add(table, name, Timing.micros(gpu, call.apply(job))))
            .run(table);
      }
    }
    String python = System.getenv().getOrDefault("PYTHON", "python3");
    if (!python.isEmpty() && !tables.contains("streams")) {
      bench.runPeers(python, tables);
    }
    bench.micros.forEach(ArrayBench::print);
  }

  private static Runnable inBlock(GpuArrays arrays, Runnable job) {
    Supplier<Boolean> work =
        () -> {
          job.run();
          return true;
        };
    return () -> arrays.compute(work);
  }

  /** A name is a row's, with an entrant and a colon before it unless the time is ours. */
  private void add(String table, String name, double time) {
    int colon = name.indexOf(':');
    micros
        .computeIfAbsent(table, unused -> new LinkedHashMap<>())
        .computeIfAbsent(name.substring(colon + 1), unused -> new LinkedHashMap<>())
        .put(colon < 0 ? OURS : name.substring(0, colon), time);
  }

  private void runPeers(String python, List<String> tables)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(python, "-"));
    command.addAll(tables);
    Process peers =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (InputStream script =
            Objects.requireNonNull(ArrayBench.class.getResourceAsStream("peers.py"));
        OutputStream in = peers.getOutputStream()) {
      script.transferTo(in);
    }
    for (String line : new String(peers.getInputStream().readAllBytes(), UTF_8).lines().toList()) {
      String[] fields = line.split("\t", -1);
      add(fields[0], fields[1], Double.parseDouble(fields[2]));
    }
    if (peers.waitFor() != 0) {
      System.err.println("The peers need CuPy, PyTorch and JAX in " + python);
    }
  }

  private static void print(String table, Map<String, Map<String, Double>> rows) {
    System.out.println(
        "\n" + table + ": microseconds a call, and the fastest peer's time over ours");
    List<Double> ratios = new ArrayList<>();
    rows.forEach(
        (name, times) -> {
          StringBuilder line = new StringBuilder(String.format("%-28s", name));
          times.forEach(
              (who, time) -> line.append(String.format(Locale.ROOT, " %s %9.1f ", who, time)));
          double best =
              PEERS.stream()
                  .mapToDouble(peer -> times.getOrDefault(peer, Double.MAX_VALUE))
                  .min()
                  .orElseThrow();
          if (best < Double.MAX_VALUE) {
            double ratio = best / Objects.requireNonNull(times.get(OURS));
            ratios.add(ratio);
            line.append(String.format(Locale.ROOT, " %.2fx", ratio));
          }
          System.out.println(line);
        });
    ratios.stream()
        .mapToDouble(Math::log)
        .average()
        .ifPresent(
            mean -> System.out.printf(Locale.ROOT, "geometric mean %.2fx%n", Math.exp(mean)));
  }
}
