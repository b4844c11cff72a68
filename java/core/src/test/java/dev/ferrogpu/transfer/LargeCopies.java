package dev.ferrogpu.transfer;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Raster;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.junit.GpuTest;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Copies that take several chunks and threads. */
abstract class LargeCopies {
  private static final int KIB = 1 << 10;
  private static final int MIB = 1 << 20;
  private static final TexelFormat INT = new TexelFormat(ChannelType.INT32, 1);

  private final SplittableRandom random = new SplittableRandom(5);

  @GpuTest
  void oddSizesAndOffsetsLeaveTheirNeighboursAlone(Gpu gpu) {
    for (int bytes : new int[] {128 * KIB, 128 * KIB + 1, 2 * MIB - 1, 4 * MIB + 1, 37 * MIB + 3}) {
      byte[] sent = new byte[bytes + 9];
      random.nextBytes(sent);
      try (ByteMemory memory = gpu.bytes(bytes + 9L)) {
        memory.slice(3, bytes).upload(sent, 7);
        byte[] expected = new byte[bytes + 9];
        System.arraycopy(sent, 7, expected, 3, bytes);
        assertArrayEquals(expected, memory.download());

        ByteBuffer direct = ByteBuffer.allocateDirect(bytes + 9);
        memory.slice(3, bytes).download(direct.slice(3, bytes));
        assertEquals(-1, direct.mismatch(ByteBuffer.wrap(expected)));

        byte[] back = new byte[bytes + 9];
        memory.slice(0, bytes).upload(direct.slice(3, bytes));
        memory.slice(0, bytes).download(back, 3);
        assertArrayEquals(expected, back);
      }
    }
  }

  @GpuTest
  void threadsFillPartsOfOneArrayAtOnce(Gpu gpu) {
    int part = 3 * MIB / Integer.BYTES + 1;
    int[] sent = random.ints(6L * part).toArray();
    int[] back = new int[sent.length];
    try (Gpu scope = gpu.scope()) {
      IntStream.range(0, 6)
          .mapToObj(
              i -> {
                IntMemory memory = scope.ints(part).on(scope.newStream());
                Runnable roundTrip =
                    () -> {
                      memory.upload(sent, i * part);
                      memory.download(back, i * part);
                    };
                return CompletableFuture.runAsync(roundTrip, task -> new Thread(task).start());
              })
          .toList()
          .forEach(CompletableFuture::join);
    }
    assertArrayEquals(sent, back);
  }

  @GpuTest(images = true)
  void imagesAreCutBetweenRowsAndSlices(Gpu gpu) {
    for (int[] size :
        List.of(new int[] {1001, 1500}, new int[] {201, 97, 70}, new int[] {9, 11, 900})) {
      try (Gpu scope = gpu.scope()) {
        int width = size[0];
        int height = size[1];
        int depth = size.length == 3 ? size[2] : 1;
        var image =
            scope.image(
                depth == 1
                    ? ImageShape.of(INT, width, height)
                    : ImageShape.of(INT, width, height, depth));
        int[] expected = assertRoundTrip(image);

        // A region leaves a border, so its rows don't follow each other on the device.
        int[] inner = assertRoundTrip(image.region(2, 1, 0, width - 3, height - 2, depth));
        for (int row = 0; row < (height - 2) * depth; row++) {
          int at = (row / (height - 2) * height + row % (height - 2) + 1) * width + 2;
          System.arraycopy(inner, row * (width - 3), expected, at, width - 3);
        }
        int[] whole = new int[expected.length];
        image.download(whole);
        assertArrayEquals(expected, whole, Arrays.toString(size));
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void rowsWiderThanAChunkAreCutToo(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      assertRoundTrip(Cuda.of(scope).pitched(INT, 600_001, 3));
      assertRoundTrip(Cuda.of(scope).pitched(INT, 20_001, 90));
    }
  }

  private int[] assertRoundTrip(Raster raster) {
    int[] sent = random.ints(raster.byteSize() / Integer.BYTES).toArray();
    int[] back = new int[sent.length];
    raster.upload(sent);
    raster.download(back);
    assertArrayEquals(sent, back);
    return sent;
  }

  @GpuTest(leakCheck = false)
  void rowsArriveWhole(Gpu gpu) {
    long[][] rows = new long[301][];
    Arrays.setAll(rows, row -> new SplittableRandom(row).longs(517).toArray());
    long[][] back = new long[517][301];
    gpu.upload(rows).download(back);
    assertArrayEquals(
        Arrays.stream(rows).flatMapToLong(Arrays::stream).toArray(),
        Arrays.stream(back).flatMapToLong(Arrays::stream).toArray());
  }

  @GpuTest(leakCheck = false)
  void buffersThatHideTheirArraysArriveWholeFromSeveralThreads(Gpu gpu) {
    IntStream.of(700_001, 3, 300_000, 700_000)
        .parallel()
        .forEach(
            count -> {
              int[] values = new SplittableRandom(count).ints(count).toArray();
              IntMemory memory = gpu.ints(count);
              var unused = memory.uploadAsync(IntBuffer.wrap(values).asReadOnlyBuffer());
              IntBuffer swapped = ByteBuffer.allocate(4 * count).asIntBuffer();
              assertEquals(IntBuffer.wrap(values), memory.downloadAsync(swapped).join());
            });
  }

  @GpuTest(leakCheck = false)
  void oneOddByteAmongManyBooleansBecomesTrueAndStaysOnTheDevice(Gpu gpu) {
    byte[] bytes = new byte[1_000_003];
    boolean[] expected = new boolean[bytes.length];
    bytes[777_777] = 6;
    expected[777_777] = true;
    ByteMemory memory = gpu.upload(bytes);
    assertTrue(Arrays.equals(expected, memory.asBooleans().download()));
    assertTrue(Arrays.equals(expected, memory.asBooleans().downloadAsync().join()));
    assertArrayEquals(bytes, memory.download());
  }
}
