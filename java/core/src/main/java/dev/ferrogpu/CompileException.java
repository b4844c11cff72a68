package dev.ferrogpu;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A source did not compile, or a module did not load. The message ends with the log. */
public final class CompileException extends GpuException {
  private static final long serialVersionUID = 1;

  private final String log;
  private @Nullable Source source;

  /** A failure with the compiler's {@code log}. */
  public CompileException(String message, String log) {
    super(log.isBlank() ? message : message + "\n" + log.stripTrailing());
    this.log = log;
  }

  /** What the compiler printed. Line numbers are those of the source as it was given. */
  public String log() {
    return log;
  }

  /** What {@link Gpu#compile} was given, if that is what failed. */
  public Optional<Source> source() {
    return Optional.ofNullable(source);
  }

  CompileException about(Source failed) {
    source = failed;
    return this;
  }
}
