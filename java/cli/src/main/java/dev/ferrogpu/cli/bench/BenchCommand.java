package dev.ferrogpu.cli.bench;

import dev.ferrogpu.FatalGpuException;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.cli.bench.Check.Trial;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Measures one device. Exits with 1 if a check fails or gives a wrong result. */
@Command(
    name = "bench",
    description = "Measures a device's copies, launches and texture sampling, and checks results.")
public final class BenchCommand implements Callable<Integer> {
  private static final int MOST_SECONDS = 3600;

  /** A check's time is cut into about this many batches. */
  private static final int BATCHES = 16;

  @SuppressWarnings("NullAway.Init") // picocli sets it.
  @Spec
  private CommandSpec spec;

  @Option(
      names = {"-d", "--device"},
      paramLabel = "SELECTOR",
      description = "The device, as in cuda:1 or opencl:cpu. Default: the best one.")
  private @Nullable String device;

  @Option(
      names = {"-s", "--seconds"},
      description = "About how long all checks take together. Default: ${DEFAULT-VALUE}.")
  private double seconds = 25;

  @Override
  public Integer call() {
    if (!(seconds > 0 && seconds <= MOST_SECONDS)) {
      throw new ParameterException(
          spec.commandLine(), "--seconds must be above 0 and at most " + MOST_SECONDS);
    }
    PrintWriter out = spec.commandLine().getOut();
    try (Gpu gpu = device == null ? Gpu.open() : Gpu.open(device)) {
      out.printf("%s (%s)%n%n", gpu.device().name(), gpu.device().id());
      List<Check> checks = new ArrayList<>(CopyChecks.all(gpu));
      checks.addAll(LaunchChecks.all());
      checks.addAll(TextureChecks.all());
      int failed = 0;
      for (int i = 0; i < checks.size(); i++) {
        // The line's start shows what is running; its end comes with the result.
        out.printf("[%2d/%d] %-27s", i + 1, checks.size(), checks.get(i).title()).flush();
        failed += run(gpu, checks.get(i), seconds / checks.size(), out) ? 0 : 1;
      }
      out.println(failed == 0 ? "\nAll results were right." : "\nFailed checks: " + failed);
      return failed == 0 ? 0 : 1;
    }
  }

  private static boolean run(Gpu gpu, Check check, double budget, PrintWriter out) {
    try (Gpu scope = gpu.scope()) {
      Trial trial = check.setUp().apply(scope);
      double each = time(gpu, trial.step(), budget);
      boolean right = trial.right().getAsBoolean();
      out.println(right ? trial.figure().apply(each) : " FAILED: the result is wrong");
      return right;
    } catch (UnsupportedOperationException e) {
      out.println(" skipped: " + e.getMessage());
      return true;
    } catch (FatalGpuException e) {
      out.println(" FAILED");
      throw e;
    } catch (GpuException e) {
      out.println(" FAILED: " + e.getMessage());
      return false;
    }
  }

  /** The seconds for one step: the median of the later batches, since the early ones warm up. */
  private static double time(Gpu gpu, Runnable step, double budget) {
    List<Double> times = new ArrayList<>();
    long steps = 1;
    double spent = 0;
    while (spent < budget || times.size() < 2) {
      long start = System.nanoTime();
      for (long i = 0; i < steps; i++) {
        step.run();
      }
      gpu.synchronize();
      double batch = (System.nanoTime() - start) / 1e9;
      times.add(batch / steps);
      spent += batch;
      steps *= batch < budget / BATCHES / 2 ? 2 : 1;
    }
    List<Double> later = times.stream().skip(times.size() / 2).sorted().toList();
    return later.get(later.size() / 2);
  }
}
