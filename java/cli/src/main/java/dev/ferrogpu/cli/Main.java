package dev.ferrogpu.cli;

import dev.ferrogpu.cli.bench.BenchCommand;
import dev.ferrogpu.cli.demo.DemoCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The command line. Exits with 0 on success, 1 on failure and 2 for wrong arguments. */
@Command(
    name = "ferrogpu-cli",
    description = "Describes, checks and exercises this machine's GPUs.",
    mixinStandardHelpOptions = true,
    versionProvider = Version.class,
    scope = ScopeType.INHERIT,
    subcommands = {
      InfoCommand.class,
      DoctorCommand.class,
      DemoCommand.class,
      BenchCommand.class,
      CompileCommand.class,
      LauncherCommand.class,
    })
public final class Main {
  private Main() {}

  /** Runs one command and ends the process. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  /** Returns the commands, set to report a failure by its message and without a stack trace. */
  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              Object reason = failure.getMessage() != null ? failure.getMessage() : failure;
              command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + reason);
              return 1;
            });
  }
}
