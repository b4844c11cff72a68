package jcuda.driver;

import static jcuda.driver.JCudaDriver.cuInit;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.ChildJvm;
import java.io.File;
import jcuda.JCudaVersion;
import org.junit.jupiter.api.Test;

class StartupTest {
  @Test
  void withoutADriverCallsThrowTheErrorThatProgramsCatch() {
    String out =
        ChildJvm.of(StartupTest.class)
            .env("FERROGPU_CUDA_DRIVER", "no-such-driver")
            .run()
            .assertSuccess()
            .out();
    assertTrue(
        out.startsWith("java.lang.UnsatisfiedLinkError: the CUDA driver no-such-driver")
            && out.contains("available: false"),
        out);
  }

  @Test
  void theOriginalOnTheClassPathGivesTheExclusion() {
    String classPath =
        System.getProperty("java.class.path") + File.pathSeparator + Original.jar(Original.CLASSES);
    String out = ChildJvm.of(StartupTest.class).classPath(classPath).run().assertSuccess().out();
    assertTrue(out.startsWith("java.lang.LinkageError: ferrogpu-jcuda replaces JCuda"), out);
    assertTrue(out.contains(Original.CLASSES) && out.contains("<exclusion>"), out);
  }

  public static void main(String[] args) {
    try {
      cuInit(0);
    } catch (LinkageError e) {
      System.out.println(e);
    }
    System.out.println("available: " + JCudaVersion.isAvailable());
  }
}
