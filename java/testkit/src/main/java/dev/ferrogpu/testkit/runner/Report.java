package dev.ferrogpu.testkit.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Prints results as they come, so that a run that is cut short has still shown its failures. */
final class Report {
  private static final int MOST_LINES = 250;

  private final List<String> failures = new ArrayList<>();
  private final Map<String, Integer> skips = new TreeMap<>();
  private final Map<String, String> running = new TreeMap<>();
  private int passed;

  synchronized void running(String type, String test) {
    running.put(type, test);
  }

  synchronized void passed() {
    passed++;
  }

  synchronized void skipped(String reason) {
    skips.merge(reason, 1, Integer::sum);
  }

  synchronized void failed(String name, List<String> output) {
    failures.add(name);
    show("FAILED " + name, output);
  }

  /** Long output keeps its start, where a crash names its cause, and its end, where a test does. */
  synchronized void show(String title, List<String> output) {
    System.out.println(title);
    int hidden = output.size() - MOST_LINES;
    for (int i = 0; i < output.size(); i++) {
      if (i == MOST_LINES / 2 && hidden > 0) {
        System.out.println("    [" + hidden + " lines left out]");
        i += hidden;
      }
      System.out.println("    " + output.get(i));
    }
  }

  synchronized void finished(String type, boolean ok, double seconds) {
    running.remove(type);
    System.out.printf("%-4s %5.1f s  %s%n", ok ? "ok" : "FAIL", seconds, type);
  }

  synchronized boolean succeeded() {
    return failures.isEmpty();
  }

  /** Tests that are still running count as failed. */
  synchronized void summarize() {
    running.forEach((type, test) -> failures.add(type + " " + test + ": the run was stopped"));
    skips.forEach((reason, count) -> System.out.println("skipped " + count + ": " + reason));
    failures.forEach(name -> System.out.println("failed: " + name));
    int skipped = skips.values().stream().mapToInt(count -> count).sum();
    System.out.printf("%d passed, %d failed, %d skipped%n", passed, failures.size(), skipped);
  }
}
