package dev.ferrogpu.bench.entrant;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Times launches of the kernels {@code args4} and {@code args16}, and checks what they wrote. */
final class Launches {
  /** What the kernels write for the arguments 1 and 2f. */
  static final float OF_4 = 3;

  static final float OF_16 = 12;
  static final int RECORDED = 100;

  private static final int THREADS = 8;
  private static final int PER_THREAD = 1000;

  /** What one thread does on its own stream. */
  record Lane(Runnable start, Runnable launch, Runnable finish) {}

  private final Meter meter;
  private final Runnable finish;
  private final DoubleSupplier takeResult;

  /** {@code takeResult} reads the kernels' output and clears it. */
  Launches(Meter meter, Runnable finish, DoubleSupplier takeResult) {
    this.meter = meter;
    this.finish = finish;
    this.takeResult = takeResult;
  }

  void time(String row, float expected, Runnable launch) {
    meter.row(() -> time(row, expected, launch, 1), row);
  }

  /** Reports the bytes that a launch allocates on the Java heap. */
  void garbage(Runnable launch) {
    meter.row(
        () -> {
          ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
          int launches = 10_000;
          launch.run();
          long before = threads.getCurrentThreadAllocatedBytes();
          for (int i = 0; i < launches; i++) {
            launch.run();
          }
          long bytes = threads.getCurrentThreadAllocatedBytes() - before;
          meter.report("launch.garbage", (double) bytes / launches);
          finish.run();
          meter.verify("launch.garbage", takeResult.getAsDouble() == OF_4);
        },
        "launch.garbage");
  }

  /** Each lane writes 256 bytes after the one before it. */
  void threads(IntFunction<Lane> lane) {
    meter.row(
        () -> {
          List<Lane> lanes = IntStream.range(0, THREADS).mapToObj(lane).toList();
          Runnable all =
              () -> lanes.stream().map(Launches::start).toList().forEach(CompletableFuture::join);
          time("threads", OF_4, all, THREADS * PER_THREAD);
        },
        "threads");
  }

  private static CompletableFuture<Void> start(Lane lane) {
    Runnable work =
        () -> {
          lane.start().run();
          for (int i = 0; i < PER_THREAD; i++) {
            lane.launch().run();
          }
          lane.finish().run();
        };
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }

  private void time(String row, float expected, Runnable step, int launches) {
    meter.time(row, step, launches, finish);
    meter.verify(row, takeResult.getAsDouble() == expected);
  }
}
