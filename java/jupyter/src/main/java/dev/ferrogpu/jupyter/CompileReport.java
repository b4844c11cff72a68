package dev.ferrogpu.jupyter;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A compiler's messages, each below the line that it is about. */
final class CompileReport {
  private static final int CONTEXT_LINES = 2;

  private CompileReport() {}

  static String of(CompileException failure) {
    String listing = failure.source().map(source -> listing(source, failure.log())).orElse("");
    return listing.isEmpty()
        ? Html.element("pre", String.valueOf(failure.getMessage()))
        : "<pre>"
            + listing
            + "</pre>"
            + Html.folded("The compiler's log", Html.element("pre", failure.log()));
  }

  private static String listing(Source source, String log) {
    NavigableMap<Integer, List<String>> messages = byLine(source.name(), log);
    List<String> lines = source.text().lines().toList();
    StringBuilder html = new StringBuilder();
    int shown = 0;
    for (int line = 1; line <= lines.size(); line++) {
      if (messages.subMap(line - CONTEXT_LINES, line + CONTEXT_LINES + 1).isEmpty()) {
        continue;
      }
      html.append(shown > 0 && shown < line - 1 ? "     ⋮\n" : "");
      String numbered = "%4d  %s".formatted(line, lines.get(line - 1));
      html.append(Html.element(messages.containsKey(line) ? "b" : "span", numbered)).append('\n');
      for (String message : messages.getOrDefault(line, List.of())) {
        html.append("<span style=\"color:#d32f2f\">      ^ ")
            .append(Html.escape(message))
            .append("</span>\n");
      }
      shown = line;
    }
    return html.toString();
  }

  /** NVRTC writes {@code name(line): message}, and Clang {@code name:line:column: message}. */
  private static NavigableMap<Integer, List<String>> byLine(String name, String log) {
    Matcher message =
        Pattern.compile(
                "(?m)^(\\w+: )?"
                    + Pattern.quote(name)
                    + "[(:](\\d{1,9})(?:\\)|:\\d+)?[^:\\n]*: (.*)")
            .matcher(log);
    NavigableMap<Integer, List<String>> messages = new TreeMap<>();
    while (message.find()) {
      String kind = message.group(1) == null ? "" : message.group(1);
      messages
          .computeIfAbsent(Integer.parseInt(message.group(2)), line -> new ArrayList<>())
          .add(kind + message.group(3));
    }
    return messages;
  }
}
