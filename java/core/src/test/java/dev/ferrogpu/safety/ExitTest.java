package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Source;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import java.util.concurrent.CountDownLatch;

/** The JVM may end at any moment, and then ends with the program's own exit code. */
class ExitTest {
  @GpuTest(images = true)
  void mainReturnsWithWorkQueued(Gpu gpu) {
    assertEndsCleanly(0, ChildJvm.of(Busy.class).args(gpu.device().id(), "return").run());
  }

  @GpuTest(images = true)
  void exitWhileThreadsCopyLaunchAndCompile(Gpu gpu) {
    assertEndsCleanly(3, ChildJvm.of(Busy.class).args(gpu.device().id(), "exit").run());
  }

  @GpuTest(images = true)
  void aShutdownHookClosesTheGpuUnderItsUsers(Gpu gpu) {
    try (Child child = ChildJvm.of(Busy.class).args(gpu.device().id(), "signal").start()) {
      child.awaitOutput("busy");
      child.process().destroy();
      Child.Result result = child.await();
      assertEndsCleanly(128 + 15, result);
      assertTrue(result.out().contains("closed"), result::toString);
    }
  }

  @GpuTest
  void theDebugPropertySaysWhereAForgottenObjectWasMade(Gpu gpu) {
    Child.Result result =
        ChildJvm.of(Forgetful.class)
            .property("ferrogpu.traceLeaks", true)
            .args(gpu.device().id())
            .run()
            .assertSuccess();
    assertTrue(result.err().contains("Forgetful.forget"), result::toString);
    assertFalse(result.err().contains("Forgetful.tidy"), result::toString);
  }

  private static void assertEndsCleanly(int exitCode, Child.Result result) {
    assertEquals(exitCode, result.exitCode(), result::toString);
    assertFalse(
        (result.out() + result.err()).matches("(?s).*(panicked|fatal error).*"), result::toString);
  }

  static final class Busy {
    private static final CountDownLatch RUNNING = new CountDownLatch(3);

    public static void main(String[] args) throws InterruptedException {
      Gpu gpu = Gpu.open(args[0]);
      Everything all = new Everything(gpu);
      int[] values = new int[2 << 20];
      IntMemory large = gpu.ints(values.length).on(gpu.newStream());
      repeat(all::runJob);
      repeat(
          () -> {
            large.upload(values);
            large.download(values);
            gpu.pinned(4096).close();
          });
      repeat(
          () -> {
            String text = "KERNEL void k(GLOBAL int *p) { *p = " + (int) System.nanoTime() + "; }";
            try (Gpu scope = gpu.scope()) {
              scope.compile(Source.portable(text)).kernel("k").launch(Grid.of(1), scope.ints(1));
            }
          });
      RUNNING.await();
      all.kernels.spin(gpu.newStream(), 200, gpu.ints(1));
      if (args[1].equals("exit")) {
        System.exit(3);
      } else if (args[1].equals("signal")) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> close(gpu)));
        System.out.println("busy");
        Thread.sleep(60_000);
      }
    }

    private static void close(Gpu gpu) {
      gpu.close();
      System.out.println("closed");
    }

    private static void repeat(Runnable work) {
      Thread thread =
          new Thread(
              () -> {
                try {
                  work.run();
                } finally {
                  RUNNING.countDown();
                }
                while (true) {
                  work.run();
                }
              });
      thread.setDaemon(true);
      thread.start();
    }
  }

  static final class Forgetful {
    public static void main(String[] args) {
      try (Gpu gpu = Gpu.open(args[0])) {
        tidy(gpu);
        forget(gpu);
        Checks.eventually(
            () -> {
              System.gc();
              return gpu.openResources() == 0;
            },
            () -> "the memory was never freed");
      }
    }

    private static void tidy(Gpu gpu) {
      try (Gpu scope = gpu.scope()) {
        scope.pinned(4).buffer().putInt(1);
        Checks.await(scope.ints(1).downloadAsync());
      }
    }

    private static void forget(Gpu gpu) {
      gpu.ints(1).fill(1);
    }
  }
}
