package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.Event;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.LongMemory;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.Recording;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.junit.GpuTest;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/** What a thread queues while it records is part of the recording, or is refused. */
class RecordedCopyTest {
  @GpuTest
  void fillsAndCopiesRunAtEachReplayInTheirPlace(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      Kernels kernels = new Kernels(scope);
      IntMemory sum = scope.upload(new int[] {9, 9, 9});
      IntMemory input = scope.upload(new int[] {1, 2});
      IntMemory result = scope.ints(2);
      Recording recording =
          scope.record(
              steps -> {
                sum.slice(1, 2).fill(10);
                steps.launch(kernels.mix, Grid.of(2), sum.slice(1, 2), input, 2, 0);
                result.copyFrom(sum.slice(1, 2));
              });
      assertArrayEquals(new int[] {9, 9, 9}, sum.download());
      assertArrayEquals(new int[] {0, 0}, result.download());
      recording.replay();
      assertArrayEquals(new int[] {31, 32}, result.download());
      input.upload(new int[] {3, 4});
      recording.replay(scope.newStream());
      assertArrayEquals(new int[] {33, 34}, result.download());
      assertArrayEquals(new int[] {9, 33, 34}, sum.download());
    }
  }

  @GpuTest(images = true)
  void wideFillsOverlappingCopiesAndImagesAreRecordedToo(Gpu gpu) {
    long wide = 0x1_0000_0002L;
    try (Gpu scope = gpu.scope()) {
      LongMemory longs = scope.longs(3);
      IntMemory shifted = scope.upload(new int[] {1, 2, 3, 4});
      IntMemory texels = scope.ints(4);
      Image image = scope.image(ImageShape.of(TexelFormat.RGBA8, 2, 2));
      Recording recording =
          scope.record(
              steps -> {
                longs.slice(1, 2).fill(wide);
                shifted.slice(1, 3).copyFrom(shifted.slice(0, 3));
                image.copyFrom(shifted);
                texels.copyFrom(image);
              });
      image.close();
      recording.replay();
      recording.replay();
      assertArrayEquals(new long[] {0, wide, wide}, longs.download());
      assertArrayEquals(new int[] {1, 1, 1, 2}, texels.download());
    }
  }

  @GpuTest
  void uploadsDownloadsAndWaitsAreRefused(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      IntMemory memory = scope.upload(new int[] {1});
      PinnedMemory pinned = scope.pinned(4);
      Event event = scope.stream().record();
      Map<String, Executable> refused =
          Map.of(
              "upload", () -> memory.upload(new int[] {2}),
              "upload from pinned memory", () -> memory.upload(pinned),
              "uploadAsync", () -> memory.uploadAsync(new int[] {3}).isDone(),
              "download", memory::download,
              "download to pinned memory", () -> memory.download(pinned),
              "downloadAsync", () -> memory.downloadAsync().isDone(),
              "the Gpu's wait", scope::synchronize,
              "a stream's wait", scope.stream()::synchronize,
              "an event's wait", event::synchronize);
      scope
          .record(
              steps ->
                  refused.forEach(
                      (name, call) -> {
                        assertThrows(IllegalStateException.class, call, name);
                        assertRefused(IllegalStateException.class, "record", call);
                      }))
          .replay();
      assertArrayEquals(new int[] {1}, memory.download());
    }
  }

  @GpuTest
  void otherThreadsWorkOnAsUsual(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      IntMemory memory = scope.ints(1);
      Recording empty =
          scope.record(
              steps ->
                  Checks.inParallel(
                      1,
                      thread -> {
                        memory.fill(4);
                        assertArrayEquals(new int[] {4}, memory.download());
                      }));
      memory.fill(5);
      empty.replay();
      assertArrayEquals(new int[] {5}, memory.download());
    }
  }

  @GpuTest
  void aRecordingThatFailsRunsNothingAndEnds(Gpu gpu) {
    try (IntMemory memory = gpu.upload(new int[] {1})) {
      assertThrows(
          ArithmeticException.class,
          () ->
              gpu.record(
                  steps -> {
                    memory.fill(2);
                    throw new ArithmeticException();
                  }));
      assertArrayEquals(new int[] {1}, memory.download());
      memory.fill(3);
      assertArrayEquals(new int[] {3}, memory.download());
    }
  }
}
