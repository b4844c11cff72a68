package dev.ferrogpu.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs whole test classes again in a child JVM, on another driver or under a checking tool. */
public final class Rerun {
  private Rerun() {}

  /** The child succeeds if some test passes, none fails, and the CUDA double sees no misuse. */
  public static ChildJvm of(Class<?>... classes) {
    return with(ChildJvm.of(Rerun.class), classes);
  }

  /** As {@link #of}, with the drivers of {@code machine}. */
  public static ChildJvm on(Machine machine, Class<?>... classes) {
    return with(machine.jvm(Rerun.class), classes);
  }

  private static ChildJvm with(ChildJvm child, Class<?>... classes) {
    return child
        .flags("-XX:TieredStopAtLevel=1")
        .property("ferrogpu.test.requireGpu", false)
        .args(Stream.of(classes).map(Class::getName).toArray(String[]::new));
  }

  /** Takes the names of the classes. */
  public static void main(String[] args) {
    List<String> violations = new ArrayList<>();
    TestExecutionListener collector =
        new TestExecutionListener() {
          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (CudaDouble.isInstalled()) {
              CudaDouble.violations().forEach(line -> violations.add(test.getUniqueId() + line));
            }
          }
        };
    SummaryGeneratingListener results = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(Stream.of(args).map(DiscoverySelectors::selectClass).toList())
                .build(),
            results,
            collector);
    results
        .getSummary()
        .printFailuresTo(new PrintWriter(System.err, true, StandardCharsets.UTF_8), 12);
    assertEquals(List.of(), violations, "misuse of the driver");
    assertEquals(0, results.getSummary().getTotalFailureCount(), "failed tests");
    assertTrue(results.getSummary().getTestsSucceededCount() > 0, "no test ran");
    System.out.println(results.getSummary().getTestsSucceededCount() + " tests passed");
    System.exit(0);
  }
}
