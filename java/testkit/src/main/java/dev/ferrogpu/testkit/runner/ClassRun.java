package dev.ferrogpu.testkit.runner;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Follows one test class through as many workers as it takes. */
final class ClassRun {
  private final String type;
  private final Report report;
  private final boolean verbose;
  private final Set<String> alreadyRun = new LinkedHashSet<>();
  private final List<String> output = new ArrayList<>();
  private boolean ok = true;

  ClassRun(String type, Report report, boolean verbose) {
    this.type = type;
    this.report = report;
    this.verbose = verbose;
  }

  boolean ok() {
    return ok;
  }

  /** Returns false if the worker was lost and a new one should run the remaining tests. */
  boolean continueOn(Worker worker) throws IOException, InterruptedException {
    report.running(type, "");
    worker.order("run", type, alreadyRun);
    Event current = null;
    while (true) {
      Event event = worker.next();
      switch (event.kind()) {
        case OUTPUT -> output.add(event.text());
        case STARTED -> {
          current = event;
          report.running(type, event.text());
        }
        case PASSED, SKIPPED, FAILED -> {
          current = null;
          // A fatal CUDA error spoils the process, and would fail every later test in it.
          boolean spoiled =
              event.kind() == Event.Kind.FAILED
                  && mentions("FatalGpuException")
                  && !alreadyRun.contains(event.id());
          record(event);
          if (spoiled && !event.id().contains("/[dynamic-")) {
            worker.kill();
            return false;
          }
        }
        case EXITED -> {
          String name = current == null ? "(outside its tests)" : current.text();
          fail(name + ": " + event.text());
          if (current != null) {
            // Dynamic tests can be passed over only together, through their factory.
            alreadyRun.add(current.id().split("/\\[dynamic-", 2)[0]);
          }
          return current == null;
        }
        case DONE, FOUND -> {
          if (hasJniWarning()) {
            fail("(outside its tests): -Xcheck:jni warned");
          }
          return true;
        }
      }
    }
  }

  private void record(Event result) {
    alreadyRun.add(result.id());
    if (result.kind() == Event.Kind.FAILED) {
      fail(result.text());
    } else if (hasJniWarning()) {
      fail(result.text() + ": -Xcheck:jni warned");
    } else if (result.kind() == Event.Kind.SKIPPED) {
      report.skipped(result.text());
    } else {
      report.passed();
      if (verbose) {
        report.show("passed " + type + " " + result.text(), output);
      }
    }
    output.clear();
  }

  /** SIGFPE is the one handler that ferrogpu replaces on purpose, to share it with PoCL. */
  private boolean hasJniWarning() {
    return mentions("WARNING in native method")
        || mentions("WARNING: JNI")
        || mentions("Calling other JNI functions in the scope of")
        || output.stream().anyMatch(line -> line.matches("Warning: SIG(?!FPE)\\w+ handler.*"));
  }

  private boolean mentions(String text) {
    return output.stream().anyMatch(line -> line.contains(text));
  }

  private void fail(String name) {
    ok = false;
    report.failed(type + " " + name, output);
    output.clear();
  }
}
