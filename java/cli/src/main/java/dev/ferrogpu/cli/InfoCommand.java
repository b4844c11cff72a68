package dev.ferrogpu.cli;

import dev.ferrogpu.DeviceInfo;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "info", description = "Describe every device, or one.")
final class InfoCommand implements Callable<Integer> {
  @Spec
  @SuppressWarnings("NullAway.Init")
  CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "DEVICE",
      description = "A selector such as cuda:0, opencl:cpu or hip:0.")
  @Nullable String selector;

  @Option(names = "--list", description = "Print one line for each device.")
  boolean list;

  @Option(names = "--json", description = "Print JSON, with each property under its driver's name.")
  boolean json;

  @Option(names = "--all", description = "Show unsupported properties too, with what they need.")
  boolean all;

  @Override
  public Integer call() {
    if (list && json) {
      throw new ParameterException(spec.commandLine(), "--list and --json exclude each other");
    }
    Inventory inventory = selector == null ? Inventory.ofMachine() : Inventory.of(selector);
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(JsonReport.of(inventory));
    } else if (list) {
      for (DeviceInfo device : inventory.devices()) {
        out.println(TextReport.line(device, inventory));
      }
    } else {
      new TextReport(out, all).print(inventory);
    }
    out.flush();
    if (inventory.devices().isEmpty()) {
      spec.commandLine().getErr().println("No device was found. `ferrogpu-cli doctor` says why.");
    }
    return 0;
  }
}
