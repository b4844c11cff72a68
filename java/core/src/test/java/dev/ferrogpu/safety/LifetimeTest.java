package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static dev.ferrogpu.safety.Checks.await;
import static dev.ferrogpu.safety.Checks.eventually;
import static dev.ferrogpu.safety.Checks.inParallel;
import static dev.ferrogpu.safety.Checks.randomInts;
import static dev.ferrogpu.safety.Everything.COUNT;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Launch;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.Resource;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Stream;
import dev.ferrogpu.junit.GpuTest;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.function.Executable;

class LifetimeTest {
  private static final Grid GRID = Grid.of(COUNT);

  /** The calls on each object of {@code all}. */
  private static List<Executable> usesOf(Everything all) {
    return List.of(
        () -> all.to.fill(1),
        () -> all.to.upload(new int[COUNT]),
        () -> all.to.download(),
        () -> all.to.slice(1, 2).download(),
        () -> await(all.to.uploadAsync(new int[COUNT])),
        () -> await(all.to.downloadAsync()),
        () -> all.to.nativeHandle(),
        () -> all.pinned.buffer(),
        () -> all.image.download(new float[COUNT]),
        () -> all.image.texture(Sampler.NEAREST),
        () -> all.image.nativeHandle(),
        () -> all.texture.nativeHandle(),
        () -> all.stream.synchronize(),
        () -> all.stream.isIdle(),
        () -> all.stream.record(),
        () -> await(all.stream.whenDone()),
        () -> all.event.synchronize(),
        () -> all.event.isDone(),
        () -> all.kernels.program.kernel("spin"),
        () -> all.kernels.mix.maxGroupSize(),
        () -> all.launch.run(),
        () -> all.launch.set(3, 2),
        () -> all.launch.grid(GRID),
        () -> all.recording.replay());
  }

  /** Every call that takes an object of {@code other} along with those of {@code own}. */
  private static List<Executable> mixed(Everything other, Everything own) {
    return List.of(
        () -> own.to.copyFrom(other.from),
        () -> other.to.copyFrom(own.from),
        () -> own.to.copyFrom(other.image),
        () -> own.image.copyFrom(other.image),
        () -> own.to.upload(other.pinned),
        () -> await(own.to.downloadAsync(other.pinned)),
        () -> own.to.on(other.stream).fill(1),
        () -> own.to.on(other.stream).download(),
        () -> own.image.on(other.stream).upload(new float[COUNT]),
        () -> own.stream.waitFor(other.event),
        () -> own.event.elapsedSince(other.event),
        () -> own.kernels.mix(own.stream, own.to, other.from, 1),
        () -> own.kernels.mix(other.stream, own.to, own.from, 1),
        () -> other.kernels.mix(own.stream, own.to, own.from, 1),
        () -> own.kernels.mix.prepare(GRID, own.to, other.from, COUNT, 1),
        () -> own.launch.set(1, other.from),
        () -> own.launch.run(other.stream),
        () -> own.recording.replay(other.stream),
        () -> own.to.gpu().record(recorder -> recorder.add(other.launch)));
  }

  private static void assertAllRefused(
      Class<? extends Throwable> type, String words, List<Executable> calls) {
    assertAll(calls.stream().<Executable>map(call -> () -> assertRefused(type, words, call)));
  }

  private static void assertClosed(Everything closed, Everything open) {
    assertAllRefused(IllegalStateException.class, "closed", usesOf(closed));
    assertAllRefused(IllegalStateException.class, "closed", mixed(closed, open));
    assertFalse(closed.resources().stream().anyMatch(Resource::isOpen));
    open.runJob();
  }

