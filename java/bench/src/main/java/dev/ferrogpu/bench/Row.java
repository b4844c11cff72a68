package dev.ferrogpu.bench;

import static dev.ferrogpu.bench.Column.C;
import static dev.ferrogpu.bench.Column.JAVACPP;
import static dev.ferrogpu.bench.Column.JCUDA;
import static dev.ferrogpu.bench.Column.JOCL;
import static dev.ferrogpu.bench.Column.LWJGL;
import static dev.ferrogpu.bench.Unit.BYTES;
import static dev.ferrogpu.bench.Unit.MICROS;
import static dev.ferrogpu.bench.Unit.MILLIS;
import static dev.ferrogpu.bench.Unit.NANOS;
import static dev.ferrogpu.bench.Unit.RATE;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** A line of the table. Entrants know it by {@code id}; {@code bytes} is a copy's size. */
record Row(String id, String title, Unit unit, long bytes, List<Goal> goals) {
  private static final long KIB = 1 << 10;
  private static final long MIB = 1 << 20;
  private static final List<String> DIRECTIONS = List.of("up", "down");

  static final List<Long> QUICK_SIZES =
      List.of(4L, 4 * KIB, 64 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB, 64 * MIB, 256 * MIB);

  /** Each power of two from 4 bytes to 4 GiB, and sizes at which the means of copying change. */
  static final List<Long> SWEEP_SIZES =
      LongStream.concat(
              LongStream.rangeClosed(2, 32).map(power -> 1L << power),
              LongStream.of(24 * KIB, 31 * KIB, 33 * KIB, 129 * KIB))
          .sorted()
          .boxed()
          .toList();

  /** Every row, with flat CUDA copies of these sizes. */
  static List<Row> all(List<Long> sizes) {
    List<Row> rows = new ArrayList<>();
    rows.add(of("image", "image job, 4096 x 4096", MILLIS, against(4, JCUDA)));
    rows.add(of("pause", "longest pause beside a 1 s wait", MILLIS, under(20)));
    DIRECTIONS.forEach(way -> sizes.forEach(bytes -> rows.add(flat(way, bytes))));
    DIRECTIONS.forEach(way -> rows.addAll(shaped(way)));
    rows.addAll(launches());
    rows.addAll(openCl());
    Goal tenth = new Goal.Beside(10, "compile.cold", "the first time");
    rows.addAll(
        List.of(
            of("allocate", "allocate and free 4 MiB", NANOS, against(1 / 1.3, C)),
            of("attribute", "device attribute", NANOS, against(3, JCUDA)),
            of("texref", "texture reference set and get", NANOS, against(1.7, JCUDA)),
            of("accessor", "four accessors of cv::ocl::Device", NANOS, against(10, JAVACPP)),
            of("compile.cold", "compile and load, first time", MILLIS),
            of("compile.cached", "compile and load, in a later process", MILLIS, tenth),
            of("start.total", "jar's load to first result", MILLIS),
            of("start.own", "the same, less the driver's start", MILLIS, under(100))));
    return rows;
  }

  private static Row flat(String way, long bytes) {
    double small = way.equals("up") && bytes <= 4 * KIB ? 2 : 1;
    double middle = bytes >= 64 * MIB ? 2.5 : bytes >= 16 * MIB ? 2 : 1.5;
    List<Goal> goals =
        bytes >= 256 * MIB
            ? List.of(against(3.3, JCUDA), against(0.8, C))
            : List.of(against(bytes < MIB ? small : middle, JCUDA));
    String title = "float[] " + way + ", " + Unit.size(bytes);
    return new Row(way + "." + bytes, title, bytes < MIB ? MICROS : RATE, bytes, goals);
  }

  private static List<Row> shaped(String way) {
    List<Goal> flat = List.of(new Goal.Beside(0.85, way + "." + 64 * MIB, "flat"));
    List<Goal> tie = List.of(against(0, JCUDA));
    return List.of(
        new Row(way + ".2d", "2D image " + way + ", 64 MiB", RATE, 64 * MIB, flat),
        new Row(way + ".3d", "3D image " + way + ", 64 MiB", RATE, 64 * MIB, flat),
        new Row(way + ".pitched", "pitched memory " + way + ", 64 MiB", RATE, 64 * MIB, flat),
        new Row(way + ".direct", "direct buffer " + way + ", 64 MiB", RATE, 64 * MIB, flat),
        new Row(way + ".heap", "heap buffer " + way + ", 64 MiB", RATE, 64 * MIB, flat),
        new Row(way + ".odd", "odd size and offsets " + way + ", 64 MiB", RATE, 64 * MIB, flat),
        new Row(way + ".pinned", "pinned memory " + way + ", 256 MiB", RATE, 256 * MIB, tie));
  }

  private static List<Row> launches() {
    Goal[] goals = {against(2, JCUDA), against(1 / 1.08, C)};
    Goal none = new Goal.AtMost(0, "zero in the safe API", true);
    return List.of(
        of("launch.4.fresh", "launch, 4 arguments", MICROS, goals),
        of("launch.4", "launch, 4 arguments kept", MICROS, goals),
        of("launch.16.fresh", "launch, 16 arguments", MICROS, goals),
        of("launch.16", "launch, 16 arguments kept", MICROS, goals),
        of("launch.garbage", "garbage of a launch with arguments kept", BYTES, none),
        of("launch.wait", "launch and wait", MICROS, against(0, JCUDA), against(0, C)),
        of("replay", "replay 100 launches and wait", MICROS, against(1 / 1.1, C)),
        of("threads", "launch from 8 threads on 8 streams", MICROS, against(1 / 1.15, C)));
  }

  private static List<Row> openCl() {
    List<Row> rows = new ArrayList<>();
    for (String way : DIRECTIONS) {
      for (long bytes : List.of(4 * KIB, 64 * MIB, 256 * MIB)) {
        String title = "OpenCL float[] " + way + ", " + Unit.size(bytes);
        List<Goal> goals = List.of(against(bytes < MIB ? 0 : 2.5, JOCL, LWJGL));
        rows.add(
            new Row("cl." + way + "." + bytes, title, bytes < MIB ? MICROS : RATE, bytes, goals));
      }
    }
    rows.add(of("cl.launch.fresh", "OpenCL launch, 4 arguments", MICROS, against(1, LWJGL)));
    rows.add(of("cl.launch", "OpenCL launch, 4 arguments kept", MICROS, against(1, LWJGL)));
    return rows;
  }

  private static Row of(String id, String title, Unit unit, Goal... goals) {
    return new Row(id, title, unit, 0, List.of(goals));
  }

  private static Goal against(double factor, Column... peers) {
    return new Goal.Against(factor, List.of(peers));
  }

  private static Goal under(int millis) {
    return new Goal.AtMost(millis * 1e6, "under " + millis + " ms", false);
  }
}
