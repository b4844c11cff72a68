package dev.ferrogpu.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Source;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Oracles;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drivers leave the JVM's signal handlers working, with no flag and no preloaded library. */
class SignalsTest {
  @Test
  void otherThreadsMayFaultWhilePoclStarts() throws IOException {
    // With a second driver, the loader starts both within its first call.
    for (Machine machine :
        new Machine[] {Machine.bare().pocl(), Machine.bare().pocl().openClDouble("cpu")}) {
      machine
          .jvm(
              () -> {
                JvmSignals.whileOthersFault(() -> assertFalse(Device.all().isEmpty()));
                JvmSignals.assertWhole();
              })
          .flags("-Xint")
          .run()
          .assertSuccess();
    }
  }

  @Test
  void anotherDriversHandlersAreUndone() throws IOException {
    Machine.bare()
        .openClDouble("rude")
        .check(
            () -> {
              assertEquals("Rude", Device.getDefault().name());
              JvmSignals.assertWhole();
            });
  }

  @Test
  void signalsThatPoclTookBeforeWeLoadedAreGivenBack() throws IOException {
    Machine.bare()
        .pocl()
        .jvm(
            () -> {
              System.load(TestFiles.driverDouble("signals").toString());
              assertTrue(startOpenCl());
              divideOnPocl();
              JvmSignals.assertWhole();
            })
        .flags("-Xint")
        .run()
        .assertSuccess();
  }

  @Test
  void signalsThatCannotBeGivenBackAreNamed() throws IOException {
    Machine.bare()
        .openClDouble("rude")
        .check(
            () -> {
              System.load(TestFiles.driverDouble("signals").toString());
              assertTrue(startOpenCl());
              String message =
                  assertThrows(GpuException.class, () -> Gpu.open("opencl")).getMessage();
              assertTrue(message.contains("from the JVM"), message);
            });
  }

  /** Lists the first platform's devices, as another library would. */
  private static native boolean startOpenCl();

  @ParameterizedTest
  @ValueSource(strings = {"pthread", "basic"})
  void aKernelMayDivideByZeroWhileJavaStillThrows(String poclDevice) throws IOException {
    // The basic device runs kernels on the Java thread that calls it.
    uncached()
        .env("POCL_DEVICES", poclDevice)
        .jvm(SignalsTest::divideBesideJava)
        .flags("-Xint")
        .run()
        .assertSuccess();
  }

  @Test
  void otherJdksStayWholeToo() throws IOException {
    assumeFalse(TestFiles.otherJdks().isEmpty(), "FERROGPU_TEST_JDKS names no other JDK");
    for (Path jdk : TestFiles.otherJdks()) {
      Machine.bare()
          .pocl()
          .jvm(SignalsTest::divideBesideJava)
          .javaHome(jdk)
          .flags("-Xint")
          .run()
          .assertSuccess();
    }
  }

  @Test
  void aPreloadedLibjsigDoesNoHarm() throws IOException {
    Path libjsig = Path.of(System.getProperty("java.home"), "lib", "libjsig.so");
    Machine.bare()
        .pocl()
        .env("LD_PRELOAD", libjsig)
        .check(
            () -> {
              divideOnPocl();
              JvmSignals.assertWhole();
            });
  }

  @Test
  void threadDumpsAndShutdownHooksStillWork() throws IOException {
    ChildJvm jvm =
        uncached()
            .jvm(
                () -> {
                  Runtime.getRuntime()
                      .addShutdownHook(new Thread(() -> System.out.println("the hook ran")));
                  divideOnPocl();
                  System.out.println("ready");
                  Thread.sleep(Long.MAX_VALUE);
                });
    try (Child child = jvm.start()) {
      child.awaitOutput("ready");
      Oracles.output("sh", "-c", "kill -QUIT " + child.process().pid());
      child.awaitOutput("Full thread dump");
      child.process().toHandle().destroy();
      Child.Result result = child.await();
      assertEquals(128 + 15, result.exitCode(), result.toString());
      assertTrue(result.out().contains("the hook ran"), result.toString());
    }
  }

  /** Makes LLVM compile, which a cached kernel would spare it. */
  private static Machine uncached() throws IOException {
    return Machine.bare().pocl().env("POCL_KERNEL_CACHE", 0);
  }

  private static void divideBesideJava() throws Exception {
    JvmSignals.whileOthersFault(SignalsTest::divideOnPocl);
    JvmSignals.assertWhole();
  }

  private static void divideOnPocl() {
    try (Gpu gpu = Gpu.open("opencl:pocl")) {
      IntMemory values = gpu.upload(new int[] {0, 5, -1, 0});
      String source =
          "kernel void divide(global int *v) { v[0] = 7 / v[0]; v[1] = 35 / v[1]; v[2] = INT_MIN /"
              + " v[2]; v[3] = 1; }";
      gpu.compile(Source.openCl(source)).kernel("divide").launch(Grid.groups(1, 1), values);
      int[] results = values.download();
      assertEquals(7, results[1]);
      assertEquals(1, results[3]);
    }
  }
}
