package dev.ferrogpu.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import java.io.IOException;
import java.io.PrintStream;
import java.lang.ProcessBuilder.Redirect;
import java.lang.reflect.Method;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestIdentifier;

/**
 * Kills this JVM if a test outlasts JUnit's timeout, and names the test that a dead JVM was in.
 *
 * <p>JUnit only interrupts a test, which doesn't end a native call. The watchdog is a process,
 * since a stuck JNI critical section can stop every Java thread.
 */
final class Watchdog {
  /** Each line of input gives the seconds until the next one is due, and the running test. */
  private static final String SCRIPT =
      """
      jvm=$1 log=$2 results=$3 limit=60 test='the start of a JVM'
      while read -r -t "$limit" line; status=$?; ((status == 0)); do limit=${line%% *} test=${line#* }; done
      how='the JVM died'
      if ((status > 128)); then
        how="the JVM was killed after $limit s"
        kill -QUIT "$jvm"; sleep 1
        kill -KILL $(pgrep -P "$jvm" | grep -vx $$) "$jvm" 2>/dev/null
      elif [[ $test == exit* ]]; then
        exit
      fi
      echo "failed $test: $how" | tee -a "$results"
      sed '1,/^<tty>/d; /^</d; s/&quot;/"/g; s/&lt;/</g; s/&gt;/>/g' "$log"
      head -v -n 60 "${log%/*}/crash-$jvm.log" 2>/dev/null
      """;

  private static final long DEFAULT_SECONDS =
      Long.getLong("junit.jupiter.execution.timeout.default", 120);

  /** JUnit's interrupt gets this long to work, as it costs only the one test. */
  private static final long GRACE_SECONDS = Long.getLong("testkit.graceSeconds", 10);

  private final PrintStream input;

  Watchdog(RunFolder run) throws IOException {
    Process process =
        new ProcessBuilder(
                "bash",
                "-c",
                SCRIPT,
                "watchdog",
                String.valueOf(ProcessHandle.current().pid()),
                run.jvmLog().toString(),
                run.results().toString())
            .redirectOutput(Redirect.INHERIT)
            .redirectError(Redirect.INHERIT)
            .start();
    input = new PrintStream(process.getOutputStream(), true, UTF_8);
  }

  /** Starts the clock anew, for a test or for what a class does between its tests. */
  void watch(TestIdentifier test, String name) {
    long seconds = DEFAULT_SECONDS;
    if (test.getSource().orElse(null) instanceof MethodSource source) {
      seconds =
          findAnnotation(source.getJavaMethod(), Timeout.class)
              .or(() -> findAnnotation(source.getJavaClass(), Timeout.class))
              .map(Watchdog::seconds)
              .orElse(seconds);
    } else if (test.getSource().orElse(null) instanceof ClassSource source) {
      for (Method setUp : findAnnotatedMethods(source.getJavaClass(), BeforeAll.class, TOP_DOWN)) {
        seconds =
            Math.max(
                seconds, findAnnotation(setUp, Timeout.class).map(Watchdog::seconds).orElse(0L));
      }
    }
    input.println((seconds + GRACE_SECONDS) + " " + name);
  }

  private static long seconds(Timeout timeout) {
    return timeout.unit().toSeconds(timeout.value());
  }

  /** From here on the JVM may end, and must. */
  void watchExit(String name) {
    input.println(DEFAULT_SECONDS + " exit after " + name);
  }
}
