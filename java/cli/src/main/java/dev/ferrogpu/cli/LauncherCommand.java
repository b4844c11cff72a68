package dev.ferrogpu.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code nvcc-launcher} command. */
@Command(
    name = "nvcc-launcher",
    description = "Writes a script named nvcc that runs compile, for programs that call nvcc.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class LauncherCommand implements Callable<Integer> {
  private static final String MARK = "Written by ferrogpu-cli nvcc-launcher.";
  private static final boolean WINDOWS = File.separatorChar == '\\';

  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FOLDER", description = "The folder, which you then put first on PATH.")
  Path folder;

  @Override
  public Integer call() throws IOException {
    Path launcher = folder.resolve(WINDOWS ? "nvcc.cmd" : "nvcc");
    if (Files.exists(launcher) && !isOurs(launcher)) {
      throw new IOException(launcher + " is another program. Name another folder");
    }
    OutputFiles.write(launcher, script().getBytes(UTF_8));
    if (!launcher.toFile().setExecutable(true, false)) {
      throw new IOException("can't make " + launcher + " executable");
    }
    spec.commandLine().getOut().println("Wrote " + launcher + ". Put its folder first on PATH.");
    return 0;
  }

  private static boolean isOurs(Path launcher) throws IOException {
    try (InputStream in = Files.newInputStream(launcher)) {
      return new String(in.readNBytes(100), ISO_8859_1).contains(MARK);
    }
  }

  private static String script() {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> words =
        List.of(
            java,
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            classPath(),
            Main.class.getName(),
            "compile",
            "--as-nvcc");
    String command = words.stream().map(LauncherCommand::quoted).collect(joining(" "));
    return WINDOWS
        ? "@rem " + MARK + "\r\n@chcp 65001 >nul\r\n@" + command + " %*\r\n"
        : "#!/bin/sh\n# " + MARK + "\nexec " + command + " \"$@\"\n";
  }

  /** The launcher runs in other folders, so every entry is absolute. */
  private static String classPath() {
    return Stream.of("java.class.path", "jdk.module.path")
        .flatMap(name -> Stream.of(System.getProperty(name, "").split(File.pathSeparator, 0)))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> Path.of(entry).toAbsolutePath().toString())
        .collect(joining(File.pathSeparator));
  }

  private static String quoted(String word) {
    return WINDOWS ? '"' + word.replace("%", "%%") + '"' : "'" + word.replace("'", "'\\''") + "'";
  }
}
