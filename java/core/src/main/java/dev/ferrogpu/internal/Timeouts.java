package dev.ferrogpu.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Timeouts as native calls take them. */
public final class Timeouts {
  public static final long NONE = -1;

  private Timeouts() {}

  public static long nanos(Duration timeout) {
    return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
  }
}
