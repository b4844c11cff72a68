package dev.ferrogpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.cuda.CudaCompiler;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Oracles;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** No compiler or driver holds one of the JVM's signals, even while it works. */
class SignalHandlersTest {
  private static final Source SOURCE =
      Source.portable("KERNEL void fill(GLOBAL int *out) { out[GLOBAL_ID(0)] = 7; }");

  @Test
  void nvrtcLeavesThemAlone() throws IOException {
    Oracles.require(CudaCompiler.version().isPresent(), "NVRTC");
    uncached()
        .check(
            () ->
                assertUnchangedBy(
                    () ->
                        assertEquals(
                            List.of("fill"),
                            CudaCompiler.toPtx(
                                    Source.cuda("extern \"C\" __global__ void fill() {}"))
                                .kernels())));
  }

  @GpuTest
  void eachDeviceLeavesThemAlone(DeviceInfo device) throws IOException {
    String id = device.id();
    uncached()
        .check(
            () ->
                assertUnchangedBy(
                    () -> {
                      try (Gpu gpu = Gpu.open(id)) {
                        IntMemory out = gpu.ints(1);
                        gpu.compile(SOURCE).kernel("fill").launch(Grid.groups(1, 1), out);
                        assertEquals(7, out.download()[0]);
                      }
                    }));
  }

  private static Machine uncached() throws IOException {
    return Machine.installed()
        .env("FERROGPU_CACHE_MB", 0)
        .env("CUDA_CACHE_DISABLE", 1)
        .env("POCL_KERNEL_CACHE", 0);
  }

  private static void assertUnchangedBy(Runnable work) throws Exception {
    System.load(TestFiles.driverDouble("signals").toString());
    Set<String> before = handlers();
    assertTrue(handler(15).contains("libjvm"), before.toString());
    Set<String> seen = new TreeSet<>();
    CompletableFuture<Void> running = CompletableFuture.runAsync(work);
    while (!running.isDone()) {
      seen.addAll(handlers());
      Thread.sleep(1);
    }
    running.get();
    Set<String> after = handlers();
    seen.addAll(after);
    seen.removeAll(before);
    assertEquals(Set.of(), seen, after.equals(before) ? "while it worked" : "for good");
  }

  /** Leaves out SIGFPE, which the JVM shares with kernels on a CPU. */
  private static Set<String> handlers() {
    return IntStream.range(1, 32)
        .filter(signal -> signal != 8)
        .mapToObj(SignalHandlersTest::handler)
        .collect(Collectors.toSet());
  }

  private static native String handler(int signal);
}
