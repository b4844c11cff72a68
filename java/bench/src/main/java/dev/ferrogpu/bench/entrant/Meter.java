package dev.ferrogpu.bench.entrant;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Times the rows that the harness asks for.
 *
 * <p>An entrant's arguments are the kernel folder, the milliseconds for a row, and the rows. It
 * prints {@code = row nanoseconds} for a result and {@code ! row reason} for a failure.
 */
final class Meter {
  private static final int BATCHES = 5;

  /** A row that is no copy gets this many times as long, since it waits for the JIT. */
  private static final int CALL_BUDGETS = 3;

  private final Path kernels;
  private final long budgetNanos;
  private final List<String> rows;

  Meter(String[] args) {
    kernels = Path.of(args[0]);
    budgetNanos = Long.parseLong(args[1]) * 1_000_000;
    rows = List.of(args).subList(2, args.length);
  }

  List<String> rows() {
    return rows;
  }

  String kernels(String extension) {
    return read("kernels." + extension);
  }

  /** Fails unless this is the OpenCL device that ferrogpu uses. */
  void requireDevice(String name) {
    if (!name.strip().equals(read("opencl-device"))) {
      throw new IllegalStateException("its loader offers another device: " + name);
    }
  }

  private String read(String name) {
    try {
      return Files.readString(kernels.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs {@code body} if any of these rows is wanted. If it fails, the other rows go on. */
  void row(Runnable body, String... names) {
    if (Arrays.stream(names).anyMatch(rows::contains)) {
      try {
        body.run();
      } catch (RuntimeException e) {
        Arrays.stream(names).forEach(name -> fail(name, e.toString()));
      }
    }
  }

  /**
   * Reports the median time of {@code step} over batches that each end with {@code finish}. The
   * warm-up takes as long again. A row that isn't wanted runs once.
   */
  void time(String row, Runnable step, int operations, Runnable finish) {
    long budget = row.matches(".*(up|down)\\..*") ? budgetNanos : CALL_BUDGETS * budgetNanos;
    long steps = 1;
    batch(step, steps, finish);
    if (!rows.contains(row)) {
      return;
    }
    for (long start = System.nanoTime(); System.nanoTime() - start < budget; ) {
      if (batch(step, steps, finish) < budget / BATCHES / 2) {
        steps *= 2;
      }
    }
    double[] times = new double[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
      times[i] = (double) batch(step, steps, finish) / steps / operations;
    }
    Arrays.sort(times);
    report(row, times[BATCHES / 2]);
  }

  /** Times a call of nanoseconds with JMH, and checks what it returns. */
  void timeTiny(String row, int expected, IntSupplier call) {
    row(
        () -> {
          report(row, TinyCall.nanos(call, CALL_BUDGETS * budgetNanos));
          verify(row, call.getAsInt() == expected);
        },
        row);
  }

  void report(String row, double value) {
    if (rows.contains(row)) {
      System.out.println("= " + row + " " + value);
    }
  }

  void verify(String row, boolean right) {
    if (!right) {
      fail(row, "gave a wrong result");
    }
  }

  private void fail(String row, String reason) {
    if (rows.contains(row)) {
      System.out.println("! " + row + " " + reason.replace('\n', ' '));
    }
  }

  private static long batch(Runnable step, long steps, Runnable finish) {
    long start = System.nanoTime();
    for (long i = 0; i < steps; i++) {
      step.run();
    }
    finish.run();
    return System.nanoTime() - start;
  }
}
