package dev.ferrogpu.bench;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/**
 * Measures ferrogpu beside its peers. Exits with 1 if a row failed or gave a wrong result, and with
 * 2 for wrong arguments.
 */
public final class Main {
  private Main() {}

  /** Takes the options that {@code --help} lists. */
  public static void main(String[] args) throws InterruptedException {
    if (List.of(args).contains("--help")) {
      System.out.print(Options.USAGE);
      return;
    }
    try {
      System.exit(run(new Options(args)) ? 0 : 1);
    } catch (IllegalArgumentException e) {
      System.err.print("bench: " + e.getMessage() + "\n" + Options.USAGE);
      System.exit(2);
    } catch (IOException e) {
      System.err.println("bench: " + e);
      System.exit(1);
    }
  }

  private static boolean run(Options options) throws IOException, InterruptedException {
    if (options.list) {
      options.rows().forEach(row -> System.out.printf("%-36s %s%n", row.id(), row.title()));
      return true;
    }
    if (options.out != null) {
      Files.createDirectories(options.out);
    }
    Results results =
        options.from != null ? Results.of(Files.readAllLines(options.from)) : measure(options);
    System.out.print(Table.of(options.rows(), results));
    save(options, results);
    return !results.anyFailed();
  }

  private static Results measure(Options options) throws IOException, InterruptedException {
    Results results = new Results();
    for (DeviceInfo device : Gpu.devices()) {
      results.note(device.id() + ": " + device.name() + ", driver " + device.driverVersion());
    }
    results.note(
        "%d cores, Java %s; median of %d round(s) at %d ms"
            .formatted(
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("java.version"),
                options.rounds,
                options.millis));
    try (Arena arena = new Arena(results, options)) {
      for (int round = 1; round <= options.rounds; round++) {
        for (Entrant entrant : Entrant.ALL) {
          List<Row> rows =
              options.rows().stream().filter(row -> row.id().matches(entrant.rows())).toList();
          if (!rows.isEmpty() && options.wants(entrant.column())) {
            long start = System.nanoTime();
            arena.run(entrant, rows);
            System.err.printf(
                "round %d: %s (%s) took %.1f s%n",
                round,
                entrant.column().title,
                entrant.command(),
                (System.nanoTime() - start) / 1e9);
            // A run that is cut short leaves what it had.
            save(options, results);
          }
        }
      }
    }
    return results;
  }

  private static void save(Options options, Results results) throws IOException {
    if (options.out != null) {
      Files.write(options.out.resolve("results.log"), results.log());
      Files.writeString(options.out.resolve("table.md"), Table.of(options.rows(), results));
      Files.writeString(options.out.resolve("rates.svg"), Plot.of(results));
    }
  }
}
