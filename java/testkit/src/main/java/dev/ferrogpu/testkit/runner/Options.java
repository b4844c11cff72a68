package dev.ferrogpu.testkit.runner;

import dev.ferrogpu.testkit.Tags;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The runner's command line. */
record Options(
    Path plans,
    int jobs,
    Duration timeout,
    boolean verbose,
    List<String> withoutTags,
    List<String> jvmArgs,
    List<String> filters) {
  static final String USAGE =
      """
      test [option...] [filter...]
        filter           run the tests whose package.Class#method contains this text
        --jobs=N         worker JVMs at once (default: the cores, at most 12)
        --timeout=S      seconds that one test may take (default: 120)
        --without=TAG    leave out the classes with this tag
        --verbose        show the output of passing tests too
        -Dname=value, -X...  options for the worker JVMs\
      """;

  /** The first argument is the folder of plans. */
  static Options parse(String... args) {
    Deque<String> rest = new ArrayDeque<>(List.of(args));
    Path plans = Path.of(rest.remove());
    int jobs = Math.min(Runtime.getRuntime().availableProcessors(), 12);
    long seconds = 120;
    boolean verbose = false;
    List<String> withoutTags = new ArrayList<>(List.of(Tags.SAMPLE));
    List<String> jvmArgs = new ArrayList<>();
    List<String> filters = new ArrayList<>();
    for (String arg : rest) {
      String value = arg.substring(arg.indexOf('=') + 1);
      if (arg.matches("--jobs=[1-9][0-9]{0,3}")) {
        jobs = Integer.parseInt(value);
      } else if (arg.matches("--timeout=[1-9][0-9]{0,5}")) {
        seconds = Long.parseLong(value);
      } else if (arg.startsWith("--without=")) {
        withoutTags.add(value);
      } else if (arg.equals("--verbose")) {
        verbose = true;
      } else if (arg.startsWith("-D") || arg.startsWith("-X")) {
        jvmArgs.add(arg);
      } else if (arg.startsWith("-")) {
        throw new IllegalArgumentException("bad option " + arg);
      } else {
        filters.add(arg);
      }
    }
    return new Options(
        plans, jobs, Duration.ofSeconds(seconds), verbose, withoutTags, jvmArgs, filters);
  }
}
