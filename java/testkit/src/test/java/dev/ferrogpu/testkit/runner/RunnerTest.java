package dev.ferrogpu.testkit.runner;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.Tags;
import java.io.File;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A runner that loses a failure would hide every other fault. */
@Tag(Tags.CHECKOUT)
class RunnerTest {
  private static final String SAMPLES =
      """
      import org.junit.jupiter.api.*;

      class Troubled {
        @Test void passes() { System.out.print("no line break"); }
        @Test void fails() { System.out.println("a clue"); Assertions.fail("wrong"); }
        @Test void skips() { Assumptions.abort("no such device"); }
        @Test void hangs() throws Exception { Thread.sleep(600_000); }
        @Test void warns() { System.out.println("WARNING in native method: bad reference"); }
        @RepeatedTest(3) void crashes(RepetitionInfo run) {
          if (run.getCurrentRepetition() == 2) Runtime.getRuntime().halt(134);
        }
      }

      class BrokenSetUp {
        @BeforeAll static void crash() { Runtime.getRuntime().halt(0); }
        @Test void neverRuns() {}
      }
      """;

  @TempDir static Path folder;

  @BeforeAll
  static void compileSamples() throws Exception {
    String classPath = System.getProperty("java.class.path");
    Path source = Files.writeString(folder.resolve("Samples.java"), SAMPLES);
    assertEquals(
        0,
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, "-cp", classPath, source.toString()));
    Properties plan = new Properties();
    plan.setProperty("classes", "..");
    plan.setProperty("directory", "..");
    plan.setProperty("classPath", "..\n" + classPath.replace(File.pathSeparator, "\n"));
    plan.setProperty("jvmArgs", "-XX:TieredStopAtLevel=1");
    try (Writer out =
        Files.newBufferedWriter(Files.createDirectory(folder.resolve("plans")).resolve("sample"))) {
      plan.store(out, null);
    }
  }

  private static void assertRun(int exitCode, String argument, String... expected) {
    Child.Result result =
        ChildJvm.of(Runner.class).args(folder.resolve("plans").toString(), argument).run();
    assertEquals(exitCode, result.exitCode(), result::toString);
    for (String text : expected) {
      assertTrue(result.out().contains(text), () -> "missing '" + text + "' in " + result);
    }
  }

  @Test
  void aCrashOrAHangCostsOneTest() {
    assertRun(
        1,
        "--timeout=12",
        "a clue",
        "at Troubled.fails",
        "hangs(): timed out after 12 s",
        "at Troubled.hangs",
        "repetition 2 of 3: the JVM ended with code 134",
        "warns(): -Xcheck:jni warned",
        "BrokenSetUp (outside its tests)",
        "skipped 1: no such device",
        "\n3 passed, 5 failed, 1 skipped\n");
  }

  @Test
  void filtersByMethod() {
    assertRun(0, "Troubled#passes", "1 passed, 0 failed, 0 skipped");
  }

  @Test
  void aFilterThatMatchesNothingFails() {
    assertRun(1, "Nothing", "no test matches [Nothing]");
  }
}
