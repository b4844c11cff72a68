package dev.ferrogpu.bench.entrant;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;

/**
 * Times the rows that the harness asks for.
 *
 * <p>An entrant's arguments are the kernel folder, the milliseconds for a row, and the rows. It
 * prints {@code = row nanoseconds} for a result and {@code ! row reason} for a failure.
 */
final class Meter {
  private static final int BATCHES = 5;

  /** A row of short calls gets this many times as long, since it waits for the JIT. */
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

  /** Whether any wanted row's id starts with {@code prefix}. */
  boolean wantsAny(String prefix) {
    return rows.stream().anyMatch(row -> row.startsWith(prefix));
  }

  /** How long a row takes to warm up, and again to be measured. */
  long budgetNanos(String row) {
    boolean brief = row.matches(".*((up|down|scale|fill)\\.|duplex).*");
    return brief ? budgetNanos : CALL_BUDGETS * budgetNanos;
  }

  /** Runs {@code body} if any of these rows is wanted. If it fails, the other rows go on. */
  void row(Runnable body, String... names) {
    if (Arrays.stream(names).anyMatch(rows::contains)) {
      try {
        body.run();
      } catch (NoSuchMethodError | NoClassDefFoundError e) {
        // An older build lacks the call, and its cell stays empty.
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
    batch(step, 1, finish);
    if (!rows.contains(row)) {
      return;
    }
    long steps = warmUp(step, finish, budgetNanos(row));
    double[] times = new double[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
      times[i] = (double) batch(step, steps, finish) / steps / operations;
    }
    Arrays.sort(times);
    report(row, times[BATCHES / 2]);
  }

  /** Reports the median of single steps, where a mean would show only the scheduler's share. */
  void timeEach(String row, Runnable step) {
    warmUp(step, () -> {}, budgetNanos(row));
    LongStream.Builder times = LongStream.builder();
    long end = System.nanoTime() + budgetNanos(row);
    do {
      times.add(batch(step, 1, () -> {}));
    } while (System.nanoTime() < end);
    long[] sorted = times.build().sorted().toArray();
    report(row, (double) sorted[sorted.length / 2]);
  }

  /** Runs {@code step} for as long as a copy gets to warm up. */
  void warmUp(Runnable step, Runnable finish) {
    warmUp(step, finish, budgetNanos);
  }

  /** Returns how many steps make a batch. */
  private static long warmUp(Runnable step, Runnable finish, long budget) {
    long steps = 1;
    for (long start = System.nanoTime(); System.nanoTime() - start < budget; ) {
      if (batch(step, steps, finish) < budget / BATCHES / 2) {
        steps *= 2;
      }
    }
    return steps;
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
