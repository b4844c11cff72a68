package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Program;
import dev.ferrogpu.Source;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Mixed work for {@code ferrogpu.test.soakSeconds} leaves the process as large as it was. */
class SoakTest {
  private static final long SECONDS = Long.getLong("ferrogpu.test.soakSeconds", 2);

  @GpuTest(images = true)
  void memoryThreadsAndDescriptorsStayFlat(Gpu gpu) {
    runChild(gpu, "soak");
  }

  /** With {@code ferrogpu.test.distinctBuilds}, no build comes from a cache. */
  @GpuTest
  void aThousandBuildsLeaveMemoryFlat(Gpu gpu) {
    new Kernels(gpu).close();
    runChild(gpu, "build");
  }

  private static void runChild(Gpu gpu, String work) {
    // A heap that is all resident from the start leaves any growth to native memory.
    ChildJvm child =
        ChildJvm.of(SoakTest.class)
            .flags("-Xms192m", "-Xmx192m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1")
            .env("MALLOC_ARENA_MAX", 2)
            .args(gpu.device().id(), work)
            .timeout(Duration.ofSeconds(SECONDS + 90));
    System.out.print(child.run().assertSuccess().out());
  }

  /** Sizes are in MiB. The device's is 0 where it is unknown, or part of the resident size. */
  private record Footprint(long resident, long device, int threads, int descriptors) {
    static Footprint of(Gpu gpu) throws IOException, InterruptedException {
      System.gc();
      // Another thread frees the forgotten arrays, and only then can their memory be trimmed.
      Thread.sleep(100);
      gpu.synchronize();
      gpu.trim();
      Thread.sleep(200);
      long resident = Checks.residentMebibytes();
      long device = gpu.device().vendor().contains("NVIDIA") ? onNvidiaCards() : 0;
      return new Footprint(resident, device, count("task"), count("fd"));
    }

    /** The driver's own figure counts every process on the card. */
    private static long onNvidiaCards() {
      ProcessBuilder query =
          new ProcessBuilder(
              "nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,nounits");
      String prefix = ProcessHandle.current().pid() + ", ";
      return Child.run(query, Duration.ofSeconds(30))
          .out()
          .lines()
          .filter(line -> line.startsWith(prefix))
          .mapToLong(line -> Long.parseLong(line.substring(prefix.length())))
          .sum();
    }

    private static int count(String folder) {
      return Objects.requireNonNull(new File("/proc/self", folder).list()).length;
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    try (Gpu gpu = Gpu.open(args[0])) {
      if (args[1].equals("soak")) {
        soak(gpu);
      } else {
        build(gpu, 0, 100);
        Footprint first = Footprint.of(gpu);
        build(gpu, 100, 1000);
        Footprint last = Footprint.of(gpu);
        System.out.printf("%s, 100 builds: %s%n1000 builds: %s%n", gpu, first, last);
        assertFlat(first, last, 48);
      }
    }
  }

  private static void build(Gpu gpu, int from, int to) {
    boolean distinct = Boolean.getBoolean("ferrogpu.test.distinctBuilds");
    for (int i = from; i < to; i++) {
      String text = "KERNEL void k(GLOBAL int *p) { *p = " + (distinct ? i : 0) + "; }";
      try (Program program = gpu.compile(Source.portable(text))) {
        assertTrue(program.kernel("k").maxGroupSize() > 0);
      }
    }
  }

  /** The time up to the first sample warms up the JIT, the driver and the allocator. */
  private static void soak(Gpu gpu) throws IOException, InterruptedException {
    int count = SECONDS < 30 ? 2 : 10;
    List<Footprint> samples = new ArrayList<>();
    long start = System.nanoTime();
    long rounds = 0;
    while (samples.size() < count) {
      long due = SECONDS * 1000 * (samples.size() + 1) / count;
      do {
        round(gpu, rounds++);
      } while ((System.nanoTime() - start) / 1_000_000 < due);
      Footprint now = Footprint.of(gpu);
      samples.add(now);
      System.out.printf("%s, %d s, %d rounds: %s%n", gpu.device().id(), due / 1000, rounds, now);
    }
    // A short run has not finished warming up by then.
    assertFlat(samples.get(0), samples.get(count - 1), SECONDS < 30 ? 128 : 48);
  }

  private static void assertFlat(Footprint first, Footprint last, int slackMebibytes) {
    assertTrue(last.resident() <= first.resident() + slackMebibytes, "process memory grew");
    assertTrue(last.device() <= first.device() + 64, "device memory grew");
    // Idle threads of the futures' pool take a moment to end.
    assertTrue(last.threads() <= first.threads() + 16, "threads grew");
    assertTrue(last.descriptors() <= first.descriptors() + 2, "descriptors grew");
  }

  /** Opens, builds, walks, closes and forgets. */
  private static void round(Gpu gpu, long number) {
    try (Gpu scope = number % 4 == 0 ? Gpu.open(gpu.device()) : gpu.scope()) {
      int[] large = Checks.randomInts(number, 2 << 20);
      assertArrayEquals(large, scope.upload(large).download());
      // A short run would spend all its time on compiling the walkers' array kernels.
      Walker.World world = new Walker.World(scope, SECONDS >= 30);
      Checks.inParallel(2, thread -> new Walker(world, 2 * number + thread).walk(300));
    }
    new Everything(gpu).runJob();
    useArrays(gpu, number).forEach(GpuArray::release);
    try (Gpu scope = gpu.scope()) {
      useArrays(scope, number);
    }
    useArrays(gpu, number);
  }

  /**
   * Returns arrays of each kind that holds memory: uploaded, wrapped, stored, and still pending
   * over elements that have since been overwritten.
   */
  private static List<GpuArray> useArrays(Gpu gpu, long seed) {
    GpuArrays arrays = GpuArrays.of(gpu);
    int[] values = Checks.randomInts(seed, 1 << 20);
    try (IntMemory memory = gpu.ints(values.length)) {
      GpuArray uploaded = arrays.array(values);
      GpuArray wrapped = arrays.wrap(memory);
      GpuArray stored = uploaded.minus(wrapped);
      GpuArray pending = wrapped.minus(uploaded);
      memory.fill(1);
      assertArrayEquals(values, stored.eval().toInts());
      return List.of(uploaded, wrapped, stored, pending);
    }
  }
}
