package dev.ferrogpu.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.Source;
import dev.ferrogpu.cuda.CudaCompiler;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code compile} command. */
@Command(
    name = "compile",
    modelTransformer = NvccOptions.Tables.class,
    description = {
      "Compiles CUDA source to PTX or a cubin, with no GPU. It takes texture<> and host code.",
      "With -ptx or -cubin, it takes nvcc's usual options too."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompileCommand implements Callable<Integer> {
  private static final byte ELF_MAGIC = 0x7f;

  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "The source file.")
  Path file;

  @Option(
      names = {"-o", "--output", "--output-file"},
      paramLabel = "FILE",
      description =
          "Where to write. The default is standard output, or as nvcc with -ptx or -cubin.")
  @Nullable Path output;

  @Option(
      names = {"-I", "--include-path", "-isystem"},
      paramLabel = "FOLDER",
      description = "A folder to search for includes.")
  List<String> folders = new ArrayList<>();

  @Option(
      names = {"-D", "--define-macro"},
      paramLabel = "NAME[=VALUE]",
      description = "A macro.")
  List<String> macros = new ArrayList<>();

  @Option(
      names = {"--arch", "-arch", "--gpu-architecture"},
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

  @Option(
      names = {"-ptx", "--ptx"},
      description = "Write PTX, as nvcc does.")
  boolean ptx;

  @Option(
      names = {"-cubin", "--cubin"},
      description = "Write a cubin, as nvcc does.")
  boolean cubin;

  /** The launcher's callers may ask for a program or an object file, and must not get PTX. */
  @Option(names = "--as-nvcc", hidden = true)
  boolean asNvcc;

  @Mixin NvccOptions nvcc;

  @Override
  public Integer call() throws IOException {
    if (ptx ? cubin : asNvcc && !cubin) {
      throw new ParameterException(
          spec.commandLine(), "Give either -ptx or -cubin. Only device code is compiled.");
    }
    Source source = source();
    Path target =
        output != null || !(ptx || cubin) ? output : nvcc.output(file, cubin ? "cubin" : "ptx");
    if (target != null && Files.exists(target) && Files.isSameFile(file, target)) {
      throw new IllegalArgumentException("the output would overwrite the source " + file);
    }
    byte[] image;
    try {
      image = compile(source);
    } catch (CompileException e) {
      spec.commandLine().getErr().println(e.getMessage());
      return 1;
    }
    if (target == null) {
      print(image);
    } else {
      OutputFiles.write(target, image);
    }
    return 0;
  }

  private byte[] compile(Source source) {
    String wanted = architecture != null ? architecture : nvcc.architecture();
    if (!(ptx || cubin) || wanted == null) {
      return compile(source, wanted, cubin);
    }
    if (!NvccOptions.meansAnyCard(wanted)) {
      try {
        return compile(source, wanted, cubin);
      } catch (IllegalArgumentException refused) {
        if (!NvccOptions.isRetired(wanted)) {
          throw refused;
        }
      }
    }
    // Old programs name the card of their day, and their users' cards are newer.
    byte[] image = compile(source, null, false);
    log(
        "note: NVRTC has no "
            + wanted
            + ", so this is PTX for its default architecture and all later ones");
    return cubin ? Arrays.copyOf(image, image.length + 1) : image;
  }

  private byte[] compile(Source source, @Nullable String wanted, boolean assemble) {
    if (assemble) {
      CudaCompiler.Cubin result =
          wanted == null ? CudaCompiler.toCubin(source) : CudaCompiler.toCubin(source, wanted);
      log(result.log());
      if (result.image()[0] != ELF_MAGIC) {
        log(
            "note: texture and surface references give PTX, which the driver loads as it does a"
                + " cubin");
      }
      return result.image();
    }
    CudaCompiler.Ptx result =
        wanted == null ? CudaCompiler.toPtx(source) : CudaCompiler.toPtx(source, wanted);
    log(result.log());
    return result.text().getBytes(UTF_8);
  }

  private void log(String text) {
    text.lines().forEach(spec.commandLine().getErr()::println);
  }

  private Source source() {
    Source source = portable ? Source.portable(file) : Source.cuda(file);
    boolean readsLikeNvcc = ptx || cubin;
    for (String folder : readsLikeNvcc ? NvccOptions.items(folders) : folders) {
      source = source.include(Path.of(folder));
    }
    for (String macro : readsLikeNvcc ? nvcc.macros() : macros) {
      String[] parts = macro.split("=", 2);
      source = parts.length == 1 ? source.define(macro) : source.define(parts[0], parts[1]);
    }
    for (String instance : instances) {
      source = source.instantiate(instance);
    }
    return source.withOptions(
        Stream.concat(nvcc.forNvrtc().stream(), options.stream()).toArray(String[]::new));
  }

  private void print(byte[] text) throws IOException {
    PrintWriter out = spec.commandLine().getOut().append(new String(text, UTF_8));
    // Neither the writer nor the stream under it throws.
    if (out.checkError() || System.out.checkError()) {
      throw new IOException("can't write to standard output");
    }
  }
}
