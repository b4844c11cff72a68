package dev.ferrogpu.jupyter;

import static java.util.stream.Collectors.toSet;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the cells have declared.
 *
 * <p>Each run of a cell is an object that the notebook keeps for ever, with a field for each
 * variable. Once a later run declares the same name, only code that was compiled earlier can reach
 * that field. If no such code is left, this empties the field, so that the collector can free its
 * device memory unless something else holds that too.
 */
final class Variables {
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\d_]+");
  private static final Pattern ACCESSOR = Pattern.compile("^[gs]et(?=\\P{Ll})");

  /** Functions that code calls without naming them. */
  private static final Pattern OPERATOR =
      Pattern.compile(
          "(plus|minus|times|div|rem)(assign)?|unary.*|invoke|get|set|contains|compareto");

  private final List<Cell> cells = new ArrayList<>();

  /** One run of a cell, with the words in its text. */
  private record Cell(int number, Object script, Set<String> words, List<Member> members) {}

  /**
   * A variable, function or class. A later one with the same {@code key} hides it.
   *
   * @param field null for code
   */
  private record Member(int cell, String word, String key, @Nullable Field field) {
    boolean isResult() {
      return field != null && Results.NAME.matcher(field.getName()).matches();
    }
  }

  /** Adds a cell that has run. Returns whether that let go of anything on a device. */
  boolean add(Object script, String code) {
    Set<String> words =
        WORD.matcher(code).results().map(word -> fold(word.group())).collect(toSet());
    cells.add(new Cell(cells.size(), script, words, membersOf(script.getClass(), cells.size())));
    Set<Member> reachable = reachable();
    boolean released = false;
    for (Cell cell : cells) {
      for (Member member : cell.members) {
        if (member.field != null && !reachable.contains(member)) {
          released |= Contents.release(member.field, cell.script);
        }
      }
      cell.members.retainAll(reachable);
    }
    return released;
  }

  /** The variables that a new cell would see, without those that are null. */
  Map<String, Object> values() {
    Map<String, Object> values = new HashMap<>();
    for (Member member : visibleAfter(cells.size() - 1)) {
      Object value = valueOf(member);
      if (member.field != null && value != null && !member.isResult()) {
        values.put(member.field.getName(), value);
      }
    }
    return values;
  }

  /** The names of the variables that a new cell could assign. */
  Set<String> assignable() {
    return visibleAfter(cells.size() - 1).stream()
        .filter(member -> member.field != null && !Modifier.isFinal(member.field.getModifiers()))
        .map(Member::key)
        .collect(toSet());
  }

  private Set<Member> reachable() {
    int last = cells.size() - 1;
    Deque<Member> ahead = new ArrayDeque<>(visibleAfter(last));
    ahead.removeIf(member -> member.isResult() && member.cell != last);
    Set<Member> reached = new HashSet<>(ahead);
    Set<Integer> followed = new HashSet<>();
    while (!ahead.isEmpty()) {
      for (Cell cell : cellsRunBy(ahead.pop())) {
        if (followed.add(cell.number)) {
          for (Member named : visibleAfter(cell.number)) {
            if ((cell.words.contains(named.word) || OPERATOR.matcher(named.word).matches())
                && reached.add(named)) {
              ahead.add(named);
            }
          }
        }
      }
    }
    return reached;
  }

  private List<Cell> cellsRunBy(Member member) {
    if (member.field == null) {
      return List.of(cells.get(member.cell));
    }
    Set<String> scripts = Contents.of(valueOf(member)).scripts();
    return cells.stream()
        .filter(cell -> scripts.contains(cell.script.getClass().getName()))
        .toList();
  }

  private List<Member> visibleAfter(int last) {
    Map<String, Member> latest = new HashMap<>();
    for (Cell cell : cells.subList(0, last + 1)) {
      cell.members.forEach(member -> latest.put(member.key, member));
    }
    return List.copyOf(latest.values());
  }

  private @Nullable Object valueOf(Member member) {
    return member.field == null ? null : Contents.read(member.field, cells.get(member.cell).script);
  }

  private static List<Member> membersOf(Class<?> script, int cell) {
    List<Member> members = new ArrayList<>();
    Set<String> stored = new HashSet<>();
    for (Field field : script.getDeclaredFields()) {
      String name = field.getName().replace("$delegate", "");
      if (!name.contains("$") || Results.NAME.matcher(name).matches()) {
        members.add(new Member(cell, fold(name), name, field));
        stored.add(fold(name));
      }
    }
    for (Method method : script.getDeclaredMethods()) {
      String name = method.getName();
      boolean accessor =
          stored.contains(fold(name)) && (ACCESSOR.matcher(name).find() || name.startsWith("is"));
      if (!accessor && !name.contains("$") && !name.equals("main")) {
        members.add(
            new Member(cell, fold(name), name + Arrays.toString(method.getParameterTypes()), null));
      }
    }
    for (Class<?> nested : script.getDeclaredClasses()) {
      String name = nested.getSimpleName();
      members.add(new Member(cell, fold(name), "class " + name, null));
    }
    return members;
  }

  /** Makes a property and its accessors one word. Confusing two names only keeps memory longer. */
  private static String fold(String name) {
    return ACCESSOR.matcher(name).replaceFirst("").toLowerCase(Locale.ROOT);
  }
}
