package dev.ferrogpu;

/** A source did not compile, or a module did not load. The message ends with the log. */
public final class CompileException extends GpuException {
  private static final long serialVersionUID = 1;

  private final String log;

  /** A failure with the compiler's {@code log}. */
  public CompileException(String message, String log) {
    super(log.isBlank() ? message : message + "\n" + log.stripTrailing());
    this.log = log;
  }

  /** What the compiler printed. Line numbers are those of the source as it was given. */
  public String log() {
    return log;
  }
}
