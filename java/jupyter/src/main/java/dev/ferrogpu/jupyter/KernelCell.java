package dev.ferrogpu.jupyter;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Program;
import dev.ferrogpu.Source;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A cell that starts with {@code %%cuda}, {@code %%opencl} or {@code %%gpu}.
 *
 * @param words the rest of that line: the variable that holds the Gpu, and compiler options
 * @param text the cell with that line left blank, so that the compiler counts lines as the cell
 *     does
 */
record KernelCell(String language, List<String> words, String text) {
  static final String DEFAULT_GPU = "gpu";
  static final String PROGRAM = "ferrogpuSession.program()";

  private static final String HEADER = "earlier_cells.h";
  private static final Pattern HEAD =
      Pattern.compile("\\uFEFF?(\\s*+)%%(cuda|opencl|gpu)(?!\\S)(.*)");
  private static final Pattern WORD = Pattern.compile("\\S+");
  private static final Pattern IDENTIFIER = Pattern.compile("[\\p{L}_][\\p{L}\\d_]*");

  /** Null for a cell of Kotlin. */
  static @Nullable KernelCell parse(String code) {
    Matcher head = HEAD.matcher(code);
    if (!head.lookingAt()) {
      return null;
    }
    List<String> words = WORD.matcher(head.group(3)).results().map(word -> word.group()).toList();
    return new KernelCell(head.group(2), words, head.group(1) + code.substring(head.end()));
  }

  /** Compiles the cell with what it uses of {@code earlier}, to which it then adds its own. */
  Program compile(Function<String, Gpu> gpuNamed, EarlierCells earlier) {
    List<String> rest = new ArrayList<>(words);
    boolean named = !rest.isEmpty() && !rest.get(0).startsWith("-");
    Gpu gpu = gpuNamed.apply(named ? rest.remove(0) : DEFAULT_GPU);
    String header = earlier.headerFor(text);
    String whole = header.isEmpty() ? text : "#include \"" + HEADER + "\"" + text;
    Source source =
        switch (language) {
          case "cuda" -> Source.cuda(whole);
          case "opencl" -> Source.openCl(whole);
          default -> Source.portable(whole);
        };
    source = source.withOptions(rest.toArray(String[]::new));
    source = header.isEmpty() ? source : source.header(HEADER, header);
    Program program = language.equals("cuda") ? Cuda.of(gpu).compile(source) : gpu.compile(source);
    earlier.add(text);
    return program;
  }

  /** Kotlin that declares a variable for each kernel with a plain name, and ends in the program. */
  static String bindings(Program program) {
    StringBuilder kotlin = new StringBuilder();
    if (program instanceof CudaModule) {
      kotlin.append("val cudaModule = %s as dev.ferrogpu.cuda.CudaModule\n".formatted(PROGRAM));
    }
    for (String name : program.kernelNames()) {
      if (IDENTIFIER.matcher(name).matches()) {
        kotlin.append("val `%s` = %s.kernel(\"%s\")\n".formatted(name, PROGRAM, name));
      }
    }
    return kotlin + PROGRAM;
  }
}
