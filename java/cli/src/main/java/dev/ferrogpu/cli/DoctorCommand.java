package dev.ferrogpu.cli;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Diagnosis;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "doctor", description = "Say what was tried, what was found and what to install.")
final class DoctorCommand implements Callable<Integer> {
  @Spec
  @SuppressWarnings("NullAway.Init")
  CommandSpec spec;

  @Override
  public Integer call() {
    PrintWriter out = spec.commandLine().getOut();
    out.println(Version.line());
    for (Diagnosis diagnosis : Diagnosis.all()) {
      out.println();
      out.println(
          diagnosis.component() + (diagnosis.problem().isEmpty() ? ": ready" : ": not available"));
      print(out, "tried", diagnosis.tried());
      print(out, "found", diagnosis.found());
      print(out, "problem", diagnosis.problem().stream().toList());
      print(out, "to do", diagnosis.advice().stream().toList());
    }
    out.println();
    out.println("Gpu.open() opens " + DeviceInfo.select(null));
    return 0;
  }

  private static void print(PrintWriter out, String label, List<String> lines) {
    for (String line : lines) {
      Columns.print(out, "  " + label, 11, line);
    }
  }
}
