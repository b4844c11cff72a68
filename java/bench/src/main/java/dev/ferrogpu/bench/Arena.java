package dev.ferrogpu.bench;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.Source;
import dev.ferrogpu.bench.Entrant.Condition;
import dev.ferrogpu.cuda.CudaCompiler;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs entrants, one at a time, in a temporary folder that holds their kernels and caches. */
final class Arena implements AutoCloseable {
  private final Path home = Path.of(property("ferrogpu.bench.home")).toAbsolutePath();
  private final Path folder = Files.createTempDirectory("ferrogpu-bench");
  private final Results results;
  private final Options options;

  /** Each column has compile caches of its own, since builds may not share a format. */
  private final Map<Column, Path> caches = new EnumMap<>(Column.class);

  Arena(Results results, Options options) throws IOException {
    this.options = options;
    this.results = results;
    for (String name : List.of("kernels.cu", "kernels.cl")) {
      try (InputStream text = Objects.requireNonNull(Arena.class.getResourceAsStream(name))) {
        Files.copy(text, folder.resolve(name));
      }
    }
    try {
      String ptx = CudaCompiler.toPtx(Source.cuda(folder.resolve("kernels.cu"))).text();
      Files.writeString(folder.resolve("kernels.ptx"), ptx);
    } catch (GpuException e) {
      results.note("The CUDA kernels could not be compiled: " + firstLine(e.toString()));
    }
    if (!Backend.OPENCL.devices().isEmpty()) {
      Files.writeString(folder.resolve("opencl-device"), DeviceInfo.select("opencl").name());
      shareOpenClLoader();
    }
  }

  /** The peers ask for {@code libOpenCL.so}, which may be another loader with other devices. */
  private void shareOpenClLoader() throws IOException {
    try (Stream<String> maps =
        Files.lines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)) {
      Optional<String> loader = maps.filter(line -> line.contains("/libOpenCL.so")).findAny();
      if (loader.isPresent()) {
        Path file = Path.of(loader.get().substring(loader.get().indexOf('/')));
        Files.createSymbolicLink(folder.resolve("libOpenCL.so"), file);
      }
    }
  }

  /** An entrant that can't run, as when its library or device is absent, leaves a note. */
  void run(Entrant entrant, List<Row> rows) throws IOException, InterruptedException {
    Condition condition = entrant.condition();
    if (condition == Condition.EMPTY_CACHES || condition == Condition.NO_CACHE) {
      caches.put(entrant.column(), Files.createTempDirectory(folder, "caches"));
    }
    Path cache = caches.getOrDefault(entrant.column(), folder.resolve("caches"));
    List<String> command = command(entrant, rows);
    if (condition == Condition.TWO_CORES) {
      command.addAll(0, List.of("taskset", "--cpu-list", twoCores()));
    }
    command.addAll(List.of(folder.toString(), Integer.toString(options.millis)));
    rows.forEach(row -> command.add(row.id()));
    Path output = folder.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    builder.environment().put("FERROGPU_CACHE_DIR", cache.resolve("ferrogpu").toString());
    builder.environment().put("CUDA_CACHE_PATH", cache.resolve("driver").toString());
    builder.environment().put("POCL_CACHE_DIR", cache.resolve("pocl").toString());
    if (condition == Condition.NO_CACHE) {
      builder.environment().put("FERROGPU_CACHE_MB", "0");
    }
    builder
        .environment()
        .merge("LD_LIBRARY_PATH", folder.toString(), (old, ours) -> ours + ":" + old);
    Process process = builder.start();
    boolean ended;
    try {
      ended = process.waitFor(options.patienceSeconds, TimeUnit.SECONDS);
    } finally {
      process.destroyForcibly().waitFor();
    }
    List<String> rest =
        new ArrayList<>(
            new String(Files.readAllBytes(output), StandardCharsets.UTF_8).lines().toList());
    rest.removeIf(line -> results.accept(entrant.column(), line));
    if (process.exitValue() != 0) {
      rest.removeIf(line -> line.isBlank() || line.matches("\\s.*|#|WARNING.*|Warning.*"));
      String reason =
          !ended
              ? "it ran out of time"
              : rest.isEmpty() ? "exit status " + process.exitValue() : rest.get(0);
      results.note(
          "%s (%s) could not be had, or stopped: %s"
              .formatted(entrant.column().title, entrant.command(), reason));
    }
  }

  private List<String> command(Entrant entrant, List<Row> rows) {
    if (entrant.column() == Column.C) {
      return new ArrayList<>(List.of(home.resolve("harness/floor").toString(), entrant.command()));
    }
    String library =
        entrant.library().equals("ferrogpu")
            ? property("ferrogpu.bench.dropin")
            : home.resolve(entrant.library() + ".jar").toString();
    String classPath =
        String.join(
            File.pathSeparator,
            // The first jar that has a class gives it, so an older build hides the present one.
            entrant.column().isBefore() ? options.before + File.separator + "*" : folder.toString(),
            property("java.class.path"),
            home.resolve("jmh.jar").toString(),
            // The drop-in refuses to run beside another copy of its classes.
            entrant.column().isBefore() ? folder.toString() : library);
    // Two arrays of the largest size, the two before them, and the shaped copies' buffers.
    long heapMib = 3 * (rows.stream().mapToLong(Row::bytes).max().orElse(0) >> 20) + 1024;
    List<String> command = new ArrayList<>();
    command.add(Path.of(property("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx" + heapMib + "m", "--enable-native-access=ALL-UNNAMED"));
    // As in a program that has run a while, allocating meets no fresh pages.
    command.addAll(List.of("-Xms256m", "-Xmn128m", "-XX:+AlwaysPreTouch"));
    command.add("-Dorg.bytedeco.javacpp.cachedir=" + folder.resolve("javacpp"));
    command.addAll(List.of("-cp", classPath));
    command.addAll(List.of(("dev.ferrogpu.bench.entrant." + entrant.command()).split(" ", -1)));
    return command;
  }

  /** The first two of the cores that this process may use, for {@code taskset}. */
  private static String twoCores() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    String mask = status.replaceAll("(?s).*Cpus_allowed:\\s*(\\S+).*", "$1").replace(",", "");
    BigInteger allowed = new BigInteger(mask, 16);
    return IntStream.range(0, allowed.bitLength())
        .filter(allowed::testBit)
        .limit(2)
        .mapToObj(Integer::toString)
        .collect(Collectors.joining(","));
  }

  private static String firstLine(String text) {
    return text.lines().findFirst().orElse("");
  }

  private static String property(String name) {
    return Objects.requireNonNull(System.getProperty(name), () -> "-D" + name + " is not set");
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
