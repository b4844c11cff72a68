package dev.ferrogpu.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;

class TableTest {
  private static String table(String rows, String... log) {
    return Table.of(new Options("--rows", rows).rows(), Results.of(List.of(log)))
        .replaceAll(" +", " ");
  }

  @Test
  void aRowShowsMediansAndRatios() {
    String table =
        table(
            "^up.268435456",
            "SAFE = up.268435456 9E9",
            "SAFE = up.268435456 6710886.4",
            "SAFE = up.268435456 1",
            "DROP_IN = up.268435456 13421772.8",
            "JCUDA = up.268435456 26843545.6",
            "C = up.268435456 5000000");
    assertEquals(
        "| float[] up, 256 MiB | GB/s | 40 | 20 | 10 | 53.7 "
            + "| 4.00x, 2.00x JCuda; 0.75x, 0.37x C |",
        table.lines().toList().get(2));
  }

  @Test
  void aWrongResultHasNoFigureAndFailsTheRun() {
    String[] log = {"SAFE = image 1", "SAFE ! image gave a wrong result", "JCUDA = image 2E7"};
    String table = table("image", log);
    assertTrue(table.contains("| ms | failed | 20 | |"), table);
    assertTrue(table.contains("- safe API, image: gave a wrong result"), table);
    assertTrue(Results.of(List.of(log)).anyFailed());
  }

  @Test
  void theFasterOfTwoPeersCounts() {
    String row = "cl.up.67108864";
    String table =
        table(row, "SAFE = " + row + " 10", "JOCL = " + row + " 50", "LWJGL = " + row + " 30");
    assertTrue(table.contains("| 3.00x JOCL/LWJGL |"), table);
  }

  @Test
  void eachApiIsSetBesideItsOwnOlderBuild() {
    String table =
        table(
            "^replay",
            "SAFE = replay 1000",
            "SAFE_BEFORE = replay 2000",
            "DROP_IN = replay 4000",
            "DROP_IN_BEFORE = replay 3000");
    assertTrue(table.contains("| us | 1 | 2 | 4 | 3 | 2.00x, 0.75x before |"), table);
  }

  @Test
  void anOlderBuildRunsOnlyWhereItIsGivenAndItsApiIsWanted() {
    assertFalse(new Options().wants(Column.SAFE_BEFORE));
    Options options = new Options("--before", ".", "--only", "safe");
    assertTrue(options.wants(Column.SAFE_BEFORE));
    assertFalse(options.wants(Column.DROP_IN_BEFORE));
  }

  @Test
  void idsAreUniqueAndEachRowThatARatioNamesExists() {
    List<Row> rows = new Options().rows();
    List<String> ids = rows.stream().map(Row::id).distinct().toList();
    assertEquals(rows.size(), ids.size());
    for (Row row : rows) {
      for (Ratio ratio : row.ratios()) {
        assertTrue(!(ratio instanceof Ratio.ToRow other) || ids.contains(other.id()), row.id());
      }
    }
  }

  @Test
  void anEntrantsOtherOutputIsNoResult() {
    Results results = new Results();
    assertFalse(results.accept(Column.JOCL, "= = ="));
    assertTrue(results.accept(Column.JOCL, "= cl.launch 2.5E3"));
    assertEquals(2500, Results.of(results.log()).median("cl.launch", Column.JOCL).orElseThrow());
  }

  @Test
  void thePlotHasALineForEachLibraryAndDirection() {
    String svg = Plot.of(Results.of(List.of("SAFE = up.4 4", "SAFE = up.4294967296 429496729.6")));
    assertEquals(1, svg.lines().filter(line -> line.startsWith("<polyline")).count());
    assertTrue(svg.contains("points='45.0,284.0 425.0,50.0'"), svg);
  }

  @Test
  void everyRowHasAnEntrantOfOurs() {
    for (Row row : new Options().rows()) {
      assertTrue(
          Entrant.ALL.stream()
              .filter(entrant -> entrant.library().equals("ferrogpu"))
              .anyMatch(entrant -> row.id().matches(entrant.rows())),
          row.id());
    }
  }

  @Test
  void wrongOptionsAreNamed() {
    for (String args :
        List.of(
            "--fast",
            "--rounds 0",
            "--only opencv",
            "--rows unheard-of",
            "--group slow",
            "--before nowhere",
            "--out")) {
      String[] words = args.split(" ", -1);
      String message =
          assertThrows(IllegalArgumentException.class, () -> new Options(words)).getMessage();
      assertTrue(message.contains(words[words.length - 1]), message);
    }
  }
}
