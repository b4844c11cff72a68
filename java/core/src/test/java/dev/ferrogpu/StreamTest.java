package dev.ferrogpu;

import static dev.ferrogpu.Samples.assertRefused;
import static dev.ferrogpu.Samples.kernel;
import static dev.ferrogpu.Samples.ramp;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.junit.GpuTest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

class StreamTest {
  @OnEachDevice
  void workOnTheSameMemoryKeepsItsOrderAcrossStreams(Gpu gpu) {
    Program program = kernel(gpu, "affine").program();
    IntMemory x = gpu.ints(2);
    IntMemory copy = gpu.ints(2);
    program.kernel("slow_set").launch(gpu.newStream(), Grid.of(1), Samples.SLOW, 3, x);
    program.kernel("affine").launch(gpu.newStream(), Grid.of(1), 1, 2, 1, x);
    copy.on(gpu.newStream()).copyFrom(x);
    x.on(gpu.newStream()).fill(-1);
    assertEquals(7, copy.download()[0]);
    assertEquals(-1, x.download()[0]);
  }

  @OnEachDevice
  void memoryThatIsClosedWithWorkQueuedIsNotHandedOnTooEarly(Gpu gpu) {
    IntMemory old = gpu.ints(2);
    kernel(gpu, "slow_set").launch(gpu.newStream(), Grid.of(1), Samples.SLOW, 3, old);
    old.close();
    IntMemory fresh = gpu.upload(new int[] {8, 9});
    gpu.synchronize();
    assertArrayEquals(new int[] {8, 9}, fresh.download());
  }

  @OnEachDevice
  void eventsTimeWorkAndOrderOtherStreams(Gpu gpu) {
    Kernel slow = kernel(gpu, "slow_set");
    Stream stream = gpu.newStream();
    long before = System.nanoTime();
    Event start = stream.record();
    slow.launch(stream, Grid.of(1), Samples.SLOW, 1, gpu.ints(2));
    Event end = stream.record();
    gpu.stream().waitFor(end);
    gpu.stream().synchronize();
    assertTrue(end.isDone());
    stream.synchronize();
    assertTrue(stream.isIdle());
    long elapsed = end.elapsedSince(start).toNanos();
    assertTrue(elapsed > 1_000_000 && elapsed < 2 * (System.nanoTime() - before), elapsed + " ns");
  }

  @OnEachDevice
  void aStreamKeepsItsOrderAcrossItsFirstEvent(Gpu gpu) {
    Stream stream = gpu.newStream();
    IntMemory x = gpu.ints(2);
    Kernel affine = kernel(gpu, "affine");
    kernel(gpu, "slow_set").launch(stream, Grid.groups(1, 1), Samples.SLOW, 5, x);
    Event event = stream.record();
    affine.launch(stream, Grid.of(1), 1, 3, 1, x);
    event.synchronize();
    assertEquals(16, x.on(stream).download()[0]);
  }

  @OnEachDevice
  void thousandsOfQueuedLaunchesAllRun(Gpu gpu) {
    Kernel affine = kernel(gpu, "affine");
    Stream[] streams = {gpu.stream(), gpu.newStream()};
    IntMemory x = gpu.ints(1);
    int expected = 0;
    for (int i = 0; i < 3000; i++) {
      affine.launch(streams[i / 1000 % 2], Grid.of(1), 1, 3, i, x);
      expected = 3 * expected + i;
    }
    assertArrayEquals(new int[] {expected}, x.download());
  }

  @OnEachDevice
  void asynchronousCopiesKeepTheirPlaceAmongKernels(Gpu gpu) throws Exception {
    Program program = kernel(gpu, "affine").program();
    IntMemory x = gpu.ints(50_000).on(gpu.newStream());
    int[] values = new int[50_000];
    List<CompletableFuture<int[]>> results = new ArrayList<>();
    program.kernel("slow_set").launch(Grid.of(1), Samples.SLOW, 3, x);
    for (int round = 0; round < 5; round++) {
      Arrays.fill(values, round);
      CompletableFuture<Void> uploaded = x.uploadAsync(values);
      program.kernel("affine").launch(Grid.of(50_000), 50_000, 10, 1, x);
      results.add(x.downloadAsync().thenCombine(uploaded, (result, done) -> result));
    }
    x.close();
    for (int round = 0; round < 5; round++) {
      Arrays.fill(values, 10 * round + 1);
      assertArrayEquals(values, results.get(round).get(60, TimeUnit.SECONDS));
    }
  }

  @OnEachDevice
  void aFuturesStageMayWaitForALaterFuture(Gpu gpu) throws Exception {
    PinnedMemory pinned = gpu.pinned(16);
    pinned.buffer().asFloatBuffer().put(ramp(4));
    FloatMemory x = gpu.floats(4);
    CompletableFuture<float[]> result =
        x.uploadAsync(pinned.slice(0, 16)).thenApply(done -> x.downloadAsync().join());
    assertArrayEquals(ramp(4), result.get(60, TimeUnit.SECONDS));
    x.fill(2);
    assertEquals(2f, x.downloadAsync(pinned).join().buffer().getFloat(12));
    assertEquals(2f, x.downloadAsync(ByteBuffer.allocate(16).asFloatBuffer()).join().get(3));
  }

  @OnEachDevice
  void aRecordingReplaysItsArgumentsOnTodaysContents(Gpu gpu) {
    Kernel affine = kernel(gpu, "affine");
    IntMemory x = gpu.ints(1);
    Launch launch = affine.prepare(Grid.of(1), 1, 2, 0, x);
    Recording recording =
        gpu.record(
            recorder -> {
              recorder.launch(affine, Grid.of(1), 1, 1, 5, x);
              recorder.add(launch);
              recorder.add(launch.set(1, 10));
            });
    assertArrayEquals(new int[] {0}, x.download());
    launch.set(1, 0).close();
    affine.program().close();
    recording.replay();
    assertArrayEquals(new int[] {100}, x.download());
    x.fill(1);
    recording.replay(gpu.newStream());
    recording.replay();
    recording.close();
    assertArrayEquals(new int[] {2500}, x.download());
  }

  @GpuTest
  void aRecordingThatFailsLeavesNothingOpen(Gpu gpu) {
    try (Program program = kernel(gpu, "affine").program()) {
      Kernel affine = program.kernel("affine");
      assertRefused(() -> gpu.record(recorder -> recorder.launch(affine, Grid.of(1))), "takes 4");
      assertEquals(1, gpu.openResources());
    }
  }
}
