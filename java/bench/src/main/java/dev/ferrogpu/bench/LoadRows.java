package dev.ferrogpu.bench;

import static dev.ferrogpu.bench.Unit.CORES;
import static dev.ferrogpu.bench.Unit.MICROS;
import static dev.ferrogpu.bench.Unit.MILLIS;

import java.util.ArrayList;
import java.util.List;

/** The rows of {@link Group#LOAD}. */
final class LoadRows {
  private LoadRows() {}

  static List<Row> all() {
    List<Row> rows = new ArrayList<>();
    addScales(rows, "scope", "open a scope, allocate, close");
    addScales(rows, "allocate", "allocate and close");
    addScales(rows, "launch", "launch");
    addScales(rows, "download", "download 4 bytes");
    addScales(rows, "synchronize", "launch and wait for the Gpu");
    addScales(rows, "stream", "make a stream, download, close");
    addScales(rows, "event", "record an event and close it");
    Ratio ofTen = new Ratio.ToRow("load.close.few", "10");
    rows.add(Row.of("load.close.few", "close a scope of 10 streams, for each", MICROS));
    rows.add(
        Row.of("load.close.streams", "close a scope of 5,000 streams, for each", MICROS, ofTen));
    for (String call : List.of("synchronize", "download", "upload")) {
      rows.add(Row.of("load.waiting." + call, "256 threads that wait to " + call, CORES));
    }
    addStall(rows, "nothing", "nothing is closed");
    addStall(rows, "memory", "memory is closed and trimmed");
    addStall(rows, "pinned", "pinned memory is closed");
    addStall(rows, "image", "an image is closed");
    addStall(rows, "program", "a program is closed");
    addStall(rows, "compile", "a loaded source is compiled");
    addStall(rows, "gpu", "another Gpu is closed");
    return List.of(Api.values()).stream().flatMap(api -> rows.stream().map(api::of)).toList();
  }

  private static void addScales(List<Row> rows, String name, String title) {
    String id = "load.scale." + name;
    Ratio few = new Ratio.ToRow(id + ".few", "with 10");
    rows.add(Row.of(id + ".few", title + ", 10 objects and streams live", MICROS));
    rows.add(Row.of(id + ".objects", title + ", 100,000 objects live", MICROS, few));
    rows.add(Row.of(id + ".streams", title + ", 5,000 streams live", MICROS, few));
  }

  private static void addStall(List<Row> rows, String name, String event) {
    rows.add(
        Row.of("load.stall." + name, "longest request beside 100 ms kernels: " + event, MILLIS));
  }
}
