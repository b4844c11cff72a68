package dev.ferrogpu.bench;

import java.math.BigDecimal;
import java.math.MathContext;

/** How a row's figures are shown. Entrants report nanoseconds, unless it is bytes or cores. */
enum Unit {
  NANOS("ns"),
  MICROS("us"),
  MILLIS("ms"),
  RATE("GB/s"),
  BYTES("bytes"),
  CORES("cores");

  final String symbol;

  Unit(String symbol) {
    this.symbol = symbol;
  }

  String show(double reported, long bytes) {
    return plain(
        switch (this) {
          case NANOS, BYTES, CORES -> reported;
          case MICROS -> reported / 1e3;
          case MILLIS -> reported / 1e6;
          case RATE -> bytes / reported;
        });
  }

  /** Three significant digits at most. */
  static String plain(double value) {
    return new BigDecimal(value, new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  static String size(long bytes) {
    int power = Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, 3);
    String prefix = new String[] {"B", "KiB", "MiB", "GiB"}[power];
    return plain(bytes / Math.pow(1024, power)) + " " + prefix;
  }
}
