package dev.ferrogpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.cuda.CudaCompiler;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Oracles;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import javax.management.JMException;
import javax.management.ObjectName;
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
    Set<String> before = handlers();
    assertTrue(before.size() >= 9, before.toString());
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
    assertEquals(Set.of(), seen, "afterwards: " + after);
  }

  /** Returns the JVM's own account, without SIGFPE, which it shares with kernels on a CPU. */
  private static Set<String> handlers() throws JMException {
    String report =
        (String)
            ManagementFactory.getPlatformMBeanServer()
                .invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"),
                    "vmInfo",
                    null,
                    null);
    return new TreeSet<>(
        report
            .lines()
            .filter(line -> line.matches(" *SIG(?!FPE)[A-Z0-9]+: .*"))
            .map(String::strip)
            .toList());
  }
}
