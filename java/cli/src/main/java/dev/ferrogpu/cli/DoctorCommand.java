package dev.ferrogpu.cli;

import dev.ferrogpu.Diagnosis;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Source;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "doctor", description = "Say what was tried, what was found and what to install.")
final class DoctorCommand implements Callable<Integer> {
  private static final String KERNEL =
      "KERNEL void multiply(GLOBAL int *value, int factor) { if (GLOBAL_ID(0) == 0) *value *="
          + " factor; }";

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
    try (Gpu gpu = Gpu.open()) {
      out.println("Gpu.open() opens " + gpu.device());
      IntMemory answer = gpu.upload(new int[] {6});
      gpu.compile(Source.portable(KERNEL)).kernel("multiply").launch(Grid.of(1), answer, 7);
      int product = answer.download()[0];
      out.println(
          product == 42
              ? "A test kernel ran correctly."
              : "A test kernel gave " + product + " for 6 * 7.");
      return product == 42 ? 0 : 1;
    }
  }

  private static void print(PrintWriter out, String label, List<String> lines) {
    for (String line : lines) {
      Columns.print(out, "  " + label, 11, line);
    }
  }
}
