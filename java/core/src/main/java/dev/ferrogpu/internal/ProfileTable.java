package dev.ferrogpu.internal;

import dev.ferrogpu.Profile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A profile's totals in words, for a terminal and for a notebook. */
public final class ProfileTable {
  private ProfileTable() {}

  /** The heading, a row for each total, and last the wall time. */
  public static List<List<String>> rows(Profile profile) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("work", "calls", "time", "each", "bytes", "rate"));
    for (Profile.Total total : profile.totals()) {
      boolean moves = total.bytes() > 0;
      String kind = total.kind().name().toLowerCase(Locale.ROOT);
      rows.add(
          List.of(
              moves ? total.name() : kind + " " + total.name(),
              Long.toString(total.calls()),
              time(total.time()),
              time(total.time().dividedBy(total.calls())),
              moves ? scaled((double) total.bytes(), "B", "kB", "MB", "GB", "TB") : "",
              moves ? scaled(total.bytesPerSecond(), "B", "kB", "MB", "GB", "TB") + "/s" : ""));
    }
    rows.add(List.of("wall time", "", time(profile.wallTime()), "", "", ""));
    return rows;
  }

  public static String text(Profile profile) {
    List<List<String>> rows = rows(profile);
    StringBuilder format = new StringBuilder();
    for (int i = 0; i < rows.get(0).size(); i++) {
      int column = i;
      int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
      format.append(column == 0 ? "%-" : "  %").append(width).append('s');
    }
    List<String> lines = new ArrayList<>();
    rows.forEach(row -> lines.add(format.toString().formatted(row.toArray()).stripTrailing()));
    return String.join(System.lineSeparator(), lines);
  }

  public static String time(Duration time) {
    return scaled((double) time.toNanos(), "ns", "us", "ms", "s");
  }

  /** Three digits, in the largest of the units that it fills, each a thousand of the one before. */
  private static String scaled(double value, String... units) {
    int unit = 0;
    for (; value >= 999.5 && unit < units.length - 1; unit++) {
      value /= 1000;
    }
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return String.format(Locale.ROOT, "%." + decimals + "f %s", value, units[unit]);
  }
}
