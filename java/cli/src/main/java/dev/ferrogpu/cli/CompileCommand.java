package dev.ferrogpu.cli;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.Source;
import dev.ferrogpu.cuda.CudaCompiler;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code compile} command. */
@Command(
    name = "compile",
    description = "Compiles CUDA source to PTX. It takes texture<> source and needs no GPU.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompileCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "The source file.")
  Path file;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Where to write the PTX. The default is standard output.")
  @Nullable Path output;

  @Option(names = "-I", paramLabel = "FOLDER", description = "A folder to search for includes.")
  List<Path> folders = new ArrayList<>();

  @Option(names = "-D", paramLabel = "NAME[=VALUE]", description = "A macro.")
  List<String> macros = new ArrayList<>();

  @Option(
      names = {"--arch", "-arch"},
      paramLabel = "ARCH",
      description = "The oldest architecture to run on, such as sm_75. The default is NVRTC's.")
  @Nullable String architecture;

  @Option(
      names = "--instantiate",
      paramLabel = "KERNEL",
      description = "An instance of a kernel template, such as sum<float>.")
  List<String> instances = new ArrayList<>();

  @Option(
      names = "--option",
      paramLabel = "OPTION",
      description = "An option for NVRTC, as in --option=--use_fast_math.")
  List<String> options = new ArrayList<>();

  @Option(names = "--portable", description = "The source is in the portable language.")
  boolean portable;

  @Override
  public Integer call() throws IOException {
    Source source = source();
    if (output != null && Files.exists(output) && Files.isSameFile(file, output)) {
      throw new IllegalArgumentException("the output would overwrite the source " + file);
    }
    PrintWriter err = spec.commandLine().getErr();
    CudaCompiler.Ptx ptx;
    try {
      ptx =
          architecture == null
              ? CudaCompiler.toPtx(source)
              : CudaCompiler.toPtx(source, architecture);
    } catch (CompileException e) {
      err.println(e.getMessage());
      return 1;
    }
    ptx.log().lines().forEach(err::println);
    write(ptx.text());
    return 0;
  }

  private Source source() {
    Source source = portable ? Source.portable(file) : Source.cuda(file);
    for (Path folder : folders) {
      source = source.include(folder);
    }
    for (String macro : macros) {
      String[] parts = macro.split("=", 2);
      source = parts.length == 1 ? source.define(macro) : source.define(parts[0], parts[1]);
    }
    for (String instance : instances) {
      source = source.instantiate(instance);
    }
    return source.withOptions(options.toArray(String[]::new));
  }

  private void write(String ptx) throws IOException {
    if (output == null) {
      spec.commandLine().getOut().append(ptx).flush();
      return;
    }
    Path folder = output.toAbsolutePath().getParent();
    try {
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Files.writeString(output, ptx);
    } catch (IOException e) {
      throw new IOException("can't write " + output + " (" + e + ")", e);
    }
  }
}
