package dev.ferrogpu.jupyter;

import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.kotlin.InPlace;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@code +=} and its kin write through a variable that holds a view, and refuse to drop the
 * fractions of {@code x[i] / 2}.
 *
 * <p>Kotlin turns {@code v += 1} into {@code v = v + 1}, which leaves the viewed array as it was. A
 * {@code plusAssign} for arrays is no cure, since {@code m[0] += 1} and every {@code var} would
 * then be ambiguous. So the cell's text is changed, where a variable may hold a view and before an
 * index. For any other value the new text does what the old one did.
 */
public final class ViewUpdates {
  private static final String NAME = "[\\p{L}_][\\p{L}\\d_]*+";

  private static final Pattern COMMENT_OR_LITERAL =
      Pattern.compile(
          String.join(
              "|",
              "//.*+|/\\*[\\s\\S]*?\\*/|\"\"\"[\\s\\S]*?\"\"\"",
              "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)'"));

  private static final String LAMBDA_PARAMETER =
      "\\s*+\\(?" + NAME + "(?:\\s*+:\\s*+[\\w.?]++(?:<[\\w\\s.,<>?*]*>\\??)?)?\\)?\\s*+";

  /** Square brackets, with others within them to a depth of three. */
  private static final String INDEX = "\\[(?:[^\\[\\]]++|\\[(?:[^\\[\\]]++|\\[[^\\[\\]]*+])*+])*+]";

