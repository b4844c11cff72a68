package dev.ferrogpu.bench;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.Source;
import dev.ferrogpu.cuda.CudaCompiler;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs entrants, one at a time, in a temporary folder that holds their kernels and caches. */
final class Arena implements AutoCloseable {
  private static final int PATIENCE_MINUTES = 10;

  private final Path home = Path.of(property("ferrogpu.bench.home")).toAbsolutePath();
  private final Path folder = Files.createTempDirectory("ferrogpu-bench");
  private final Results results;
  private Path caches = folder.resolve("caches");

  Arena(Results results) throws IOException {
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
  void run(Entrant entrant, List<Row> rows, int millis) throws IOException, InterruptedException {
    if (entrant.needsEmptyCaches()) {
      caches = Files.createTempDirectory(folder, "caches");
    }
    List<String> command = command(entrant, rows);
    command.addAll(List.of(folder.toString(), Integer.toString(millis)));
    rows.forEach(row -> command.add(row.id()));
    Path output = folder.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    builder.environment().put("FERROGPU_CACHE_DIR", caches.resolve("ferrogpu").toString());
    builder.environment().put("CUDA_CACHE_PATH", caches.resolve("driver").toString());
    builder
        .environment()
        .merge("LD_LIBRARY_PATH", folder.toString(), (old, ours) -> ours + ":" + old);
    Process process = builder.start();
    try {
      process.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES);
    } finally {
      process.destroyForcibly().waitFor();
    }
    List<String> rest =
        new ArrayList<>(
            new String(Files.readAllBytes(output), StandardCharsets.UTF_8).lines().toList());
    rest.removeIf(line -> results.accept(entrant.column(), line));
    if (process.exitValue() != 0) {
      rest.removeIf(line -> line.isBlank() || line.matches("\\s.*|#|WARNING.*|Warning.*"));
      String reason = rest.isEmpty() ? "exit status " + process.exitValue() : rest.get(0);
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
            property("java.class.path"),
            home.resolve("jmh.jar").toString(),
            library);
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
