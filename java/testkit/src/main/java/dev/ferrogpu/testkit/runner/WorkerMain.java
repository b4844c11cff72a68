package dev.ferrogpu.testkit.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClasspathRoots;

import dev.ferrogpu.testkit.runner.Event.Kind;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * A worker JVM. Its arguments are name filters. Each line of input is a tab-separated order: {@code
 * find <folder>}, or {@code run <class> <ids of tests already run>...}.
 */
final class WorkerMain implements TestExecutionListener {
  // Not System.out, which a test may replace.
  private final PrintStream pipe =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
  private final Launcher launcher = LauncherFactory.create();
  private final List<String> filters;

  private WorkerMain(List<String> filters) {
    this.filters = filters;
  }

  public static void main(String[] args) {
    WorkerMain worker = new WorkerMain(List.of(args));
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(line -> worker.obey(List.of(line.split("\t"))));
    System.exit(0);
  }

  private void obey(List<String> order) {
    LauncherDiscoveryRequestBuilder request =
        LauncherDiscoveryRequestBuilder.request()
            .filters((PostDiscoveryFilter) test -> FilterResult.includedIf(wanted(test)))
            .configurationParameter("junit.jupiter.extensions.autodetection.enabled", "true");
    if (order.get(0).equals("find")) {
      request.selectors(selectClasspathRoots(Set.of(Path.of(order.get(1)))));
      reportClasses(launcher.discover(request.build()));
    } else {
      Resume.alreadyRun = Set.copyOf(order.subList(2, order.size()));
      launcher.execute(request.selectors(selectClass(order.get(1))).build(), this);
    }
    send(Kind.DONE, "", "");
  }

  private boolean wanted(TestDescriptor test) {
    return filters.isEmpty()
        || !(test.getSource().orElse(null) instanceof MethodSource method)
        || filters.stream()
            .anyMatch((method.getClassName() + "#" + method.getMethodName())::contains);
  }

  /** A class counts as having the tags of all its tests. */
  private void reportClasses(TestPlan plan) {
    for (TestIdentifier engine : plan.getRoots()) {
      for (TestIdentifier type : plan.getChildren(engine)) {
        List<String> tags =
            plan.getDescendants(type).stream()
                .flatMap(test -> test.getTags().stream())
                .map(tag -> tag.getName())
                .distinct()
                .toList();
        String name = ((ClassSource) type.getSource().orElseThrow()).getClassName();
        send(Kind.FOUND, name, String.join(" ", tags));
      }
    }
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    if (test.isTest()) {
      send(Kind.STARTED, test.getUniqueId(), name(test));
    }
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    if (!Resume.alreadyRun.contains(Event.oneLine(test.getUniqueId()))) {
      send(Kind.SKIPPED, test.getUniqueId(), reason);
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    Throwable thrown = result.getThrowable().orElse(null);
    if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
      if (test.isTest()) {
        send(Kind.PASSED, test.getUniqueId(), name(test));
      }
    } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      send(Kind.SKIPPED, test.getUniqueId(), thrown == null ? "aborted" : "" + thrown.getMessage());
    } else {
      if (thrown != null) {
        thrown.printStackTrace(pipe);
      }
      send(Kind.FAILED, test.getUniqueId(), name(test));
    }
  }

  private static String name(TestIdentifier test) {
    return test.getSource().orElse(null) instanceof MethodSource method
            && !test.getDisplayName().startsWith(method.getMethodName())
        ? method.getMethodName() + " " + test.getDisplayName()
        : test.getDisplayName();
  }

  private void send(Kind kind, String id, String text) {
    // One write, so that another thread's output can't land inside the event.
    pipe.writeBytes(new Event(kind, id, text).encode().getBytes(UTF_8));
  }
}