  private static final String UPDATE = "\\s*+[-+*/%]=";

  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "(?<opening>\\{)(?:(?<parameters>%1$s(?:,%1$s)*+)->)?".formatted(LAMBDA_PARAMETER),
              "for\\s*+\\((?<loop>[^\\n]*?)\\bin\\b",
              "(?<condition>if|while)\\s*+\\(",
              // A statement goes on after "=", ":" or "else", and before what can't start one.
              "[()}]|[=:]\\s*+|else\\s++|(?<end>[\\n;])(?!\\s*+(?:[.{?]|:(?!:)|else\\b))",
              "va[lr]\\s*+\\((?<destructured>[^()]*+)\\)",
              "(?<keyword>va[lr])\\s++(?<declared>"
                  + NAME
                  + ")(?=(?<rest>\\s*+[^\\n;=]*+=?\\s*+[^\\n;]*+))",
              "(?<parameter>" + NAME + ")(?=\\s*+:(?!:))",
              "(?<updated>" + NAME + ")(?=" + UPDATE + ")",
              "(?<!@)(?!super\\b)(?<indexed>%1$s(?:\\.%1$s|%2$s(?!%3$s))*+)(?=%2$s%3$s)"
                  .formatted(NAME, INDEX, UPDATE),
              "(?:\\.\\s*+)?" + NAME));

  private static final Pattern MAKES_A_VIEW =
      Pattern.compile(
          "\\[|\\.(get|reshape|flatten|T|transpose|matrixTranspose|moveAxis|flip|squeeze|expandDims|diagonal)\\b");

  /**
   * The uses of a name that lead to a smart cast. Kotlin makes none of a variable that a lambda
   * assigns, as {@code VAR}'s does.
   */
  private static final String SMART_CAST =
      String.join(
          "|",
          "%1$s\\s*+(?:!!|\\?:|[!=]==?\\s*+null|!?is\\b|as\\b)|null\\s*+[!=]==?\\s*+%1$s",
          "var\\s++%1$s\\s*+:\\s*+(?:Any\\b|[\\w.<>]++\\?)");

  /** What stands for a variable on the left of an update. The functions are below. */
  private enum Target {
    UNCHANGED("%1$s"),
    VAL("ViewUpdates.target(%1$s)"),
    VAR("ViewUpdates.variable({ %1$s }) { %1$s = it }.value");

    private final String format;

    Target(String format) {
      this.format = format;
    }
  }

  /**
   * What a pair of brackets declares. The header of a function or a loop has brackets of its own,
   * whose names then count {@code inStatement}, until that ends.
   */
  private record Scope(
      Bracket bracket, Map<String, Target> declared, Map<String, Target> inStatement) {
    Scope(Bracket bracket, List<String> parameters) {
      this(bracket, new HashMap<>(), new HashMap<>());
      parameters.forEach(name -> declared.put(name, Target.UNCHANGED));
    }
  }

  private enum Bracket {
    CURLY,
    ROUND,
    /** Of a loop or an {@code if}, whose body may start on the next line. */
    HEADER
  }

  private ViewUpdates() {}

  /**
   * {@code earlier} has the values of the variables that earlier cells have declared, and {@code
   * isVar} says which of those can be assigned.
   */
  static String rewrite(String code, Map<String, Object> earlier, Predicate<String> isVar) {
    String bare = COMMENT_OR_LITERAL.matcher(code).replaceAll(found -> blank(found.group()));
    Deque<Scope> scopes = new ArrayDeque<>(List.of(new Scope(Bracket.CURLY, List.of())));
    Map<String, Target> outermost = scopes.element().declared;
    earlier.forEach(
        (name, value) -> {
          if (value instanceof GpuArray && isVar.test(name)) {
            outermost.put(name, targetOfVar(name, bare));
          } else if (isView(value)) {
            outermost.put(name, Target.VAL);
          }
        });
    Matcher token = TOKEN.matcher(bare);
    StringBuilder text = new StringBuilder();
    int copied = 0;
    boolean followsHeader = false;
    while (token.find()) {
      Scope scope = scopes.element();
      String declared = token.group("declared");
      String updated = token.group("updated");
      if (token.group("end") != null && !followsHeader) {
        scope.inStatement.clear();
      }
      followsHeader &= token.group().equals("\n");
      if (token.group("opening") != null) {
        scopes.push(new Scope(Bracket.CURLY, namesIn(token.group("parameters"))));
      } else if (token.group("loop") != null || token.group("condition") != null) {
        scopes.push(new Scope(Bracket.HEADER, namesIn(token.group("loop"))));
      } else if (token.group().equals("(")) {
        scopes.push(new Scope(Bracket.ROUND, List.of()));
      } else if (token.group().equals("}")) {
        // A string within a template can have left a round bracket open.
        while (scopes.element().bracket != Bracket.CURLY) {
          scopes.pop();
        }
        if (scopes.size() > 1) {
          scopes.pop();
        }
      } else if (token.group("destructured") != null) {
        namesIn(token.group("destructured"))
            .forEach(it -> scope.declared.put(it, Target.UNCHANGED));
      } else if (token.group().equals(")") && scope.bracket != Bracket.CURLY) {
        scopes.pop();
        scopes.element().inStatement.putAll(scope.declared);
        followsHeader = scope.bracket == Bracket.HEADER;
      } else if (token.group("parameter") != null && scope.bracket == Bracket.ROUND) {
        scope.declared.put(token.group("parameter"), Target.UNCHANGED);
      } else if (declared != null) {
        String rest = token.group("rest");
        String value = rest.substring(rest.indexOf('=') + 1).strip();
        Target target = Target.UNCHANGED;
        if (MAKES_A_VIEW.matcher(rest).find() || find(scopes, value) != Target.UNCHANGED) {
          target = token.group("keyword").equals("val") ? Target.VAL : targetOfVar(declared, bare);
        }
        scope.declared.put(declared, target);
      } else if (updated != null || token.group("indexed") != null) {
        Target target = updated == null ? Target.VAL : find(scopes, updated);
        text.append(code, copied, token.start());
        text.append(target.format.formatted(code.substring(token.start(), token.end())));
        copied = token.end();
      }
    }
    return text.append(code, copied, code.length()).toString();
  }

  /** A comment counts as space. A literal doesn't, since a statement may end with it. */
  private static String blank(String commentOrLiteral) {
    return (commentOrLiteral.startsWith("/") ? " " : "\"").repeat(commentOrLiteral.length());
  }

  private static Target find(Deque<Scope> scopes, String name) {
    return scopes.stream()
        .flatMap(scope -> Stream.of(scope.inStatement, scope.declared))
        .flatMap(names -> Stream.ofNullable(names.get(name)))
        .findFirst()
        .orElse(Target.UNCHANGED);
  }

  private static Target targetOfVar(String name, String code) {
    String word = "(?<![\\p{L}\\d_.])" + Pattern.quote(name) + "(?![\\p{L}\\d_])";
    boolean isCast = Pattern.compile(SMART_CAST.formatted(word)).matcher(code).find();
    return isCast ? Target.UNCHANGED : Target.VAR;
  }

  private static List<String> namesIn(@Nullable String list) {
    return list == null ? List.of() : List.of(list.split("[^\\p{L}\\d_]+", -1));
  }

  private static boolean isView(@Nullable Object value) {
    return value instanceof GpuArray array && array.isView();
  }

  /** Stands for an array on the left of an update. */
  public static InPlace target(GpuArray array) {
    return new InPlace(array);
  }

  /** Leaves the update of any other value to Kotlin. */
  public static <T> T target(T other) {
    return other;
  }

  /** Stands for a {@code var} on the left of an update. */
  public static <T extends @Nullable Object> Variable<T> variable(
      Supplier<T> read, Consumer<T> rebind) {
    return new Variable<>(read, rebind);
  }

  /** A {@code var}, as Kotlin's property {@code value}. */
  public record Variable<T extends @Nullable Object>(Supplier<T> read, Consumer<T> rebind) {
    public T getValue() {
      return read.get();
    }

    /** Writes through a view, and replaces any other value. */
    public void setValue(T updated) {
      if (read.get() instanceof GpuArray view
          && view.isView()
          && updated instanceof GpuArray elements) {
        new InPlace(view).assign(elements);
      } else {
        rebind.accept(updated);
      }
    }
  }
}
