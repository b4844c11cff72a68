package dev.ferrogpu.loading;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Source;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Application servers and notebooks load ferrogpu more than once in one JVM. */
class ClassLoadersTest {
  /**
   * Runs inside each class loader, and calls back just before it opens its device and while it uses
   * it.
   */
  public static final class Job implements BiFunction<String, Runnable, Integer> {
    @Override
    public Integer apply(String device, Runnable meanwhile) {
      meanwhile.run();
      try (Gpu gpu = Gpu.open(device)) {
        // Large enough for the threaded copies.
        IntMemory values = gpu.upload(new int[4 << 20]);
        values.fill(21);
        meanwhile.run();
        gpu.compile(Source.portable("KERNEL void twice(GLOBAL int *v) { v[GLOBAL_ID(0)] *= 2; }"))
            .kernel("twice")
            .launch(Grid.of(1024), values);
        return values.download()[7];
      }
    }
  }

  static final class Host {
    private static URLClassLoader newLoader() throws IOException {
      List<URL> urls = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        urls.add(Path.of(entry).toUri().toURL());
      }
      return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    @SuppressWarnings("unchecked")
    private static WeakReference<ClassLoader> runInNewLoader(String device, Runnable meanwhile)
        throws Exception {
      try (URLClassLoader loader = newLoader()) {
        Object job = loader.loadClass(Job.class.getName()).getConstructor().newInstance();
        assertEquals(42, ((BiFunction<String, Runnable, Integer>) job).apply(device, meanwhile));
        return new WeakReference<>(loader);
      }
    }

    private static void together(String device) throws Exception {
      CyclicBarrier both = new CyclicBarrier(2);
      Callable<?> job =
          () -> runInNewLoader(device, () -> assertDoesNotThrow(() -> both.await(60, SECONDS)));
      FutureTask<?> other = new FutureTask<>(job);
      Thread thread = new Thread(other);
      thread.setDaemon(true);
      thread.start();
      job.call();
      other.get();
    }

    private static long count(String folder) throws IOException {
      try (Stream<Path> entries = Files.list(Path.of("/proc/self", folder))) {
        return entries.count();
      }
    }

    private static void reloads(String device) throws Exception {
      long threads = 0;
      long descriptors = 0;
      List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
      for (int round = 0; round < 10; round++) {
        loaders.add(runInNewLoader(device, System::gc));
        if (round == 1) {
          threads = count("task");
          descriptors = count("fd");
        }
      }
      // Idle threads take a few seconds to end.
      for (int wait = 0; wait < 60; wait++) {
        System.gc();
        loaders.removeIf(loader -> loader.get() == null);
        if (loaders.isEmpty() && count("task") < threads + 10) {
          break;
        }
        Thread.sleep(250);
      }
      assertEquals(0, loaders.size(), "class loaders that can't be collected");
      assertTrue(count("task") < threads + 10, "threads: " + threads + ", then " + count("task"));
      assertTrue(count("fd") < descriptors + 10, "files: " + descriptors + ", then " + count("fd"));
    }

    public static void main(String[] args) throws Exception {
      if (args[0].equals("together")) {
        together(args[1]);
      } else {
        reloads(args[1]);
      }
      // Each copy of the library has had its turn at the signal handlers.
      try {
        System.out.println(args.length / (args.length - 2));
      } catch (ArithmeticException expected) {
        System.out.println("division by zero throws");
      }
    }
  }

  private static void run(String scenario, DeviceInfo device) {
    String out = ChildJvm.of(Host.class).args(scenario, device.id()).run().assertSuccess().out();
    assertEquals("division by zero throws", out.strip());
  }

  @GpuTest
  void twoLoadersWorkAtOnce(DeviceInfo device) {
    run("together", device);
  }

  @GpuTest
  void reloadingLeavesNoLoaderThreadOrFileBehind(DeviceInfo device) {
    run("reloads", device);
  }
}
