package dev.ferrogpu;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Timeouts as native calls take them. */
final class Timeouts {
  static final long NONE = -1;

  private Timeouts() {}

  static long nanos(Duration timeout) {
    return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
  }
}
