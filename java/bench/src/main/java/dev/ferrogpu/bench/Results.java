package dev.ferrogpu.bench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** What the entrants reported. Its log is enough to print the table again. */
final class Results {
  private record Cell(String row, Column column) {}

  private final Map<Cell, List<Double>> figures = new HashMap<>();
  private final Set<Cell> failed = new HashSet<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final List<String> log = new ArrayList<>();

  static Results of(List<String> log) {
    Results results = new Results();
    log.forEach(results::read);
    return results;
  }

  /** Takes a line of an entrant's output; false if it is neither a result nor a failure. */
  boolean accept(Column column, String line) {
    boolean known = line.matches("= \\S+ [0-9.E-]+|! \\S+ .+");
    if (known) {
      read(column + " " + line);
    }
    return known;
  }

  void note(String text) {
    read("# " + text);
  }

  private void read(String line) {
    log.add(line);
    String[] words = line.split(" ", 4);
    if (words[0].equals("#")) {
      notes.add(line.substring(1).strip());
      return;
    }
    if (words.length < 4) {
      throw new IllegalArgumentException("not a line of results: " + line);
    }
    Cell cell = new Cell(words[2], Column.valueOf(words[0]));
    if (words[1].equals("=")) {
      figures.computeIfAbsent(cell, any -> new ArrayList<>()).add(Double.valueOf(words[3]));
    } else {
      failed.add(cell);
      notes.add(cell.column.title + ", " + cell.row + ": " + words[3]);
    }
  }

  /** The median over the rounds. A cell that failed in any of them has none. */
  OptionalDouble median(String row, Column column) {
    Cell cell = new Cell(row, column);
    List<Double> sorted = figures.getOrDefault(cell, List.of()).stream().sorted().toList();
    if (sorted.isEmpty() || failed.contains(cell)) {
      return OptionalDouble.empty();
    }
    return OptionalDouble.of(
        (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2);
  }

  boolean failed(String row, Column column) {
    return failed.contains(new Cell(row, column));
  }

  boolean anyFailed() {
    return !failed.isEmpty();
  }

  Set<String> notes() {
    return notes;
  }

  List<String> log() {
    return log;
  }
}
