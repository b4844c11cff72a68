package dev.ferrogpu.cli;

import java.io.PrintWriter;

/**
 * Prints labelled values. Lines break only at spaces, so that names and paths can be searched for.
 */
final class Columns {
  private static final int WIDTH = 120;

  private Columns() {}

  /** Prints {@code value} from column {@code indent}, over as many lines as it needs. */
  static void print(PrintWriter out, String label, int indent, String value) {
    StringBuilder line =
        new StringBuilder(label).append(" ".repeat(Math.max(1, indent - 1 - label.length())));
    boolean fresh = true;
    for (String word : value.split("\\s+", -1)) {
      if (!fresh && line.length() + 1 + word.length() > WIDTH) {
        out.println(line);
        line = new StringBuilder(" ".repeat(indent - 1));
      }
      line.append(' ').append(word);
      fresh = false;
    }
    out.println(line);
  }
}
