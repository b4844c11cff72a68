package dev.ferrogpu.cli;

import dev.ferrogpu.internal.Bindings;
import picocli.CommandLine.IVersionProvider;

/** The line that heads a bug report. */
final class Version implements IVersionProvider {
  static String line() {
    return "ferrogpu %s, Java %s, %s %s"
        .formatted(
            Bindings.VERSION,
            Runtime.version(),
            System.getProperty("os.name"),
            System.getProperty("os.arch"));
  }

  @Override
  public String[] getVersion() {
    return new String[] {line()};
  }
}
