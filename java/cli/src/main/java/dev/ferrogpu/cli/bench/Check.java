package dev.ferrogpu.cli.bench;

import dev.ferrogpu.Gpu;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleFunction;
import java.util.function.Function;

/**
 * One line of the report.
 *
 * @param setUp makes the trial in a scope of its own, or throws {@link
 *     UnsupportedOperationException} with the reason why this device can't
 */
record Check(String title, Function<Gpu, Trial> setUp) {
  /**
   * What is timed.
   *
   * @param right tells afterwards whether the results were right
   * @param figure words the seconds that one step takes
   */
  record Trial(Runnable step, BooleanSupplier right, DoubleFunction<String> figure) {}

  static String duration(double seconds) {
    return seconds < 1e-3 ? format("%8.1f us", seconds * 1e6) : format("%8.2f ms", seconds * 1e3);
  }

  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
