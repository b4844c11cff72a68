package dev.ferrogpu.bench;

import static dev.ferrogpu.bench.Row.DIRECTIONS;
import static dev.ferrogpu.bench.Row.MIB;
import static dev.ferrogpu.bench.Unit.MICROS;
import static dev.ferrogpu.bench.Unit.MILLIS;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The rows of {@link Group#USE}. */
final class UseRows {
  private static final Ratio C = Ratio.to(Column.C);

  private UseRows() {}

  static List<Row> all() {
    List<Row> rows = new ArrayList<>();
    for (Api api : Api.values()) {
      Stream.of(calls(api.toPeers), threads(api.toPeers), copies(api.toPeers))
          .flatMap(List::stream)
          .forEach(row -> rows.add(api.of(row)));
    }
    Ratio plain = new Ratio.ToRow("compile.many.plain", "without");
    rows.add(Row.of("compile.many.plain", "CPU: compile 300 kernels, without the cache", MILLIS));
    rows.add(Row.of("compile.many", "CPU: compile 300 kernels, into the cache", MILLIS, plain));
    return rows;
  }

  private static List<Row> calls(Ratio peers) {
    Ratio same = new Ratio.ToRow("use.launch.same", "the same buffers");
    Ratio download = new Ratio.ToRow("use.download", "download");
    return List.of(
        Row.of("use.request", "upload 4 KiB, allocate, launch, download, free", MICROS, peers, C),
        Row.of("use.launch.same", "launch on the same buffers", MICROS, peers, C),
        Row.of("use.launch.buffers", "launch on other buffers each time", MICROS, peers, C, same),
        Row.of("use.launch.slices", "launch on a new slice each time", MICROS, peers, C, same),
        Row.of("use.launch.temporary", "allocate, launch, free", MICROS, peers, C),
        Row.of("use.download", "download 1 KiB", MICROS, peers, C),
        Row.of("use.future", "downloadAsync of 1 KiB, and its join", MICROS, download));
  }

  private static List<Row> threads(Ratio peers) {
    List<Row> rows = new ArrayList<>();
    rows.add(Row.of("use.shared.1", "16 KiB requests, 1 thread", MICROS, peers, C));
    for (int threads : List.of(16, 512)) {
      String id = "use.shared." + threads;
      String title = "16 KiB requests, " + threads + " threads on one stream";
      Ratio alone = new Ratio.ToRow("use.shared.1", "one thread");
      Ratio median = new Ratio.ToRow(id + ".median", "the median");
      rows.add(Row.of(id, title, MICROS, peers, C, alone));
      rows.add(Row.of(id + ".median", title + ": median latency", MILLIS));
      rows.add(Row.of(id + ".p99", title + ": 99th percentile", MILLIS, median));
    }
    String busy = "0.1 ms kernel and wait, beside 2 busy threads a core";
    rows.add(Row.of("use.wait.busy", busy, MICROS, peers, C));
    return rows;
  }

  private static List<Row> copies(Ratio peers) {
    List<Row> rows = new ArrayList<>();
    long bytes = 64 * MIB;
    for (String way : DIRECTIONS) {
      String id = "use." + way;
      String size = " " + way + ", 64 MiB";
      Ratio flat = new Ratio.ToRow(id + ".flat", "flat");
      rows.add(Row.rate(id + ".flat", "float[]" + size, bytes, peers));
      rows.add(Row.rate(id + ".rows", "float[][] of 4 KiB rows" + size, bytes, peers, flat));
      rows.add(Row.rate(id + ".rows.bytes", "byte[][] of 4 KiB rows" + size, bytes, flat));
      rows.add(Row.rate(id + ".rows.3d", "float[][][] of 4 KiB rows" + size, bytes, flat));
      rows.add(Row.rate(id + ".rows.image", "float[][] as an image" + size, bytes, flat));
      rows.add(Row.rate(id + ".busy", "float[]" + size + ", all cores busy", bytes, peers));
      rows.add(Row.rate(id + ".twocores", "float[]" + size + ", on 2 cores", bytes, peers));
    }
    Ratio floats = new Ratio.ToRow("use.fill.floats", "floats");
    rows.add(Row.rate("use.duplex", "256 MiB up and down at once", 512 * MIB, peers, C));
    rows.add(Row.rate("use.fill.floats", "fill 512 MiB of floats", 512 * MIB, C));
    rows.add(Row.rate("use.fill.longs", "fill 512 MiB of longs", 512 * MIB, floats));
    return rows;
  }
}
