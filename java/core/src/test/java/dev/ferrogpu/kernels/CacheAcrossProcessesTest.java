package dev.ferrogpu.kernels;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Source;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

class CacheAcrossProcessesTest {
  /** Prints what a kernel computes on the device that it is given. */
  public static final class Probe {
    private Probe() {}

    public static void main(String[] args) {
      try (Gpu gpu = Gpu.open(args[0])) {
        IntMemory out = gpu.ints(1);
        Source source = Source.portable("KERNEL void k(GLOBAL int *out, int n) { *out = 6 * n; }");
        gpu.compile(source).kernel("k").launch(Grid.groups(1, 1), out, 7);
        System.out.println(out.download()[0]);
      }
    }
  }

  private static ChildJvm probe(DeviceInfo device, Path cache) {
    return ChildJvm.of(Probe.class)
        .flags("-XX:TieredStopAtLevel=1")
        .args(device.id())
        .withoutEnv("FERROGPU_CACHE_MB")
        .env("FERROGPU_CACHE_DIR", cache);
  }

  private static void assertComputes(Child.Result result) {
    assertEquals("42", result.assertSuccess().out().strip());
  }

  private static Path onlyEntry(Path cache) throws IOException {
    try (Stream<Path> files = Files.list(cache.resolve("kernels"))) {
      List<Path> entries = files.toList();
      assertEquals(1, entries.size(), entries::toString);
      return entries.get(0);
    }
  }

  /** A store replaces the file, and a hit leaves it. */
  private static Object identity(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  @GpuTest
  void anEntryIsSharedReusedAndMended(DeviceInfo device, @TempDir Path cache) throws IOException {
    try (Child first = probe(device, cache).start();
        Child second = probe(device, cache).start()) {
      assertComputes(first.await());
      assertComputes(second.await());
    }
    Path entry = onlyEntry(cache);
    Object stored = identity(entry);
    assertComputes(probe(device, cache).run());
    assertEquals(stored, identity(entry));

    byte[] bytes = Files.readAllBytes(entry);
    bytes[bytes.length / 2] ^= 1;
    Files.write(entry, bytes);
    assertComputes(probe(device, cache).run());
    assertNotEquals(stored, identity(onlyEntry(cache)));
  }

  @GpuTest
  void aSizeOfZeroTurnsItOff(DeviceInfo device, @TempDir Path cache) {
    assertComputes(probe(device, cache).env("FERROGPU_CACHE_MB", 0).run());
    assertFalse(Files.exists(cache.resolve("kernels")));
  }
}
