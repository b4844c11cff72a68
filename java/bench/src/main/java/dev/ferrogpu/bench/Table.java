package dev.ferrogpu.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes the results as Markdown that also reads well in a terminal. */
final class Table {
  private Table() {}

  /** Leaves out the rows and columns that have nothing. */
  static String of(List<Row> rows, Results results) {
    List<Column> columns =
        Arrays.stream(Column.values())
            .filter(column -> rows.stream().anyMatch(row -> !cell(results, row, column).isEmpty()))
            .toList();
    List<List<String>> lines = new ArrayList<>();
    lines.add(line("", "unit", columns.stream().map(c -> c.title).toList(), "speed beside"));
    for (Row row : rows) {
      List<String> cells = columns.stream().map(column -> cell(results, row, column)).toList();
      if (!cells.stream().allMatch(String::isEmpty)) {
        lines.add(line(row.title(), row.unit().symbol, cells, ratios(results, row)));
      }
    }
    int[] widths =
        IntStream.range(0, columns.size() + 3)
            .map(i -> lines.stream().mapToInt(line -> line.get(i).length()).reduce(3, Math::max))
            .toArray();
    // The last column is too uneven to pad.
    widths[widths.length - 1] = 3;
    lines.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());

    StringBuilder text = new StringBuilder();
    for (List<String> line : lines) {
      for (int i = 0; i < widths.length; i++) {
        text.append(("| %-" + widths[i] + "s ").formatted(line.get(i)));
      }
      text.append("|\n");
    }
    text.append('\n');
    results.notes().forEach(note -> text.append("- ").append(note).append('\n'));
    return text.toString();
  }

  private static List<String> line(String title, String unit, List<String> cells, String last) {
    return Stream.of(List.of(title, unit), cells, List.of(last)).flatMap(List::stream).toList();
  }

  private static String cell(Results results, Row row, Column column) {
    return results.median(row.id(), column).stream()
        .mapToObj(figure -> row.unit().show(figure, row.bytes()))
        .findAny()
        .orElse(results.failed(row.id(), column) ? "failed" : "");
  }

  /** For each ratio, the safe API's and then, if it differs, the drop-in's. */
  private static String ratios(Results results, Row row) {
    List<Ratio> ratios = new ArrayList<>(row.ratios());
    ratios.add(new Ratio.ToBefore());
    List<String> parts = new ArrayList<>();
    for (Ratio ratio : ratios) {
      String figures =
          Stream.of(Column.SAFE, Column.DROP_IN)
              .flatMap(column -> ratio.show(results, row.id(), column).stream())
              .distinct()
              .collect(Collectors.joining(", "));
      if (!figures.isEmpty()) {
        parts.add(figures + " " + ratio.text());
      }
    }
    return String.join("; ", parts);
  }
}
