package dev.ferrogpu.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A running process whose output is collected. Closing it kills it and all that it started. */
public final class Child implements AutoCloseable {
  /** How a process ended, with its standard output and standard error. */
  public record Result(int exitCode, String out, String err) {
    /** Fails the test, showing all output, unless the exit code is 0. */
    public Result assertSuccess() {
      assertEquals(0, exitCode, this::toString);
      return this;
    }

    @Override
    public String toString() {
      return "exit code " + exitCode + "\n--- stdout\n" + out + "\n--- stderr\n" + err;
    }
  }

  private final Process process;
  private final File out;
  private final File err;
  private final Duration timeout;
  private final long started = System.nanoTime();

  private Child(ProcessBuilder builder, Duration timeout) throws IOException {
    this.timeout = timeout;
    // Files, unlike pipes, never fill up and block the child.
    out = File.createTempFile("child", ".out");
    err = File.createTempFile("child", ".err");
    process = builder.redirectOutput(out).redirectError(err).start();
  }

  /** Starts any program, which must end within {@code timeout}. */
  public static Child start(ProcessBuilder builder, Duration timeout) {
    try {
      return new Child(builder, timeout);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs any program to its end. */
  public static Result run(ProcessBuilder builder, Duration timeout) {
    try (Child child = start(builder, timeout)) {
      return child.await();
    }
  }

  /** Returns the process, for its id and its standard input. */
  public Process process() {
    return process;
  }

  /** Waits until standard output contains {@code text}; fails the test if it never does. */
  public void awaitOutput(String text) {
    boolean ended = false;
    while (!read(out).contains(text)) {
      if (ended) {
        throw new AssertionError("the child never printed '" + text + "': " + await());
      }
      ended = endsSoon();
    }
  }

  /** Waits for the end; fails the test at the timeout. */
  public Result await() {
    while (!endsSoon()) {}
    return new Result(process.exitValue(), read(out), read(err));
  }

  private boolean endsSoon() {
    try {
      if (process.waitFor(20, TimeUnit.MILLISECONDS)) {
        return true;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw stillRunning("when the test was interrupted");
    }
    if (System.nanoTime() - started > timeout.toNanos()) {
      throw stillRunning("after " + timeout.toSeconds() + " s");
    }
    return false;
  }

  private AssertionError stillRunning(String when) {
    return new AssertionError(
        "the child still ran "
            + when
            + "\n--- stdout\n"
            + read(out)
            + "\n--- stderr\n"
            + read(err));
  }

  private static String read(File file) {
    try {
      return new String(Files.readAllBytes(file.toPath()), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
    out.delete();
    err.delete();
  }
}
