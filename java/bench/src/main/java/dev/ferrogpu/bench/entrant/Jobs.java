package dev.ferrogpu.bench.entrant;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The rows that are a sequence of calls. */
final class Jobs {
  static final int SIDE = 4096;

  private static final AtomicReference<byte[]> GARBAGE = new AtomicReference<>();

  private Jobs() {}

  /** {@code library} makes the job that resamples its first array into its second. */
  static void image(Meter meter, BiFunction<float[], float[], Runnable> library) {
    meter.row(
        () -> {
          float[] image = new float[SIDE * SIDE];
          float[] result = new float[SIDE * SIDE];
          for (int i = 0; i < image.length; i++) {
            image[i] = (float) (i % SIDE);
          }
          meter.time("image", library.apply(image, result), 1, () -> {});
          // The first row samples past the edge.
          IntStream inside = IntStream.range(SIDE, result.length);
          meter.verify(
              "image", inside.allMatch(i -> result[i] + 0.25f == (float) Math.floorDiv(i, SIDE)));
        },
        "image");
  }

  /** Reports the longest pause of a thread that allocates while {@code wait} runs. */
  static void pause(Meter meter, Runnable wait) {
    meter.row(
        () -> {
          growHeap();
          AtomicBoolean waiting = new AtomicBoolean(true);
          CompletableFuture<Long> longest =
              CompletableFuture.supplyAsync(() -> allocate(waiting::get));
          try {
            wait.run();
          } finally {
            waiting.set(false);
          }
          meter.report("pause", longest.join().doubleValue());
        },
        "pause");
  }

  /** Growing the heap pauses for tens of milliseconds, whatever the library does. */
  private static void growHeap() {
    for (long size = 0; size < Runtime.getRuntime().totalMemory(); ) {
      size = Runtime.getRuntime().totalMemory();
      long end = System.nanoTime() + 250_000_000;
      allocate(() -> System.nanoTime() < end);
    }
  }

  private static long allocate(BooleanSupplier go) {
    long longest = 0;
    while (go.getAsBoolean()) {
      long start = System.nanoTime();
      GARBAGE.set(new byte[64 << 10]);
      longest = Math.max(longest, System.nanoTime() - start);
    }
    return longest;
  }
}
