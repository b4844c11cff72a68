package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.await;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Stream;
import dev.ferrogpu.array.GpuArray;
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
 * <p>Cells have odd lengths, so that nearly every slice is unaligned. Where arrays take part the
 * lengths are multiples of 16, since each alignment of each operand needs a kernel of its own.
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

  /** In checked mode each launch waits, which would keep array calls from queuing side by side. */
  @GpuTest(checked = false)
  void arrayCallsAmongTheOthers(Gpu gpu) {
    assumeTrue(Checks.runsArrays(gpu), "this device runs no array kernels");
    contendWithArrays(gpu, Checks.NEW_THREAD, 10 * ROUNDS);
  }

  static void contend(Gpu gpu, Executor threads, int rounds, int... cellLengths) {
    contend(gpu, threads, rounds, cellLengths, /* withArrays= */ false);
  }

  /** Every fifth round has cells that are copied in many pieces. */
  static void contendWithArrays(Gpu gpu, Executor threads, int rounds) {
    int[] cellLengths = {1040, 1040, 4112, 4112, 150_000};
    contend(gpu, threads, rounds, cellLengths, /* withArrays= */ true);
  }

  private static void contend(
      Gpu gpu, Executor threads, int rounds, int[] cellLengths, boolean withArrays) {
    SplittableRandom random = new SplittableRandom(SEED);
    try (Gpu scope = gpu.scope()) {
      Kernels kernels = new Kernels(scope);
      List<Stream> streams = List.of(scope.stream(), scope.newStream(), scope.newStream());
      for (int round = 0; round < rounds; round++) {
        int cellLength = cellLengths[round % cellLengths.length];
        // The next round of this size gets these blocks from the pool, with their old contents.
        try (Gpu memory = scope.scope()) {
          Contender.Shared shared = new Contender.Shared(memory, kernels, streams, cellLength);
          History history = play(shared, withArrays, threads, random);
          String place = "seed " + SEED + ", round " + round + ", cells of " + cellLength + " ints";
          assertTrue(history.fitsSomeOrder(), () -> place + ": no order explains\n" + history);
        }
      }
    }
  }

  private static History play(
      Contender.Shared shared, boolean withArrays, Executor threads, SplittableRandom random) {
    List<GpuArray> blocks = withArrays ? ArrayContender.wrapBlocks(shared) : List.of();
    Phaser start = new Phaser(THREADS);
    List<CompletableFuture<List<Call>>> running = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      SplittableRandom own = random.split();
      Contender contender = new Contender(shared, own);
      List<Runnable> operations =
          withArrays ? new ArrayContender(contender, shared, blocks, own).operations() : List.of();
      running.add(
          CompletableFuture.supplyAsync(
              () -> {
                start.arriveAndAwaitAdvance();
                return contender.contend(CALLS, operations);
              },
              threads));
    }
    List<List<Call>> calls = new ArrayList<>();
    running.forEach(thread -> calls.add(await(thread)));
    calls.add(new Contender(shared, random).readAll());
    return new History(Contender.BLOCKS * Contender.CELLS_IN_BLOCK, calls);
  }
}
