package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.await;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Stream;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.safety.History.Call;
import dev.ferrogpu.testkit.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Tag;

/**
 * Threads make random calls on the same memory at once, and all that they see must fit one order of
 * those calls. {@code ferrogpu.test.rounds} and {@code .seed} set the run.
 *
 * <p>Cells have odd lengths, so that nearly every slice is unaligned.
 */
@Tag(Tags.UNCHECKED_JNI)
class SharedMemoryModelTest {
  private static final int ROUNDS = Integer.getInteger("ferrogpu.test.rounds", 12);
  private static final long SEED = Long.getLong("ferrogpu.test.seed", 1);
  private static final int THREADS = 4;
  private static final int CALLS = 5;

  @GpuTest
  void smallCalls(Gpu gpu) {
    contend(gpu, Checks.NEW_THREAD, 5 * ROUNDS, 1, 3, 257, 4099);
  }

  @GpuTest
  void copiesInManyPieces(Gpu gpu) {
    contend(gpu, Checks.NEW_THREAD, ROUNDS, 40_001, 150_001, 600_001);
  }

  static void contend(Gpu gpu, Executor threads, int rounds, int... cellLengths) {
    SplittableRandom random = new SplittableRandom(SEED);
    try (Gpu scope = gpu.scope()) {
      Kernels kernels = new Kernels(scope);
      List<Stream> streams = List.of(scope.stream(), scope.newStream(), scope.newStream());
      for (int round = 0; round < rounds; round++) {
        int cellLength = cellLengths[round % cellLengths.length];
        // The next round of this size gets these blocks from the pool, with their old contents.
        try (Gpu memory = scope.scope()) {
          History history =
              play(new Contender.Shared(memory, kernels, streams, cellLength), threads, random);
          String place = "seed " + SEED + ", round " + round + ", cells of " + cellLength + " ints";
          assertTrue(history.fitsSomeOrder(), () -> place + ": no order explains\n" + history);
        }
      }
    }
  }

  private static History play(Contender.Shared shared, Executor threads, SplittableRandom random) {
    Phaser start = new Phaser(THREADS);
    List<CompletableFuture<List<Call>>> running = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      Contender contender = new Contender(shared, random.split());
      running.add(
          CompletableFuture.supplyAsync(
              () -> {
                start.arriveAndAwaitAdvance();
                return contender.contend(CALLS);
              },
              threads));
    }
    List<List<Call>> calls = new ArrayList<>();
    running.forEach(thread -> calls.add(await(thread)));
    calls.add(new Contender(shared, random).readAll());
    return new History(Contender.BLOCKS * Contender.CELLS_IN_BLOCK, calls);
  }
}
