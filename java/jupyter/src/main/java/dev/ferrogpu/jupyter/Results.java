package dev.ferrogpu.jupyter;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The value of each cell's last expression. The notebook keeps those for ever, in three places, and
 * has no public way to forget one. Where a version of it has other fields, this does nothing.
 */
final class Results {
  /** The variable that holds one. */
  static final Pattern NAME = Pattern.compile("\\$?res\\d+");

  private Results() {}

  /** Forgets those that hold anything on a device, but for the running cell's. */
  static boolean forgetEarlier(Object notebook) {
    boolean forgot = false;
    if (follow(notebook, "history") instanceof List<?> cells) {
      for (Object cell : cells) {
        forgot |= forget(cell, "resultVal");
      }
    }
    Object evaluator = follow(notebook, "sharedReplContext", "evaluator");
    // These only serve code completion, so the running cell's can go too.
    if (follow(evaluator, "contextUpdater", "context", "variables")
        instanceof Map<?, ?> variables) {
      variables.forEach(
          (name, info) -> {
            if (NAME.matcher(name.toString()).matches()) {
              forget(info, "value");
            }
          });
    }
    Object link = follow(evaluator, "evaluator", "lastEvaluatedSnippet");
    while ((link = follow(link, "previous")) != null) {
      forgot |= forget(follow(link, "_val", "result"), "value");
    }
    return forgot;
  }

  private static boolean forget(@Nullable Object owner, String name) {
    Field field = field(owner, name);
    return owner != null && field != null && Contents.release(field, owner);
  }

  private static @Nullable Object follow(@Nullable Object start, String... names) {
    Object at = start;
    for (String name : names) {
      Field field = field(at, name);
      at = at == null || field == null ? null : Contents.read(field, at);
    }
    return at;
  }

  private static @Nullable Field field(@Nullable Object owner, String name) {
    try {
      return owner == null ? null : owner.getClass().getDeclaredField(name);
    } catch (NoSuchFieldException e) {
      return null;
    }
  }
}
