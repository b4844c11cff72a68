package dev.ferrogpu.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Appends each result to the run's {@link RunFolder#results} as it comes, so that a crash loses
 * none, and keeps the {@link Watchdog} informed. JUnit finds it as a service.
 */
public final class Tally implements TestExecutionListener {
  /** A test may start a launcher of its own, whose results are that test's business. */
  private static final AtomicBoolean TAKEN = new AtomicBoolean();

  private @Nullable PrintStream results;
  private @Nullable Watchdog watchdog;
  private String className = "";

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    RunFolder run = RunFolder.ofThisJvm().orElse(null);
    if (run == null || TAKEN.getAndSet(true)) {
      return;
    }
    try {
      results = new PrintStream(new FileOutputStream(run.results().toFile(), true));
      watchdog = System.getProperty("os.name").startsWith("Windows") ? null : new Watchdog(run);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    if (test.getSource().orElse(null) instanceof ClassSource source) {
      className = source.getClassName();
    }
    if (watchdog != null) {
      watchdog.watch(test, name(test));
    }
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    write("skipped " + reason);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    switch (result.getStatus()) {
      case FAILED -> write("failed " + name(test));
      case ABORTED ->
          write("skipped " + result.getThrowable().map(Throwable::getMessage).orElse(""));
      case SUCCESSFUL -> {
        if (test.isTest()) {
          write("passed " + name(test));
        }
      }
    }
    if (watchdog != null) {
      watchdog.watch(test, className + " after " + oneLine(test.getDisplayName()));
    }
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    if (results != null) {
      write("milliseconds " + ManagementFactory.getRuntimeMXBean().getUptime() + " " + className);
    }
    if (watchdog != null) {
      watchdog.watchExit(className);
    }
  }

  private String name(TestIdentifier test) {
    String shown = oneLine(test.getDisplayName());
    if (!(test.getSource().orElse(null) instanceof MethodSource source)) {
      return className + " (outside its tests)";
    }
    String method = source.getMethodName();
    return className + "#" + (shown.startsWith(method) ? shown : method + " " + shown);
  }

  private static String oneLine(String text) {
    return text.replaceAll("\\R", " ");
  }

  private void write(String line) {
    if (results != null) {
      // One write, since other JVMs append to the same file.
      results.writeBytes((oneLine(line) + "\n").getBytes(UTF_8));
    }
  }
}
