package dev.ferrogpu.bench;

import java.util.List;
import java.util.stream.LongStream;

/** A line of the table. Entrants know it by {@code id}; {@code bytes} is a copy's size. */
record Row(String id, String title, Unit unit, long bytes, List<Ratio> ratios) {
  static final long KIB = 1 << 10;
  static final long MIB = 1 << 20;
  static final List<String> DIRECTIONS = List.of("up", "down");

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

  static Row of(String id, String title, Unit unit, Ratio... ratios) {
    return new Row(id, title, unit, 0, List.of(ratios));
  }

  /** A row whose figure is the rate at which that many bytes move. */
  static Row rate(String id, String title, long bytes, Ratio... ratios) {
    return new Row(id, title, Unit.RATE, bytes, List.of(ratios));
  }
}
