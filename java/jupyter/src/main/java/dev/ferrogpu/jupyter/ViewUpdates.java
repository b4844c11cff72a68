package dev.ferrogpu.jupyter;

import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@code +=} and its kin write through a variable that holds a view.
 *
 * <p>Kotlin turns {@code v += 1} into {@code v = v + 1}, which leaves the viewed array as it was. A
 * {@code plusAssign} for arrays is no cure, since {@code m[0] += 1} and every {@code var} would
 * then be ambiguous. So the cell's text is changed, where a variable may hold a view. For any other
 * value the new text does what the old one did.
 */
public final class ViewUpdates {
  private static final String NAME = "[\\p{L}_][\\p{L}\\d_]*+";

  /** Comments and literals come first, so that nothing within them is taken for code. */
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "//.*+|/\\*[\\s\\S]*?\\*/|\"\"\"[\\s\\S]*?\"\"\"",
              "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)'|[{}]",
              "(?<keyword>va[lr])\\s++(?<declared>"
                  + NAME
                  + ")(?=(?<rest>\\s*+[^\\n;=]*+=?\\s*+[^\\n;]*+))",
              "(?<updated>" + NAME + ")(?=\\s*+[-+*/%]=)",
              "(?:\\.\\s*+)?" + NAME));

  private static final Pattern MAKES_A_VIEW =
      Pattern.compile("\\[|\\.(get|reshape|flatten|transpose|expandDims)\\(");

  /** What follows a name where a test, or a declared type, leads to a smart cast. */
  private static final String SMART_CAST =
      "\\s*+(?:!!|\\?:|[!=]==?\\s*+null|\\b(?:is|as)\\b|!is\\b|:\\s*+(?:Any\\b|[\\w.<>]++\\?))";

  /** What stands for a variable on the left of an update. The functions are the notebook's. */
  private enum Target {
    UNCHANGED("%1$s"),
    VAL("ferrogpuTarget(%1$s)"),
    VAR("ferrogpuVariable({ %1$s }) { %1$s = it }.value");

    private final String format;

    Target(String format) {
      this.format = format;
    }
  }

  private ViewUpdates() {}

  /**
   * {@code earlier} has the values of the variables that earlier cells have declared, and {@code
   * isVar} says which of those can be assigned.
   */
  static String rewrite(String code, Map<String, Object> earlier, Predicate<String> isVar) {
    Map<String, Target> outermost = new HashMap<>();
    earlier.forEach(
        (name, value) -> {
          if (isView(value) || (value instanceof GpuArray && isVar.test(name))) {
            outermost.put(name, targetOf(name, isVar.test(name), code));
          }
        });
    Deque<Map<String, Target>> scopes = new ArrayDeque<>(List.of(outermost));
    Matcher token = TOKEN.matcher(code);
    StringBuilder text = new StringBuilder();
    while (token.find()) {
      String declared = token.group("declared");
      String updated = token.group("updated");
      if (token.group().equals("{")) {
        scopes.push(new HashMap<>());
      } else if (token.group().equals("}") && scopes.size() > 1) {
        scopes.pop();
      } else if (declared != null) {
        String rest = token.group("rest");
        String value = rest.substring(rest.indexOf('=') + 1).strip();
        boolean mayBeView =
            MAKES_A_VIEW.matcher(rest).find() || find(scopes, value) != Target.UNCHANGED;
        Target ifView = targetOf(declared, token.group("keyword").equals("var"), code);
        scopes.element().put(declared, mayBeView ? ifView : Target.UNCHANGED);
      } else if (updated != null) {
        token.appendReplacement(text, find(scopes, updated).format.formatted(updated));
      }
    }
    return token.appendTail(text).toString();
  }

  private static Target find(Deque<Map<String, Target>> scopes, String name) {
    return scopes.stream()
        .flatMap(scope -> Stream.ofNullable(scope.get(name)))
        .findFirst()
        .orElse(Target.UNCHANGED);
  }

  /** Kotlin makes no smart cast of a variable that a lambda assigns, as {@code VAR}'s does. */
  private static Target targetOf(String name, boolean isVar, String code) {
    if (!isVar) {
      return Target.VAL;
    }
    Pattern test = Pattern.compile("(?<![\\p{L}\\d_])" + Pattern.quote(name) + SMART_CAST);
    return test.matcher(code).find() ? Target.UNCHANGED : Target.VAR;
  }

  /** Whether an update of a variable with this value writes through. */
  public static boolean isView(@Nullable Object value) {
    return value instanceof GpuArray array && array.isView();
  }

  /** Gives a view its updated elements. As in NumPy, floats don't become integers on the way. */
  public static void write(GpuArray view, GpuArray updated) {
    if (hasFractions(updated.dtype()) && !hasFractions(view.dtype())) {
      throw new IllegalArgumentException(
          "the update gives %s, which a view of %s can't hold; use assign to convert it"
              .formatted(updated.dtype(), view.dtype()));
    }
    view.assign(updated);
  }

  private static boolean hasFractions(DType dtype) {
    return dtype.isComplex() || dtype.toString().startsWith("float");
  }
}
