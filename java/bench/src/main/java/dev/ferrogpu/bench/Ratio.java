package dev.ferrogpu.bench;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;

/** A figure that ferrogpu's is set beside. The table shows our speed as a multiple of that. */
sealed interface Ratio {
  /** Names the other figure. */
  String text();

  /** The other figure, for our {@code column} in {@code row}. */
  OptionalDouble other(Results results, String row, Column column);

  /** Empty if a figure is missing. */
  default Optional<String> show(Results results, String row, Column column) {
    OptionalDouble ours = results.median(row, column);
    OptionalDouble theirs = other(results, row, column);
    if (ours.isEmpty() || theirs.isEmpty() || ours.getAsDouble() == 0) {
      return Optional.empty();
    }
    double ratio = theirs.getAsDouble() / ours.getAsDouble();
    return Optional.of(String.format(Locale.ROOT, ratio < 10 ? "%.2fx" : "%.0fx", ratio));
  }

  static Ratio to(Column... peers) {
    return new ToPeers(List.of(peers));
  }

  /** The fastest of some peers. */
  record ToPeers(List<Column> peers) implements Ratio {
    @Override
    public String text() {
      return String.join("/", peers.stream().map(peer -> peer.title).toList());
    }

    @Override
    public OptionalDouble other(Results results, String row, Column column) {
      return peers.stream().flatMapToDouble(peer -> results.median(row, peer).stream()).min();
    }
  }

  /** The same library in another row. */
  record ToRow(String id, String text) implements Ratio {
    @Override
    public OptionalDouble other(Results results, String row, Column column) {
      return results.median(id, column);
    }
  }

  /** The same API in an older build. */
  record ToBefore() implements Ratio {
    @Override
    public String text() {
      return "before";
    }

    @Override
    public OptionalDouble other(Results results, String row, Column column) {
      return results.median(row, column.before().orElseThrow());
    }
  }
}
