package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertAllAre;
import static dev.ferrogpu.safety.Checks.repeated;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuInterruptedException;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.Tags;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;

/** A call is one command, and takes its place in the order before it waits for anything. */
@Tag(Tags.UNCHECKED_JNI)
class OrderTest {
  /** More than is staged at once, so that a copy of it goes in many pieces. */
  private static final int LARGE = 6 << 20;

  private static final List<Integer> LENGTHS = List.of(1 << 10, 1 << 18, LARGE);

  private static final Source CASTS_CONST_AWAY =
      Source.portable(
          """
          KERNEL void mix_const(GLOBAL const int *to, GLOBAL const int *from, int count, int add) {
            int i = GLOBAL_ID(0);
            if (i < count) ((GLOBAL int *) to)[i] = 3u * to[i] + from[i] + add;
          }
          """);

  @GpuTest
  void aDownloadThatWaitsIsNotChangedByALaterFill(Gpu gpu) {
    try (Gpu scope = gpu.scope();
        Hold hold = new Hold(scope)) {
      List<IntMemory> blocks = LENGTHS.stream().map(n -> scope.upload(repeated(1, n))).toList();
      List<int[]> arrived = LENGTHS.stream().map(int[]::new).toList();
      hold.start();
      List<Caller> callers = new ArrayList<>();
      for (int i = 0; i < blocks.size(); i++) {
        IntMemory block = blocks.get(i);
        int[] to = arrived.get(i);
        Stream later = i % 2 == 0 ? hold.stream : scope.stream();
        callers.add(Caller.settled(() -> block.on(hold.stream).download(to)));
        callers.add(Caller.settled(() -> block.on(later).fill(2)));
      }
      hold.release();
      callers.forEach(Caller::join);
      arrived.forEach(values -> assertAllAre("the download", values, 1));
      blocks.forEach(block -> assertAllAre("the fill", block.download(), 2));
    }
  }

  @GpuTest
  void anUploadThatWaitsDoesNotOverwriteALaterFill(Gpu gpu) {
    try (Gpu scope = gpu.scope();
        Hold hold = new Hold(scope)) {
      List<IntMemory> blocks = LENGTHS.stream().map(scope::ints).toList();
      List<int[]> values = LENGTHS.stream().map(n -> repeated(3, n)).toList();
      hold.start();
      List<Caller> callers = new ArrayList<>();
      for (int i = 0; i < blocks.size(); i++) {
        IntMemory block = blocks.get(i);
        int[] from = values.get(i);
        callers.add(Caller.settled(() -> block.on(hold.stream).upload(from)));
        callers.add(Caller.settled(() -> block.fill(4)));
      }
      hold.release();
      callers.forEach(Caller::join);
      blocks.forEach(block -> assertAllAre("the fill", block.download(), 4));
    }
  }

  /** New memory whose block comes from the pool, where it held nines. */
  private static IntMemory recycled(Gpu gpu) {
    try (IntMemory old = gpu.upload(repeated(9, LARGE))) {
      old.download();
    }
    return gpu.ints(LARGE);
  }

  /** Interrupts an upload of fives that waits, once {@code later} has been called. */
  private static void interruptAnUploadBefore(Runnable later, IntMemory memory, Hold hold) {
    int[] fives = repeated(5, LARGE);
    hold.start();
    Caller upload =
        Caller.settled(
            () -> {
              try {
                memory.on(hold.stream).upload(fives);
              } catch (GpuInterruptedException e) {
                assertTrue(Thread.interrupted(), "the interrupt was swallowed");
              }
            });
    Caller other = Caller.settled(later);
    upload.interrupt();
    upload.join();
    hold.release();
    other.join();
  }

  @GpuTest
  void anInterruptedUploadDoesNotEraseALaterFill(Gpu gpu) {
    try (Gpu scope = gpu.scope();
        Hold hold = new Hold(scope)) {
      IntMemory memory = recycled(scope);
      interruptAnUploadBefore(() -> memory.fill(7), memory, hold);
      assertAllAre("the fill", memory.download(), 7);
    }
  }

  @GpuTest
  void aReaderBehindAnInterruptedUploadSeesNoOldBytesOfThePool(Gpu gpu) {
    try (Gpu scope = gpu.scope();
        Hold hold = new Hold(scope)) {
      IntMemory copy = scope.upload(new int[LARGE]);
      IntMemory memory = recycled(scope);
      interruptAnUploadBefore(() -> copy.copyFrom(memory), memory, hold);
      int[] seen = copy.download();
      assertAllAre("the reader", seen, 0, 5);
      assertArrayEquals(seen, memory.download(), "the upload went on after the reader");
    }
  }

  @GpuTest
  void threadsThatFirstUseNewMemoryAtOnceSeeZerosAndKeepTheirWrites(Gpu gpu) {
    int threads = 4;
    int part = 1001;
    try (Gpu scope = gpu.scope()) {
      List<Stream> streams = List.of(scope.stream(), scope.newStream(), scope.newStream());
      for (int round = 0; round < 100; round++) {
        try (IntMemory memory = scope.ints(threads * part)) {
          Checks.inParallel(
              threads,
              thread -> {
                IntMemory own = memory.slice(thread * part, part).on(streams.get(thread % 3));
                if (thread % 2 == 0) {
                  assertAllAre("new memory", own.download(), 0);
                }
                own.fill(6);
              });
          assertAllAre("the fills", memory.download(), 6);
        }
      }
    }
  }

