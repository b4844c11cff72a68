package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.testkit.CudaDouble;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** What the safety tests share. */
final class Checks {
  static final Executor NEW_THREAD = work -> new Thread(work).start();

  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private Checks() {}

  static int[] randomInts(long seed, int count) {
    return new SplittableRandom(seed).ints(count).toArray();
  }

  /** An interpreter runs a thousand times slower, so it gets less to do. */
  static boolean isInterpreted(Gpu gpu) {
    return gpu.device().name().contains("Oclgrind");
  }

  /** The CUDA double runs no generated kernel, and an interpreter takes too long over them. */
  static boolean runsArrays(Gpu gpu) {
    return !CudaDouble.isInstalled() && !isInterpreted(gpu);
  }

  static long residentMebibytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")) >> 10;
  }

  static <T extends Throwable> T assertRefused(Class<T> type, String words, Executable call) {
    T thrown = assertThrows(type, call);
    assertTrue(String.valueOf(thrown.getMessage()).contains(words), thrown::toString);
    return thrown;
  }

  /** Fails with the first element that is none of the values, and how many such there are. */
  static void assertAllAre(String what, int[] elements, int... values) {
    int[] wrong =
        IntStream.range(0, elements.length).filter(i -> !contains(values, elements[i])).toArray();
    assertTrue(
        wrong.length == 0,
        () ->
            "%s: %d of %d elements are not in %s, such as %d at %d"
                .formatted(
                    what,
                    wrong.length,
                    elements.length,
                    Arrays.toString(values),
                    elements[wrong[0]],
                    wrong[0]));
  }

  private static boolean contains(int[] values, int element) {
    for (int value : values) {
      if (value == element) {
        return true;
      }
    }
    return false;
  }

  static int[] repeated(int value, int count) {
    int[] values = new int[count];
    Arrays.fill(values, value);
    return values;
  }

  /** Waits for what a background thread brings about. */
  static void eventually(BooleanSupplier condition, Supplier<String> otherwise) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() < deadline, otherwise);
      LockSupport.parkNanos(2_000_000);
    }
  }

  /** The result of a future, or its failure as the call itself would have thrown it. */
  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw e;
    }
  }

  /** Runs {@code work} for each index at once, and passes on the first failure. */
  static void inParallel(Executor threads, int count, IntConsumer work) {
    List<CompletableFuture<Void>> all =
        IntStream.range(0, count)
            .mapToObj(index -> CompletableFuture.runAsync(() -> work.accept(index), threads))
            .toList();
    await(CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new)));
  }

  static void inParallel(int count, IntConsumer work) {
    inParallel(NEW_THREAD, count, work);
  }
}
