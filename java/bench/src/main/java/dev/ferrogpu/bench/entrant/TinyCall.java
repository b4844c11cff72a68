package dev.ferrogpu.bench.entrant;

import java.util.function.IntSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** JMH's view of a call so short that the loop around it matters. */
public class TinyCall {
  private static IntSupplier subject = () -> 0;

  /** Makes the call, on a thread of JMH's. */
  @Benchmark
  public int call() {
    return subject.getAsInt();
  }

  /** Doesn't fork, since an entrant already has its JVM to itself. */
  static double nanos(IntSupplier call, long budgetNanos) {
    subject = call;
    System.setProperty("jmh.ignoreLock", "true");
    TimeValue iteration = TimeValue.nanoseconds(budgetNanos / 3);
    Options options =
        new OptionsBuilder()
            .include(TinyCall.class.getName())
            .forks(0)
            .mode(Mode.AverageTime)
            .timeUnit(iteration.getTimeUnit())
            .warmupIterations(5)
            .warmupTime(iteration)
            .measurementIterations(3)
            .measurementTime(iteration)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    try {
      return new Runner(options).runSingle().getPrimaryResult().getStatistics().getPercentile(50);
    } catch (RunnerException e) {
      throw new IllegalStateException(e);
    }
  }
}
