import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/** A program for Java 22 or later, which SegmentTest runs with a device and a file to map. */
class SegmentUser {
  public static void main(String[] args) throws Exception {
    try (Gpu gpu = Gpu.open(args[0])) {
      theExample(gpu);
      eachKindGoesInAndOut(gpu, Path.of(args[1]));
      misuseThrows(gpu);
      anArenaStaysOpenDuringACopy(gpu);
      if (gpu.device().maxAllocation() > 3L << 30) {
        moreThanABufferHolds(gpu);
      }
    }
  }

  static void theExample(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment segment = arena.allocateFrom(JAVA_FLOAT, 1, 2, 3, 4);
      arrays.array(segment, DType.FLOAT32, -1, 2).times(2).copyTo(segment);
      FloatMemory memory = gpu.floats(4);
      memory.uploadSegment(segment);
      assertArrayEquals(new float[] {2, 4, 6, 8}, memory.download());
    }
  }

  static void eachKindGoesInAndOut(Gpu gpu, Path file) throws IOException {
    byte[] bytes = new byte[1 << 20];
    new SplittableRandom(1).nextBytes(bytes);
    int room = bytes.length + 8;
    try (Arena arena = Arena.ofConfined();
        FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE);
        ByteMemory memory = gpu.bytes(bytes.length)) {
      for (MemorySegment whole :
          List.of(
              arena.allocate(room),
              Arena.ofAuto().allocate(room),
              MemorySegment.ofArray(new long[room / 8]),
              channel.map(FileChannel.MapMode.READ_WRITE, 0, room, arena))) {
        MemorySegment part = whole.asSlice(3, bytes.length);
        memory.upload(bytes);
        memory.downloadSegment(part);
        assertArrayEquals(bytes, part.toArray(JAVA_BYTE));
        for (MemorySegment source : List.of(part, part.asReadOnly())) {
          GpuArray array = GpuArrays.of(gpu).array(source, DType.INT32, 4, -1);
          assertArrayEquals(bytes, array.copyTo(part.fill((byte) 0)).toArray(JAVA_BYTE));
        }
        assertEquals(0, whole.get(JAVA_BYTE, 2) | whole.get(JAVA_BYTE, 3 + bytes.length));
        assertEquals(0, GpuArrays.of(gpu).array(whole.asSlice(room), DType.INT8, -1).size());
      }
    }
  }

  static void misuseThrows(Gpu gpu) {
    FloatMemory memory = gpu.floats(2);
    GpuArray array = GpuArrays.of(gpu).wrap(memory);
    MemorySegment segment;
    try (Arena arena = Arena.ofConfined()) {
      segment = arena.allocate(8);
      assertThrows(IllegalArgumentException.class, () -> array.copyTo(segment.asReadOnly()));
      assertThrows(IllegalArgumentException.class, () -> memory.uploadSegment(segment.asSlice(1)));
      assertThrows(IllegalArgumentException.class, () -> memory.uploadSegment(MemorySegment.NULL));
      assertThrows(IllegalArgumentException.class, () -> memory.uploadSegment(new float[2]));
      CompletableFuture.runAsync(
              () -> assertThrows(WrongThreadException.class, () -> array.copyTo(segment)),
              task -> new Thread(task).start())
          .join();
    }
    assertThrows(IllegalStateException.class, () -> memory.uploadSegment(segment));
    assertThrows(IllegalStateException.class, () -> array.copyTo(segment));
  }

  /** The segment is large enough that closing its arena unmaps it. */
  static void anArenaStaysOpenDuringACopy(Gpu gpu) throws InterruptedException {
    ByteMemory memory = gpu.bytes(48 << 20);
    int refusals = 0;
    for (int round = 0; round < 100 && refusals == 0; round++) {
      Arena arena = Arena.ofShared();
      MemorySegment segment = arena.allocate(memory.byteSize());
      CompletableFuture<Void> copies =
          CompletableFuture.runAsync(
              () -> {
                for (int copy = 0; copy < 3; copy++) {
                  memory.downloadSegment(segment);
                }
              },
              Thread::startVirtualThread);
      Thread.sleep(1 + round % 10);
      while (arena.scope().isAlive()) {
        try {
          arena.close();
        } catch (IllegalStateException inUse) {
          refusals++;
        }
      }
      Throwable end = copies.handle((done, failure) -> failure).join();
      assertTrue(end == null || end.getCause() instanceof IllegalStateException, "" + end);
    }
    assertTrue(refusals > 0);
  }

  static void moreThanABufferHolds(Gpu gpu) {
    long last = (1L << 31) + 8;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment segment = arena.allocate(last + 1);
      segment.set(JAVA_BYTE, last, (byte) 7);
      GpuArray array = GpuArrays.of(gpu).array(segment, DType.INT8, -1);
      assertEquals(7, array.get(last).toLong());
      segment.set(JAVA_BYTE, last, (byte) 0);
      assertEquals(7, array.copyTo(segment).get(JAVA_BYTE, last));
    }
  }
}
