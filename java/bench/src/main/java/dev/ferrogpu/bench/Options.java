package dev.ferrogpu.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The command line. */
final class Options {
  static final String USAGE =
      """
      usage: bench [option...]
        --quick        one round at 40 ms, without the 1 GiB copies
        --sweep        only flat CUDA copies, of every size from 4 bytes to 4 GiB (needs 16 GiB)
        --group LIST   only some of: basic (single calls), use (calls as programs make them),
                       load (many objects, streams and waiting threads), blas (cuBLAS)
        --rows REGEX   only rows whose id contains a match, as in 'launch|image'
        --only LIST    only some of: safe,drop-in,jcuda,javacpp,jocl,lwjgl,c
        --before DIR   also run an older build, whose two jars are in that folder
        --list         measure nothing, and print the rows' ids
        --patience N   seconds after which a library's process is ended (default 600)
        --rounds N     processes for each library; the table has their median (default 3)
        --millis N     time to warm a copy up, and again to measure it (default 100);
                       other rows get three times as long
        --out FOLDER   also write results.log, table.md and rates.svg there
        --from FILE    measure nothing, and show an earlier results.log
      """;

  int rounds = 3;
  int millis = 100;
  int patienceSeconds = 600;
  boolean list;
  @Nullable Path before;
  @Nullable Path out;
  @Nullable Path from;

  private final List<Long> sizes = new ArrayList<>(Row.QUICK_SIZES);
  private Set<Column> columns = EnumSet.allOf(Column.class);
  private Set<Group> groups = EnumSet.allOf(Group.class);
  private Pattern filter = Pattern.compile("");
  private boolean sweep;

  /** Throws {@link IllegalArgumentException} for what it doesn't understand. */
  Options(String... args) {
    sizes.add(1L << 30);
    Deque<String> rest = new ArrayDeque<>(List.of(args));
    while (!rest.isEmpty()) {
      String option = rest.remove();
      switch (option) {
        case "--quick" -> {
          rounds = 1;
          millis = 40;
          sizes.retainAll(Row.QUICK_SIZES);
        }
        case "--sweep" -> sweep = true;
        case "--rows" -> filter = Pattern.compile(value(option, rest));
        case "--only" -> columns = named(Column.class, "library", value(option, rest));
        case "--group" -> groups = named(Group.class, "group", value(option, rest));
        case "--before" -> before = folder(option, value(option, rest));
        case "--list" -> list = true;
        case "--patience" -> patienceSeconds = count(option, value(option, rest));
        case "--rounds" -> rounds = count(option, value(option, rest));
        case "--millis" -> millis = count(option, value(option, rest));
        case "--out" -> out = Path.of(value(option, rest));
        case "--from" -> from = Path.of(value(option, rest));
        default -> throw new IllegalArgumentException("unknown option " + option);
      }
    }
    if (rows().isEmpty()) {
      throw new IllegalArgumentException("no row's id matches " + filter);
    }
  }

  List<Row> rows() {
    return groups.stream()
        .flatMap(group -> group.rows(sweep ? Row.SWEEP_SIZES : sizes).stream())
        .filter(row -> !sweep || row.id().matches("(up|down)\\.\\d+"))
        .filter(row -> filter.matcher(row.id()).find())
        .toList();
  }

  /** An older build runs for each of ferrogpu's APIs that is wanted. */
  boolean wants(Column column) {
    return column.isBefore()
        ? before != null
            && columns.stream().flatMap(c -> c.before().stream()).anyMatch(column::equals)
        : columns.contains(column);
  }

  private static Path folder(String option, String text) {
    if (!Files.isDirectory(Path.of(text))) {
      throw new IllegalArgumentException(option + " needs a folder, not " + text);
    }
    return Path.of(text).toAbsolutePath();
  }

  private static String value(String option, Deque<String> rest) {
    if (rest.isEmpty()) {
      throw new IllegalArgumentException(option + " needs a value");
    }
    return rest.remove();
  }

  private static int count(String option, String text) {
    if (!text.matches("[1-9]\\d{0,5}")) {
      throw new IllegalArgumentException(option + " needs a number from 1 to 999999, not " + text);
    }
    return Integer.parseInt(text);
  }

  private static <E extends Enum<E>> Set<E> named(Class<E> type, String kind, String list) {
    Set<E> named = EnumSet.noneOf(type);
    for (String name : list.split(",", -1)) {
      try {
        named.add(Enum.valueOf(type, name.toUpperCase(Locale.ROOT).replace('-', '_')));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("no " + kind + " is called '" + name + "'", e);
      }
    }
    return named;
  }
}
