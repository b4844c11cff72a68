package dev.ferrogpu.bench;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;

/** What ferrogpu's figure in a row should reach. */
sealed interface Goal {
  /** A figure set against its goal. */
  record Verdict(String figure, boolean met) {}

  /** Says what is compared, and the goal. */
  String text();

  /** Empty if a figure is missing. */
  Optional<Verdict> judge(Results results, String row, Column column);

  private static Optional<Verdict> speed(OptionalDouble ours, OptionalDouble theirs, double least) {
    if (ours.isEmpty() || theirs.isEmpty()) {
      return Optional.empty();
    }
    double ratio = theirs.getAsDouble() / ours.getAsDouble();
    String figure = String.format(Locale.ROOT, ratio < 10 ? "%.2fx" : "%.0fx", ratio);
    return Optional.of(new Verdict(figure, ratio >= least));
  }

  private static String goal(double factor) {
    return factor == 0 ? "" : " (" + Unit.plain(factor) + "x)";
  }

  /** A multiple of the fastest peer's speed. With a factor of 0, the ratio is only shown. */
  record Against(double factor, List<Column> peers) implements Goal {
    @Override
    public String text() {
      return String.join("/", peers.stream().map(peer -> peer.title).toList()) + goal(factor);
    }

    @Override
    public Optional<Verdict> judge(Results results, String row, Column column) {
      OptionalDouble best =
          peers.stream().flatMapToDouble(peer -> results.median(row, peer).stream()).min();
      return speed(results.median(row, column), best, factor);
    }
  }

  /** A multiple of the same library's speed in another row. */
  record Beside(double factor, String other, String title) implements Goal {
    @Override
    public String text() {
      return title + goal(factor);
    }

    @Override
    public Optional<Verdict> judge(Results results, String row, Column column) {
      return speed(results.median(row, column), results.median(other, column), factor);
    }
  }

  /** An absolute limit, for the drop-in too unless {@code safeOnly}. */
  record AtMost(double limit, String text, boolean safeOnly) implements Goal {
    @Override
    public Optional<Verdict> judge(Results results, String row, Column column) {
      return results.median(row, column).stream()
          .filter(value -> !safeOnly || column == Column.SAFE)
          .mapToObj(value -> new Verdict(value <= limit ? "is" : "not", value <= limit))
          .findAny();
    }
  }
}
