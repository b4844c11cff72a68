package dev.ferrogpu.bench;

import static dev.ferrogpu.bench.Row.DIRECTIONS;
import static dev.ferrogpu.bench.Row.KIB;
import static dev.ferrogpu.bench.Row.MIB;
import static dev.ferrogpu.bench.Unit.BYTES;
import static dev.ferrogpu.bench.Unit.MICROS;
import static dev.ferrogpu.bench.Unit.MILLIS;
import static dev.ferrogpu.bench.Unit.NANOS;
import static dev.ferrogpu.bench.Unit.RATE;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The rows of {@link Group#BASIC}. */
final class BasicRows {
  private static final Ratio JCUDA = Ratio.to(Column.JCUDA);
  private static final Ratio C = Ratio.to(Column.C);

  private BasicRows() {}

  static List<Row> all(List<Long> sizes) {
    List<Row> rows = new ArrayList<>();
    rows.add(Row.of("image", "image job, 4096 x 4096", MILLIS, JCUDA));
    rows.add(Row.of("pause", "longest pause beside a 1 s wait", MILLIS));
    DIRECTIONS.forEach(way -> sizes.forEach(bytes -> rows.add(flat(way, bytes, JCUDA))));
    DIRECTIONS.forEach(way -> rows.addAll(shaped(way)));
    DIRECTIONS.forEach(way -> rows.addAll(runtime(way)));
    rows.addAll(launches());
    openCl().forEach(row -> rows.add(Api.OPENCL.of(row)));
    Ratio cold = new Ratio.ToRow("compile.cold", "the first time");
    rows.addAll(
        List.of(
            Row.of("allocate", "allocate and free 4 MiB", NANOS, C),
            Row.of("attribute", "device attribute", NANOS, JCUDA),
            Row.of("texref", "texture reference set and get", NANOS, JCUDA),
            Row.of(
                "accessor", "four accessors of cv::ocl::Device", NANOS, Ratio.to(Column.JAVACPP)),
            Row.of("compile.cold", "compile and load, first time", MILLIS),
            Row.of("compile.cached", "compile and load, in a later process", MILLIS, cold),
            Row.of("start.total", "jar's load to first result", MILLIS),
            Row.of("start.own", "the same, less the driver's start", MILLIS)));
    return rows;
  }

  private static Row flat(String way, long bytes, Ratio peers) {
    return new Row(
        way + "." + bytes,
        "float[] " + way + ", " + Unit.size(bytes),
        bytes < MIB ? MICROS : RATE,
        bytes,
        bytes >= 256 * MIB ? List.of(peers, C) : List.of(peers));
  }

  private static List<Row> shaped(String way) {
    Ratio flat = new Ratio.ToRow(way + "." + 64 * MIB, "flat");
    return List.of(
        Row.rate(way + ".2d", "2D image " + way + ", 64 MiB", 64 * MIB, flat),
        Row.rate(way + ".3d", "3D image " + way + ", 64 MiB", 64 * MIB, flat),
        Row.rate(way + ".pitched", "pitched memory " + way + ", 64 MiB", 64 * MIB, flat),
        Row.rate(way + ".direct", "direct buffer " + way + ", 64 MiB", 64 * MIB, flat),
        Row.rate(way + ".heap", "heap buffer " + way + ", 64 MiB", 64 * MIB, flat),
        Row.rate(way + ".odd", "odd size and offsets " + way + ", 64 MiB", 64 * MIB, flat),
        Row.rate(way + ".pinned", "pinned memory " + way + ", 256 MiB", 256 * MIB, JCUDA));
  }

  private static List<Row> runtime(String way) {
    return Stream.of(4 * KIB, MIB, 64 * MIB, 256 * MIB)
        .map(bytes -> flat(way, bytes, JCUDA))
        .map(
            row ->
                new Row(
                    "runtime." + row.id(),
                    "cudaMemcpy of " + row.title(),
                    row.unit(),
                    row.bytes(),
                    List.of(JCUDA, new Ratio.ToRow(row.id(), "the driver API"))))
        .toList();
  }

  private static List<Row> launches() {
    return List.of(
        Row.of("launch.4.fresh", "launch, 4 arguments", MICROS, JCUDA, C),
        Row.of("launch.4", "launch, 4 arguments kept", MICROS, JCUDA, C),
        Row.of("launch.16.fresh", "launch, 16 arguments", MICROS, JCUDA, C),
        Row.of("launch.16", "launch, 16 arguments kept", MICROS, JCUDA, C),
        Row.of("launch.garbage", "garbage of a launch with arguments kept", BYTES),
        Row.of("launch.wait", "launch and wait", MICROS, JCUDA, C),
        Row.of("replay", "replay 100 launches and wait", MICROS, C),
        Row.of("threads", "launch from 8 threads on 8 streams", MICROS, C));
  }

  private static List<Row> openCl() {
    Ratio peers = Api.OPENCL.toPeers;
    List<Row> rows = new ArrayList<>();
    for (String way : DIRECTIONS) {
      List.of(4 * KIB, 64 * MIB, 256 * MIB).forEach(bytes -> rows.add(flat(way, bytes, peers)));
    }
    rows.add(Row.of("launch.fresh", "launch, 4 arguments", MICROS, peers, C));
    rows.add(Row.of("launch", "launch, 4 arguments kept", MICROS, peers, C));
    return rows;
  }
}
