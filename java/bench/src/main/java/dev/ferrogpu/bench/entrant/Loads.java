package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.Library.GROUP;

import com.sun.management.OperatingSystemMXBean;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Program;
import dev.ferrogpu.Resource;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** The safe API in a process that holds much, or whose threads wait or close things. */
final class Loads {
  private static final int FEW = 10;
  private static final int OBJECTS = 100_000;
  private static final int STREAMS = 5000;
  private static final int WAITERS = 256;

  /** It has no variables, for which each compile would need a module of its own. */
  private static final Source SOURCE =
      Source.portable("KERNEL void set(GLOBAL int *p) { *p = 1; }");

  private final Meter meter;
  private final String prefix;
  private final SafeLibrary library;
  private final Gpu gpu;

  Loads(Meter meter, String api, SafeLibrary library) {
    this.meter = meter;
    this.library = library;
    gpu = library.gpu;
    prefix = api + "load.";
  }

  void run() {
    if (meter.wantsAny(prefix)) {
      stalls();
      waiters();
      scales();
    }
  }

  private Map<String, Runnable> operations() {
    FloatMemory x = gpu.upload(new float[GROUP]);
    FloatMemory y = gpu.upload(new float[GROUP]);
    FloatMemory one = x.slice(0L, 1L);
    float[] to = new float[1];
    Map<String, Runnable> operations = new LinkedHashMap<>();
    operations.put(
        "scope",
        () -> {
          try (Gpu scope = gpu.scope()) {
            scope.floats(16L);
          }
        });
    operations.put("allocate", () -> gpu.floats(16L).close());
    operations.put("launch", () -> library.add(GROUP, x, y));
    operations.put("download", () -> one.download(to));
    operations.put(
        "synchronize",
        () -> {
          library.add(GROUP, x, y);
          gpu.synchronize();
        });
    operations.put(
        "stream",
        () -> {
          try (Stream stream = gpu.newStream()) {
            one.on(stream).download(to);
          }
        });
    // On OpenCL an event slows the later copies of its stream, so it has a stream of its own.
    Stream timed = gpu.newStream();
    operations.put("event", () -> timed.record().close());
    return operations;
  }

  private void scales() {
    Map<String, Runnable> operations = operations();
    // Or the first scale alone would be timed before the JIT is done.
    if (meter.wantsAny(prefix + "scale.")) {
      operations.values().forEach(operation -> meter.warmUp(operation, gpu::synchronize));
    }
    atScale("few", FEW, FEW, operations);
    atScale("objects", OBJECTS, FEW, operations);
    atScale("streams", FEW, STREAMS, operations);
  }

  /** Times each operation beside that many live buffers, and streams that have all been used. */
  private void atScale(String scale, int objects, int streams, Map<String, Runnable> operations) {
    String close = prefix + "close." + scale;
    List<String> ids = new ArrayList<>(List.of(close));
    operations.keySet().forEach(name -> ids.add(prefix + "scale." + name + "." + scale));
    meter.row(
        () -> {
          Gpu scope = gpu.scope();
          List<Resource> live = new ArrayList<>();
          while (live.size() < objects) {
            live.add(scope.floats(1L));
          }
          FloatMemory shared = scope.upload(new float[streams]);
          for (long i = 0; i < streams; i++) {
            Stream stream = scope.newStream();
            shared.slice(i, 1L).on(stream).fill(1);
            live.add(stream);
          }
          gpu.synchronize();
          operations.forEach(
              (name, operation) ->
                  meter.time(
                      prefix + "scale." + name + "." + scale, operation, 1, gpu::synchronize));
          meter.verify(close, shared.download()[streams - 1] == 1);
          long start = System.nanoTime();
          scope.close();
          meter.report(close, (double) (System.nanoTime() - start) / streams);
          meter.verify(close, live.stream().noneMatch(Resource::isOpen));
        },
        ids.toArray(String[]::new));
  }

  private void waiters() {
    float[] values = new float[1 << 18];
    FloatMemory memory = gpu.upload(values);
    waitInCrowd("synchronize", library::finish);
    waitInCrowd("download", () -> memory.download(values));
    waitInCrowd("upload", () -> memory.upload(values));
  }

  /** Reports the cores that the process uses for 200 ms, from 200 ms after the calls were made. */
  private void waitInCrowd(String name, Runnable call) {
    String id = prefix + "waiting." + name;
    meter.row(
        () -> {
          OperatingSystemMXBean system =
              ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
          library.spin(500_000);
          Threads waiters = new Threads(WAITERS, thread -> call.run());
          LockSupport.parkNanos(200_000_000);
          long start = System.nanoTime();
          long used = system.getProcessCpuTime();
          LockSupport.parkNanos(200_000_000);
          meter.report(
              id, (double) (system.getProcessCpuTime() - used) / (System.nanoTime() - start));
          waiters.join();
          library.finish();
        },
        id);
  }

  private void stalls() {
    stall("nothing", () -> () -> {});
    stall(
        "memory",
        () -> {
          FloatMemory memory = gpu.upload(new float[2 << 20]);
          return () -> {
            memory.close();
            gpu.trim();
          };
        });
    stall("pinned", () -> gpu.pinned(1L << 20)::close);
    stall("image", () -> gpu.image(ImageShape.of(TexelFormat.FLOAT, 256, 256))::close);
    stall("program", () -> gpu.compile(SOURCE.define("CLOSED"))::close);
    stall(
        "compile",
        () -> {
          Program loaded = gpu.compile(SOURCE);
          return () -> {
            gpu.compile(SOURCE).close();
            loaded.close();
          };
        });
    stall(
        "gpu",
        () -> {
          Gpu other = Gpu.open(gpu.device());
          other.upload(new float[1 << 20]).download();
          return other::close;
        });
  }

  /** Reports the longest small request, while another stream runs three kernels in a row. */
  private void stall(String name, Supplier<Runnable> prepareChore) {
    String id = prefix + "stall." + name;
    meter.row(
        () -> {
          try (Gpu scope = gpu.scope()) {
            Stream slow = scope.newStream();
            Runnable request = request(scope, id);
            Runnable chore = prepareChore.get();
            gpu.synchronize();
            library.spin(slow, 100_000);
            Threads neighbour = new Threads(1, thread -> chore.run());
            // Each is queued halfway through the one before it, so the card is never idle.
            long longest = longestFor(50, request);
            library.spin(slow, 100_000);
            longest = Math.max(longest, longestFor(100, request));
            library.spin(slow, 100_000);
            longest = Math.max(longest, longestFor(100, request));
            meter.report(id, (double) longest);
            neighbour.join();
            slow.synchronize();
          }
        },
        id);
  }

  private Runnable request(Gpu scope, String id) {
    Stream stream = scope.newStream();
    float[] from = Workloads.ramp(1024, 0);
    float[] to = new float[from.length];
    FloatMemory x = scope.upload(from).on(stream);
    FloatMemory y = scope.upload(to).on(stream);
    Runnable request =
        () -> {
          x.upload(from);
          library.add(stream, from.length, x, y);
          y.download(to);
        };
    request.run();
    meter.verify(id, Arrays.equals(to, Workloads.ramp(to.length, 1)));
    return request;
  }

  private static long longestFor(int millis, Runnable request) {
    long longest = 0;
    long end = System.nanoTime() + 1_000_000L * millis;
    for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
      request.run();
      longest = Math.max(longest, System.nanoTime() - start);
    }
    return longest;
  }
}
