package dev.ferrogpu.jupyter;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Markup for text that drivers and users wrote. */
final class Html {
  private Html() {}

  static String escape(String text) {
    StringBuilder html = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '<', '>', '&', '"', '\'' -> html.append("&#").append((int) c).append(';');
        default -> html.append(Character.isISOControl(c) && c != '\n' && c != '\t' ? '\uFFFD' : c);
      }
    }
    return html.toString();
  }

  /** These classes keep a notebook from typesetting what stands between dollar signs. */
  static String output(String html) {
    return "<div class=\"tex2jax_ignore mathjax_ignore\">" + html + "</div>";
  }

  static String element(String tag, String text) {
    return "<" + tag + ">" + escape(text) + "</" + tag + ">";
  }

  /** The first row is the heading. */
  static String table(List<List<String>> rows) {
    return rows.stream()
        .skip(1)
        .map(row -> row("td", row))
        .collect(
            joining(
                "",
                "<table><thead>" + row("th", rows.get(0)) + "</thead><tbody>",
                "</tbody></table>"));
  }

  static String folded(String summary, String html) {
    return "<details>" + element("summary", summary) + html + "</details>";
  }

  private static String row(String tag, List<String> cells) {
    return cells.stream()
        .map(cell -> "<%s style=\"text-align:left\">%s</%s>".formatted(tag, escape(cell), tag))
        .collect(joining("", "<tr>", "</tr>"));
  }
}
