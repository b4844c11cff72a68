package dev.ferrogpu.cli;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of nvcc that {@code compile} has no form of its own for. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class NvccOptions {
  // Each word is the spellings of one option. A final "=" means that it takes a value.

  /** These are passed on, by their last spelling. */
  private static final String SHARED =
      """
      -G,--device-debug -lineinfo,--generate-line-info -use_fast_math,--use_fast_math
      -w,--disable-warnings -restrict,--restrict
      -extra-device-vectorization,--extra-device-vectorization
      -ftz,--ftz= -prec-div,--prec-div= -prec-sqrt,--prec-sqrt= -fmad,--fmad= -std,--std=
      -maxrregcount,--maxrregcount= -rdc,--relocatable-device-code= -U,--undefine-macro=
      -include,--pre-include= -Xptxas,--ptxas-options= -diag-suppress,--diag-suppress=
      -Xcompiler,--compiler-options= -O,--optimize= -expt-relaxed-constexpr,--expt-relaxed-constexpr
      -expt-extended-lambda,--expt-extended-lambda,-extended-lambda,--extended-lambda
      -default-stream,--default-stream=
      """;

  /** These don't reach device code, or ask for what is always so here. */
  private static final String IGNORED =
      """
      -g,--debug -v,--verbose -lm -use-local-env,--use-local-env
      -allow-unsupported-compiler,--allow-unsupported-compiler
      -Wno-deprecated-gpu-targets,--Wno-deprecated-gpu-targets
      -Wno-deprecated-declarations,--Wno-deprecated-declarations
      -ccbin,--compiler-bindir= -Xcudafe=
      -Xlinker,--linker-options= -L,--library-path= -l,--library= -cudart,--cudart= -x,--x=
      -cl-version,--cl-version= -code,--gpu-code=
      """;

  /** The value of each of these is a list. */
  private static final List<String> LISTS = List.of("--undefine-macro", "--pre-include");

  private static final Pattern VIRTUAL = Pattern.compile("compute_(\\d{2,3})[af]?");

  /** Adds the options of the two tables to a command. */
  static final class Tables implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      // As in -Xcompiler -O2.
      command.parser().allowOptionsAsOptionParameters(true);
      for (String row : (SHARED + IGNORED).split("\\s+", 0)) {
        OptionSpec.Builder option = OptionSpec.builder(spellings(row)).hidden(true);
        command.addOption(
            row.endsWith("=")
                ? option.type(String[].class).arity("1").build()
                : option.type(boolean[].class).arity("0").build());
      }
      return command;
    }
  }

  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = {"-gencode", "--generate-code"},
      hidden = true)
  List<String> generations = new ArrayList<>();

  @Option(
      names = {"-odir", "--output-directory"},
      hidden = true)
  Path folder = Path.of("");

  @Option(
      names = {"-m", "--machine"},
      hidden = true)
  void machine(int bits) {
    if (bits != 64) {
      throw new ParameterException(command.commandLine(), "CUDA has only 64-bit code; use -m64.");
    }
  }

  private static String[] spellings(String row) {
    return row.replace("=", "").split(",", 0);
  }

  List<String> forNvrtc() {
    List<String> options = new ArrayList<>();
    for (String row : SHARED.split("\\s+", 0)) {
      String[] names = spellings(row);
      OptionSpec given = command.commandLine().getParseResult().matchedOption(names[0]);
      String name = names[names.length - 1];
      if (given != null && row.endsWith("=")) {
        List<String> values = given.stringValues();
        (LISTS.contains(name) ? items(values) : values)
            .forEach(value -> options.add(name + "=" + value));
      } else if (given != null) {
        options.add(name);
      }
    }
    return options;
  }

  /**
   * Splits each list as nvcc does: at each comma that is outside double quotes and has no backslash
   * before it.
   */
  static List<String> items(List<String> lists) {
    List<String> items = new ArrayList<>();
    for (String list : lists) {
      StringBuilder item = new StringBuilder();
      boolean quoted = false;
      for (int at = 0; at < list.length(); at++) {
        char next = list.charAt(at);
        if (next == '\\' && at + 1 < list.length() && canBeEscaped(list.charAt(at + 1))) {
          item.append(list.charAt(++at));
        } else if (next == ',' && !quoted) {
          items.add(item.toString());
          item.setLength(0);
        } else {
          quoted ^= next == '"';
          item.append(next);
        }
      }
      items.add(item.toString());
    }
    items.removeIf(String::isEmpty);
    return items;
  }

  /** On Windows, most backslashes are those of a path. */
  private static boolean canBeEscaped(char character) {
    return File.separatorChar != '\\' || character == ',';
  }

  /** Returns the {@code -D} macros that no later {@code -U} takes back, as {@code NAME[=VALUE]}. */
  List<String> macros() {
    List<String> macros = new ArrayList<>();
    Map<OptionSpec, Iterator<String>> values = new HashMap<>();
    for (OptionSpec option : command.commandLine().getParseResult().matchedOptions()) {
      boolean defines = option.shortestName().equals("-D");
      if (defines || option.shortestName().equals("-U")) {
        String list = values.computeIfAbsent(option, it -> it.stringValues().iterator()).next();
        for (String item : items(List.of(list))) {
          if (defines) {
            macros.add(item);
          } else {
            macros.removeIf(macro -> macro.split("[=(]", 2)[0].equals(item));
          }
        }
      }
    }
    return macros;
  }

  /** Returns the oldest architecture that a {@code -gencode} names. */
  @Nullable String architecture() {
    return generations.stream()
        .flatMap(generation -> VIRTUAL.matcher(generation).results())
        .min(Comparator.comparingInt(match -> Integer.parseInt(match.group(1))))
        .map(MatchResult::group)
        .orElse(null);
  }

  /** Returns the file that nvcc writes when it is given none. */
  Path output(Path source, String extension) {
    String name = String.valueOf(source.getFileName());
    return folder.resolve(name.replaceFirst("\\.[^.]*$", "") + "." + extension);
  }

  static boolean meansAnyCard(String architecture) {
    return List.of("native", "all", "all-major").contains(architecture);
  }

  /** Returns whether this is one of the architectures that CUDA has dropped over the years. */
  static boolean isRetired(String architecture) {
    return architecture.matches("(sm|compute)_([1-6]\\d|7[02])");
  }
}
