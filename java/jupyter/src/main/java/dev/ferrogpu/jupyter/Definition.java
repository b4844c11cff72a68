package dev.ferrogpu.jupyter;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One thing at the top level of a cell of C: a function, type, variable, macro or include. A whole
 * conditional counts as one, since only the compiler can tell which of its branches holds.
 *
 * @param names what it defines; none for an include
 * @param macros those of the names that are macros
 * @param words all the identifiers in it
 */
record Definition(String text, Set<String> names, Set<String> macros, Set<String> words) {
  /** Each group names a kind of token. Comments and literals match, so that they are skipped. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "//[^\\n]*+|/\\*(?s:.*?)\\*/|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\.)*+'"
              + "|(?<directive>#(?:[^\\n\\\\]++|\\\\\\r?\\n|\\\\)*+)"
              + "|(?<word>[A-Za-z_]\\w*+)|\\d[\\w.]*+|(?<sign>\\S)");

  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*+");
  private static final Set<String> KERNEL = Set.of("KERNEL", "kernel", "__kernel", "__global__");
  private static final Set<String> TAGGED = Set.of("struct", "union", "class", "enum", "namespace");
  private static final Set<String> STATELESS =
      Set.of("typedef", "using", "const", "constexpr", "CONSTANT", "constant", "__constant");

  /** The definitions in a cell, in order. */
  static List<Definition> in(String cell) {
    return new Reader(cell).read();
  }

  /** Whether this is an include or a pragma, on which any later definition may rest. */
  boolean isDirective() {
    return names.isEmpty() && isShared() && (words.contains("include") || words.contains("pragma"));
  }

  /** Whether a later cell may have a copy. One of a kernel or variable would be another thing. */
  boolean isShared() {
    return words.stream().noneMatch(KERNEL::contains) && !words.contains(Reader.VARIABLE);
  }

  /** Tracks brackets, and takes the word before each that begins or ends a declarator. */
  private static final class Reader {
    /** Stands among the words of a definition that has a variable. */
    static final String VARIABLE = "a variable";

    private final String cell;
    private final List<Definition> found = new ArrayList<>();
    private Set<String> names = new LinkedHashSet<>();
    private Set<String> words = new LinkedHashSet<>();
    private Set<String> macros = new LinkedHashSet<>();
    private int start;
    private int depth;
    private int conditionals;

    /** The tokens of the current declaration that lie outside all brackets, with the brackets. */
    private final List<String> head = new ArrayList<>();

    Reader(String cell) {
      this.cell = cell;
    }

    List<Definition> read() {
      Matcher token = TOKEN.matcher(cell);
      for (String previous = ""; token.find(); ) {
        String text = token.group();
        if (token.group("directive") != null) {
          directive(WORD.matcher(text).results().map(word -> word.group()).toList());
        } else if (token.group("word") != null || token.group("sign") != null) {
          if (depth == 1 && head.contains("enum") && "{,".contains(previous) && isWord(text)) {
            names.add(text);
          }
          take(text);
          previous = text;
        } else {
          continue;
        }
        if (head.isEmpty() && conditionals == 0) {
          found.add(
              new Definition(cell.substring(start, token.end()).strip(), names, macros, words));
          macros = new LinkedHashSet<>();
          names = new LinkedHashSet<>();
          words = new LinkedHashSet<>();
          start = token.end();
        }
      }
      return found;
    }

    private void directive(List<String> line) {
      words.addAll(line);
      String kind = line.isEmpty() ? "" : line.get(0);
      conditionals += kind.startsWith("if") ? 1 : kind.equals("endif") ? -1 : 0;
      if (kind.equals("define") && line.size() > 1 && depth == 0) {
        names.add(line.get(1));
        macros.add(line.get(1));
      }
    }

    private void take(String token) {
      if (isWord(token)) {
        words.add(token);
      }
      depth -= ")]}".contains(token) ? 1 : 0;
      if (depth == 0) {
        head.add(token);
      }
      depth += "([{".contains(token) ? 1 : 0;
      if (depth == 0 && token.equals("}") && isBlock()) {
        end(true);
      } else if (depth == 0 && token.equals(";")) {
        end(false);
      }
    }

    /** Whether the braces that have just closed need no semicolon. */
    private boolean isBlock() {
      return head.contains("namespace")
          || head.get(0).equals("extern")
          || (functionName() != null && !head.contains("typedef"));
    }

    private @Nullable String functionName() {
      for (int i = 1; i < head.size() && !head.get(i).equals("{"); i++) {
        String before = head.get(i - 1);
        if (before.equals("operator")) {
          return before;
        } else if (head.get(i).equals("(") && isWord(before) && !before.matches("__.*|alignas")) {
          return head.subList(0, i).contains("=") && !head.contains("template") ? null : before;
        }
      }
      return null;
    }

    private void end(boolean block) {
      String function = functionName();
      if (function != null && !function.equals("operator")) {
        names.add(function);
      }
      for (int i = 1; function == null && i < head.size(); i++) {
        String before = head.get(i - 1);
        boolean tag =
            "{:".contains(head.get(i))
                && !TAGGED.contains(before)
                && head.stream().anyMatch(TAGGED::contains);
        if (isWord(before) && (tag || "=[,;".contains(head.get(i)))) {
          names.add(before);
          if (!tag && !block && head.stream().noneMatch(STATELESS::contains)) {
            words.add(VARIABLE);
          }
        }
        if (head.get(i).equals("=")) {
          // The words of an initializer define nothing.
          int next = head.subList(i, head.size()).indexOf(",");
          i = next < 0 ? head.size() : i + next;
        }
      }
      head.clear();
    }

    private static boolean isWord(String token) {
      return WORD.matcher(token).matches();
    }
  }
}
