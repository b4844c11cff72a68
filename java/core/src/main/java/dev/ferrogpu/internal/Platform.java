package dev.ferrogpu.internal;

import java.util.Locale;

/** Names the running platform as the jar's folders do, for example {@code linux-x86_64}. */
final class Platform {
  private Platform() {}

  static String name() {
    String os = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ", 2)[0];
    String arch = System.getProperty("os.arch");
    return (os.equals("mac") ? "macos" : os) + "-" + (arch.equals("amd64") ? "x86_64" : arch);
  }
}