  /** On a CPU each of them maps the buffer, and PoCL can't tell two mappings of one range apart. */
  @GpuTest
  void threadsDownloadTheSameMemoryOnTheirOwnStreamsAtOnce(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      IntMemory memory = scope.upload(repeated(4, 1 << 16));
      Checks.inParallel(
          8,
          thread -> {
            IntMemory own = memory.on(thread % 2 == 0 ? scope.stream() : scope.newStream());
            for (int i = 0; i < 100; i++) {
              assertAllAre("the download", own.download(), 4);
            }
          });
    }
  }

  @GpuTest
  void noLaunchOnAnUnalignedSliceIsLost(Gpu gpu) {
    int launches = 1000;
    try (Gpu scope = gpu.scope()) {
      Kernels kernels = new Kernels(scope);
      IntMemory zero = scope.ints(1);
      for (Stream second : List.of(scope.stream(), scope.newStream())) {
        IntMemory whole = scope.ints(4);
        Checks.inParallel(
            2,
            thread -> {
              for (int i = 0; i < launches; i++) {
                kernels.mix(thread == 0 ? scope.stream() : second, whole.slice(1, 1), zero, 1);
              }
            });
        int[] expected = new int[4];
        for (int i = 0; i < 2 * launches; i++) {
          Kernels.mix(expected, 1, new int[1], 0, 1, 1);
        }
        assertArrayEquals(expected, whole.download());
      }
    }
  }

  /** OpenCL leaves it undefined to write a buffer and a sub-buffer of it at the same time. */
  @GpuTest
  void aKernelOnASliceAndFillsBesideItAllArrive(Gpu gpu) {
    int calls = 300;
    int length = 1024;
    try (Gpu scope = gpu.scope()) {
      Kernels kernels = new Kernels(scope);
      IntMemory zeros = scope.ints(length);
      IntMemory whole = scope.ints(2 * length + calls);
      Stream other = scope.newStream();
      Checks.inParallel(
          2,
          thread -> {
            for (int i = 0; i < calls; i++) {
              if (thread == 0) {
                kernels.mix(scope.stream(), whole.slice(length, length), zeros, 1);
              } else {
                whole.slice(2 * length + i, 1).on(other).fill(8);
              }
            }
          });
      int[] expected = new int[2 * length + calls];
      for (int i = 0; i < calls; i++) {
        Kernels.mix(expected, length, new int[length], 0, length, 1);
      }
      Arrays.fill(expected, 2 * length, expected.length, 8);
      assertArrayEquals(expected, whole.download());
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void aModulesGlobalIsReadAfterTheKernelsQueuedBeforeItWasLookedUp(Gpu gpu) {
    Source source = Source.cuda("__device__ int v; __global__ void set(int to) { v = to; }");
    try (Gpu scope = gpu.scope();
        Hold hold = new Hold(scope)) {
      CudaModule module = Cuda.of(scope).compile(source);
      Kernel set = module.kernel("set");
      set.launch(Grid.of(1), 1);
      scope.synchronize();
      int[] seen = new int[1];
      hold.start();
      set.launch(hold.stream, Grid.of(1), 2);
      Caller reader = Caller.settled(() -> module.global("v").asInts().download(seen));
      assertFalse(reader.isDone() && !hold.hasEnded(), "the read overtook the kernel");
      hold.release();
      reader.join();
      if (!CudaDouble.isInstalled()) {
        assertArrayEquals(new int[] {2}, seen);
      }
    }
  }

  @GpuTest
  void aWriteThroughAConstPointerKeepsItsOrder(Gpu gpu) {
    try (Gpu scope = gpu.scope();
        Hold hold = new Hold(scope)) {
      Kernel mix = Kernels.compile(scope, CASTS_CONST_AWAY).kernel("mix_const");
      IntMemory to = scope.upload(new int[] {0});
      IntMemory from = scope.upload(new int[] {1});
      mix.launch(Grid.of(1), to, from, 1, 0);
      scope.synchronize();
      int[] seen = new int[1];
      hold.start();
      mix.launch(hold.stream, Grid.of(1), to, from, 1, 0);
      Caller reader = Caller.settled(() -> to.download(seen));
      hold.release();
      reader.join();
      assertArrayEquals(new int[] {4}, seen);
    }
  }

  @GpuTest
  void aWriteThroughAConstPointerReachesAnUnalignedSlice(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      Kernel mix = Kernels.compile(scope, CASTS_CONST_AWAY).kernel("mix_const");
      IntMemory whole = scope.upload(new int[] {1, 1, 1});
      mix.launch(Grid.of(1), whole.slice(1, 1), scope.ints(1), 1, 2);
      assertArrayEquals(new int[] {1, 5, 1}, whole.download());
    }
  }
}
