package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertAllAre;
import static dev.ferrogpu.safety.Checks.await;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.InChildJvm;
import dev.ferrogpu.testkit.Tags;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/**
 * An array call is one step in the order of all calls, while another thread writes the same array.
 * Checked mode is off, as its waits would hide the races.
 */
@Tag(Tags.UNCHECKED_JNI)
class SharedArraysTest {
  private static final int LENGTH = 1 << 14;

  /** Repeats {@code check} while another thread passes 0, 1, 2 and so on to {@code write}. */
  private static void besideAWriter(Gpu gpu, IntConsumer write, int rounds, Runnable check) {
    // These compile the kernels.
    write.accept(0);
    check.run();
    AtomicBoolean checking = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int count = 1; checking.get(); count++) {
                write.accept(count);
                // A long queue of writes would slow each check down.
                if (count % 8 == 0) {
                  gpu.synchronize();
                }
              }
            },
            Checks.NEW_THREAD);
    try {
      for (int round = 0; round < rounds; round++) {
        check.run();
      }
    } finally {
      checking.set(false);
      await(writer);
    }
  }

  /** A sort that counts some keys and then moves others writes outside its buffers. */
  @GpuTest
  @InChildJvm
  void aSortSeesOneStateAndLeavesOtherMemoryAlone(Gpu gpu) {
    GpuArray x = GpuArrays.of(gpu).wrap(gpu.ints(LENGTH));
    List<IntMemory> bystanders = new ArrayList<>();
    List<IntMemory> gaps = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      gaps.add(gpu.ints(LENGTH));
      bystanders.add(gpu.upload(Checks.repeated(77, LENGTH)));
    }
    // The sort's buffers then come from between the bystanders.
    gaps.forEach(IntMemory::close);
    Runnable sort =
        () -> {
          GpuArray sorted = x.sort();
          int[] elements = sorted.toInts();
          sorted.release();
          assertAllAre("a sort", elements, elements[0] == 0 ? 0 : -2);
        };
    // The two values differ in each digit of their keys.
    assertAll(
        () -> besideAWriter(gpu, count -> x.assign(count % 2 == 0 ? 0 : -2), 300, sort),
        () -> bystanders.forEach(memory -> assertAllAre("a bystander", memory.download(), 77)));
  }

  @GpuTest(checked = false)
  void aPrivateCopyKeepsItsValue(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      IntMemory memory = scope.ints(LENGTH);
      GpuArray x = GpuArrays.of(scope).wrap(memory);
      Runnable copy =
          () -> {
            GpuArray own = x.copy();
            int greatest = (int) own.max().toLong();
            assertAllAre("a copy whose max() came first", own.toInts(), greatest);
            own.release();
          };
      besideAWriter(gpu, x::assign, 500, copy);
      besideAWriter(gpu, memory::fill, 500, copy);
    }
  }

  /** Each of these finds out about the elements first, and then reads them again. */
  @GpuTest(checked = false)
  void countsAndIndicesComeFromOneState(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      GpuArrays arrays = GpuArrays.of(scope);
      GpuArray x = arrays.wrap(scope.ints(LENGTH));
      assertAll(
          () -> assertSeesOneState("histogram", x, () -> x.histogram(4).counts().toLongs()),
          () -> assertSeesOneState("bincount", x, () -> x.bincount().toLongs()),
          () -> assertSeesOneState("take", x, () -> widened(x.take(x, 0).toInts())));
    }
  }

  private static long[] widened(int[] values) {
    return Arrays.stream(values).asLongStream().toArray();
  }

  /** While {@code x} changes between two states, the call gives what it gives in one of them. */
  private static void assertSeesOneState(String name, GpuArray x, Supplier<long[]> call) {
    GpuArrays arrays = x.arrays();
    List<GpuArray> states = new ArrayList<>();
    List<long[]> outcomes = new ArrayList<>();
    for (int bound : new int[] {100, LENGTH}) {
      GpuArray state = arrays.array(new SplittableRandom(bound).ints(LENGTH, 0, bound).toArray());
      x.assign(state);
      states.add(state);
      outcomes.add(call.get());
    }
    besideAWriter(
        arrays.gpu(),
        count -> x.assign(states.get(count % 2)),
        200,
        () -> {
          long[] seen = call.get();
          assertTrue(
              outcomes.stream().anyMatch(outcome -> Arrays.equals(outcome, seen)),
              name + " gave what neither state of the array gives");
        });
  }

  /** Devices have no atomic addition for these types. */
  @GpuTest(checked = false)
  void scatterAddFromTwoThreadsLosesNothing(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      assertAll(
          Stream.of(DType.INT16, DType.FLOAT16, DType.COMPLEX64)
              .map(dtype -> () -> addFromTwoThreads(GpuArrays.of(scope), dtype)));
    }
  }

  /** Each thread adds at an index of its own, and at one that both use. */
  private static void addFromTwoThreads(GpuArrays arrays, DType dtype) {
    int adds = 200;
    GpuArray sums = arrays.wrap(arrays.gpu().bytes(3L * dtype.bytes()), dtype, 3);
    // This compiles the kernels.
    sums.scatterAdd(arrays.array(new int[] {0, 2}), 0);
    Phaser start = new Phaser(2);
    Checks.inParallel(
        2,
        thread -> {
          GpuArray indices = arrays.array(new int[] {thread, 2});
          start.arriveAndAwaitAdvance();
          for (int i = 0; i < adds; i++) {
            sums.scatterAdd(indices, 1);
          }
        });
    float[] expected =
        dtype == DType.COMPLEX64
            ? new float[] {adds, 0, adds, 0, 2 * adds, 0}
            : new float[] {adds, adds, 2 * adds};
    assertArrayEquals(expected, sums.toFloats(), dtype.toString());
  }
}
