package dev.ferrogpu.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A test run that loses a failure would hide every other fault. */
@Tag(Tags.CHECKOUT)
class IsolationTest {
  private static final Path ROOT = TestFiles.checkout();

  @TempDir Path run;

  static native void ignoreAPossibleException();

  @Tag(Tags.SAMPLE)
  static class Troubled {
    @Test
    void passes() {
      assertTrue(RunFolder.ofThisJvm().isPresent());
    }

    @Test
    void fails() {
      fail("wrong");
    }

    @Test
    void skips() {
      abort("no such device");
    }

    @Test
    @Timeout(1)
    void sleeps() throws InterruptedException {
      new Semaphore(0).acquire();
    }

    @Test
    void warns() {
      System.load(TestFiles.driverDouble("careless").toString());
      ignoreAPossibleException();
    }
  }

  @Tag(Tags.SAMPLE)
  static class Stuck {
    @Test
    @Timeout(1)
    void ignoresInterrupts() {
      new Semaphore(0).acquireUninterruptibly();
    }
  }

  @Tag(Tags.SAMPLE)
  static class Quitter {
    @BeforeAll
    static void quit() {
      Runtime.getRuntime().halt(0);
    }

    @Test
    void neverRuns() {
      fail("the JVM is gone");
    }
  }

  /** The pipe stays open until the watchdog, which outlives the JVM, has ended too. */
  private Child start(Class<?> sample) {
    return Rerun.of(sample)
        .under("bash", "-c", "\"$@\" 2>&1 | cat", "bash")
        .flags("@" + ROOT.resolve("java/testkit/jvm-options"), "-Xcheck:jni")
        .flags("-XX:LogFile=" + run.resolve("jvm-%p.log"))
        .property("testkit.run", run)
        .property("testkit.graceSeconds", 1)
        .start();
  }

  private static void assertContains(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), () -> "missing '" + part + "' in " + text);
    }
  }

  private String failedSummary() {
    Child.Result summary =
        Child.run(
            new ProcessBuilder("awk", "-f", ROOT + "/scripts/summary.awk", run + "/results"),
            Duration.ofSeconds(30));
    assertEquals(1, summary.exitCode(), summary::toString);
    return summary.out();
  }

  @Test
  void crashesHangsAndJniWarningsCountAsFailures() {
    try (Child troubled = start(Troubled.class);
        Child stuck = start(Stuck.class);
        Child quitter = start(Quitter.class)) {
      assertContains(troubled.await().out(), "-Xcheck:jni warned", "without checking exceptions");
      assertContains(stuck.await().out(), "Stuck.ignoresInterrupts(IsolationTest.java");
      quitter.await();
    }
    assertContains(
        failedSummary(),
        "Troubled#fails()\n",
        "Troubled#sleeps()\n",
        "Troubled#warns()\n",
        "Stuck#ignoresInterrupts(): the JVM was killed",
        "Quitter (outside its tests): the JVM died",
        "skipped 1: no such device",
        "\n1 passed, 5 failed, 1 skipped\n");
  }

  @Test
  void aRunWithoutTestsFails() throws IOException {
    Files.createFile(run.resolve("results"));
    assertContains(failedSummary(), "no test matches");
  }

  @Test
  void noTestStandsInAClassThatTheBuildPassesOver() throws IOException {
    Pattern test = Pattern.compile("(?m)^  @(\\w*Test|TestFactory|OnEachDevice)\\b");
    List<Path> sources;
    try (Stream<Path> files = Files.walk(ROOT.resolve("java"))) {
      sources = files.filter(file -> file.toString().matches(".*/src/test/java/.*java")).toList();
    }
    for (Path source : sources) {
      String text = Files.readString(source);
      assertTrue(
          source.toString().endsWith("Test.java")
              || !test.matcher(text).find()
              || text.matches("(?s).*(abstract class|Tags.SAMPLE).*"),
          source + " has tests, so its name must end in Test");
    }
  }
}
