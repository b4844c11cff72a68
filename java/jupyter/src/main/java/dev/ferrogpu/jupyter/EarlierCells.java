package dev.ferrogpu.jupyter;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The functions, types, constants and macros that the cells of one language have defined.
 *
 * <p>A cell gets only those that it uses, so that no other can break it or change its place in the
 * compile cache. The latest definition of a name counts.
 */
final class EarlierCells {
  /** A definition, with the includes and pragmas that came before it in its cell. */
  private record Entry(Definition definition, List<String> directives) {}

  /** A name has several entries if one cell declares it ahead, or overloads it. */
  private final Map<String, List<Entry>> byName = new HashMap<>();

  /** Takes on the definitions of a cell that has compiled. */
  void add(String cell) {
    List<Definition> definitions = Definition.in(cell);
    definitions.forEach(definition -> byName.keySet().removeAll(definition.names()));
    List<String> directives = new ArrayList<>();
    for (Definition definition : definitions) {
      if (definition.isDirective()) {
        directives.add(definition.text());
      } else if (definition.isShared()) {
        Entry entry = new Entry(definition, List.copyOf(directives));
        for (String name : definition.names()) {
          byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(entry);
        }
      }
    }
  }

  /** What {@code cell} uses and doesn't define itself, each part after those that it uses. */
  String headerFor(String cell) {
    Set<String> own = new HashSet<>();
    Set<String> wanted = new LinkedHashSet<>();
    for (Definition definition : Definition.in(cell)) {
      own.addAll(definition.names());
      wanted.addAll(definition.words());
    }
    wanted.removeAll(own);
    Set<Entry> used = new HashSet<>();
    Set<String> parts = new LinkedHashSet<>();
    collect(wanted, used, parts);

    // An earlier function may need the earlier meaning of a name that this cell defines again.
    StringBuilder before = new StringBuilder();
    StringBuilder after = new StringBuilder();
    for (String name : new TreeSet<>(own)) {
      List<Entry> earlier = byName.getOrDefault(name, List.of());
      if (!Collections.disjoint(earlier, used)) {
        if (earlier.stream().noneMatch(entry -> entry.definition.macros().contains(name))) {
          before.append("#define ").append(name).append(" earlier_").append(name).append('\n');
        }
        after.append("\n#undef ").append(name);
      }
    }
    return parts.isEmpty() ? "" : before + String.join("\n", parts) + after + "\n";
  }

  private void collect(Collection<String> names, Set<Entry> used, Set<String> parts) {
    for (String name : names) {
      for (Entry entry : byName.getOrDefault(name, List.of())) {
        if (used.add(entry)) {
          collect(entry.definition.words(), used, parts);
          parts.addAll(entry.directives);
          parts.add(entry.definition.text());
        }
      }
    }
  }
}