  @GpuTest(images = true)
  void everyUseAfterCloseThrows(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      Everything closed = new Everything(scope);
      closed.resources().forEach(Resource::close);
      // The new objects take over the slots and blocks, which a second close must leave alone.
      Everything open = new Everything(scope);
      closed.resources().forEach(Resource::close);
      assertClosed(closed, open);
    }
  }

  @GpuTest(images = true)
  void closingAGpuOrScopeClosesAllThatItMade(Gpu gpu) {
    for (Gpu owner : List.of(Gpu.open(gpu.device()), gpu.scope())) {
      Gpu inner = owner.scope();
      Everything closed = new Everything(inner);
      owner.close();
      owner.close();
      assertAllRefused(
          IllegalStateException.class,
          "closed",
          List.of(
              () -> owner.ints(1),
              () -> inner.pinned(1),
              () -> inner.newStream(),
              () -> owner.scope(),
              () -> owner.synchronize(),
              () -> owner.compile(Kernels.SOURCE)));
      assertAllRefused(IllegalStateException.class, "closed", usesOf(closed));
      inner.close();
    }
    assertArrayEquals(new int[] {7}, roundTrip(gpu, 7));
  }

  private static int[] roundTrip(Gpu gpu, int... values) {
    try (IntMemory memory = gpu.upload(values)) {
      return memory.download();
    }
  }

  @GpuTest(images = true)
  void objectsOfAnotherGpuAreRefused(Gpu gpu) {
    for (var device : Gpu.devices()) {
      if (device.backend() == gpu.device().backend() && device.supportsImages()) {
        try (Gpu scope = gpu.scope();
            Gpu another = Gpu.open(device)) {
          Everything own = new Everything(scope);
          Everything other = new Everything(another);
          assertAllRefused(IllegalArgumentException.class, "another Gpu", mixed(other, own));
          own.runJob();
          other.runJob();
        }
      }
    }
  }

  @GpuTest(images = true)
  void anyOrderOfClosingWithWorkQueuedIsSafe(Gpu gpu) {
    for (int seed = 0; seed < 12; seed++) {
      Gpu owner = seed < 3 ? Gpu.open(gpu.device()) : gpu.scope();
      Everything all = new Everything(owner);
      all.kernels.spin(all.stream, 3, all.from);
      all.queueWork();
      List<Runnable> closings = new ArrayList<>(List.of(owner::close));
      all.resources().forEach(resource -> closings.add(resource::close));
      Collections.shuffle(closings, new Random(seed));
      closings.forEach(Runnable::run);
      assertArrayEquals(randomInts(seed, COUNT), roundTrip(gpu, randomInts(seed, COUNT)));
    }
  }

  @GpuTest
  void queuedWorkOutlivesWhatItUses(Gpu gpu) {
    int[] values = randomInts(1, COUNT);
    try (IntMemory to = gpu.ints(COUNT)) {
      CompletableFuture<int[]> download;
      try (Kernels kernels = new Kernels(gpu);
          Stream stream = gpu.newStream();
          PinnedMemory pinned = gpu.pinned(4L * COUNT);
          IntMemory from = gpu.ints(COUNT)) {
        pinned.buffer().asIntBuffer().put(values);
        kernels.spin(stream, 40, from);
        from.on(stream).uploadAsync(pinned).isDone();
        kernels.mix(stream, to, from, 0);
        download = from.on(stream).downloadAsync();
      }
      try (IntMemory reused = gpu.ints(COUNT)) {
        reused.fill(-1);
        assertArrayEquals(values, to.download());
        assertArrayEquals(values, await(download));
      }
    }
  }

  @GpuTest
  void aPendingFutureCompletesAfterItsGpuIsClosed(Gpu gpu) {
    int[] values = randomInts(2, COUNT);
    CompletableFuture<int[]> download;
    try (Gpu own = Gpu.open(gpu.device())) {
      IntMemory memory = own.upload(values);
      new Kernels(own).spin(own.stream(), 40, memory);
      download = memory.downloadAsync();
    }
    assertArrayEquals(values, await(download));
  }

  @GpuTest
  void aPreparedLaunchRefusesAClosedArgument(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      IntMemory to = scope.ints(COUNT);
      IntMemory from = scope.ints(COUNT);
      Launch launch = new Kernels(scope).mix.prepare(GRID, to, from, COUNT, 0);
      from.close();
      assertRefused(IllegalStateException.class, "closed", launch::run);
      launch.set(1, scope.upload(randomInts(3, COUNT))).run();
      assertArrayEquals(randomInts(3, COUNT), to.download());
    }
  }

  @GpuTest(images = true)
  void closingWhileOtherThreadsWorkGivesTheResultOrThrows(Gpu gpu) {
    int kinds = 10;
    for (int round = 0; round < 2 * kinds + 4; round++) {
      int victim = round;
      try (Gpu owner = round < 2 * kinds + 2 ? gpu.scope() : Gpu.open(gpu.device())) {
        Everything all = new Everything(owner);
        int[] large = randomInts(round, 600_000);
        IntMemory staged = owner.ints(large.length);
        CountDownLatch started = new CountDownLatch(2);
        Runnable closing =
            victim < 2 * kinds ? all.resources().get(victim % kinds)::close : owner::close;
        CountDownLatch closed = new CountDownLatch(2);
        inParallel(
            4,
            thread -> {
              if (thread < 2) {
                eventually(() -> started.getCount() == 0, () -> "the workers never started");
                LockSupport.parkNanos(50_000L * victim);
                closing.run();
                staged.close();
                closed.countDown();
                return;
              }
              started.countDown();
              try {
                while (closed.getCount() > 0) {
                  if (thread == 2) {
                    all.runJob();
                  } else {
                    staged.upload(large);
                    assertArrayEquals(large, staged.download());
                  }
                }
              } catch (IllegalStateException e) {
                assertTrue(String.valueOf(e.getMessage()).contains("closed"), e::toString);
              }
            });
      }
    }
  }

  @GpuTest
  void closingAScopeWhileThreadsAllocateLeavesNothingOpen(Gpu gpu) {
    for (int round = 0; round < 20; round++) {
      Gpu scope = gpu.scope();
      List<Resource> made = Collections.synchronizedList(new ArrayList<>());
      inParallel(
          3,
          thread -> {
            if (thread == 0) {
              eventually(() -> !made.isEmpty(), () -> "nothing was allocated");
              scope.close();
              return;
            }
            try {
              for (int i = 0; i < 200; i++) {
                made.add(scope.scope().ints(1));
              }
            } catch (IllegalStateException e) {
              assertFalse(scope.isOpen(), e::toString);
            }
          });
      assertEquals(0, made.stream().filter(Resource::isOpen).count());
    }
  }

  @GpuTest
  void aViewOfPinnedMemoryOutlivesTheMemoryAndItsGpu(Gpu gpu) {
    int[] values = randomInts(4, 1 << 18);
    IntBuffer view;
    try (Gpu own = Gpu.open(gpu.device())) {
      PinnedMemory pinned = own.pinned(4L * values.length);
      own.upload(values).download(pinned);
      view = pinned.buffer().asIntBuffer().slice().duplicate();
    }
    for (int i = 0; i < 3; i++) {
      System.gc();
      gpu.pinned(4L * values.length).close();
      LockSupport.parkNanos(20_000_000);
    }
    assertEquals(IntBuffer.wrap(values), view);
    try (IntMemory memory = gpu.ints(values.length)) {
      values[0] = 9;
      memory.upload(view.put(0, 9));
      assertArrayEquals(values, memory.download());
    }
  }

  @GpuTest(images = true)
  void forgottenObjectsAreFreed(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      new Everything(scope).runJob();
      eventually(
          () -> {
            System.gc();
            return scope.openResources() == 0;
          },
          () -> scope.openResources() + " resources are still open");
    }
  }
}
