package dev.ferrogpu;

import static dev.ferrogpu.Samples.assertRefused;
import static dev.ferrogpu.Samples.ramp;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.junit.GpuTest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

class MemoryTest {
  @OnEachDevice
  void everyPrimitiveTypeComesBackUnchanged(Gpu gpu) {
    assertArrayEquals(
        new boolean[] {true, false}, gpu.upload(new boolean[] {true, false}).download());
    assertArrayEquals(new byte[] {-128, 3, 127}, gpu.upload(new byte[] {-128, 3, 127}).download());
    assertArrayEquals(new short[] {-300, 9}, gpu.upload(new short[] {-300, 9}).download());
    assertArrayEquals(new char[] {'é', 'x'}, gpu.upload(new char[] {'é', 'x'}).download());
    assertArrayEquals(new int[] {-1, 1 << 30}, gpu.upload(new int[] {-1, 1 << 30}).download());
    assertArrayEquals(new long[] {-1, 1L << 60}, gpu.upload(new long[] {-1, 1L << 60}).download());
    assertArrayEquals(new float[] {-0f, 1e30f}, gpu.upload(new float[] {-0f, 1e30f}).download());
    assertArrayEquals(new double[] {Math.PI}, gpu.upload(new double[] {Math.PI}).download());
    assertArrayEquals(new float[0], gpu.upload(new float[0]).download());
  }

  @OnEachDevice
  void anyNonZeroByteIsTheOneTrue(Gpu gpu) {
    boolean[] flags = gpu.upload(new byte[] {2, 0, -1}).asBooleans().download();
    assertTrue(Arrays.equals(new boolean[] {true, false, true}, flags));
  }

  @OnEachDevice
  void newMemoryIsZeroAlsoWhenItComesFromThePool(Gpu gpu) {
    gpu.upload(ramp(1000)).close();
    assertTrue(gpu.pooledBytes() >= 4000);
    FloatMemory reused = gpu.floats(1000);
    assertEquals(0, gpu.pooledBytes());
    reused.slice(1, 1).upload(new float[] {7});
    float[] expected = new float[1000];
    expected[1] = 7;
    assertArrayEquals(expected, reused.download());
  }

  @OnEachDevice
  void smallMemoryThatComesAndGoesIsAlwaysZeroAndApart(Gpu gpu) {
    List<FloatMemory> kept = new ArrayList<>();
    for (int round = 0; round < 600; round++) {
      int length = 1 + round * 37 % 5000;
      FloatMemory memory = gpu.floats(length);
      if (round % 2 == 0) {
        assertArrayEquals(new float[length], memory.download());
      }
      memory.fill(round);
      if (round % 25 == 0) {
        kept.add(memory);
      } else {
        memory.close();
      }
    }
    for (int i = 0; i < kept.size(); i++) {
      float[] found = kept.get(i).download();
      float[] expected = new float[found.length];
      Arrays.fill(expected, 25 * i);
      assertArrayEquals(expected, found);
      kept.get(i).close();
    }
    gpu.trim();
    assertEquals(0, gpu.pooledBytes());
  }

  @OnEachDevice
  void thePoolGivesMemoryBackOnRequestAndByItself(Gpu gpu) throws InterruptedException {
    gpu.bytes(1 << 20).close();
    gpu.trim();
    assertEquals(0, gpu.pooledBytes());
    gpu.bytes(1 << 20).close();
    assertEquals(1 << 20, gpu.pooledBytes());
    while (gpu.pooledBytes() > 0) {
      Thread.sleep(50);
    }
  }

  @OnEachDevice
  void aFillChangesItsSliceAlone(Gpu gpu) {
    ByteMemory bytes = gpu.bytes(5);
    bytes.slice(1, 3).fill((byte) -2);
    assertArrayEquals(new byte[] {0, -2, -2, -2, 0}, bytes.download());
    ShortMemory shorts = gpu.shorts(4);
    shorts.slice(1, 2).fill((short) 0x1234);
    assertArrayEquals(new short[] {0, 0x1234, 0x1234, 0}, shorts.download());
    FloatMemory floats = gpu.floats(4);
    floats.slice(1, 3).fill(1.5f);
    assertArrayEquals(new float[] {0, 1.5f, 1.5f, 1.5f}, floats.download());
    DoubleMemory doubles = gpu.doubles(100_003);
    doubles.slice(1, 100_001).fill(Math.E);
    double[] expected = new double[100_003];
    Arrays.fill(expected, 1, 100_002, Math.E);
    assertArrayEquals(expected, doubles.download());
  }

  @OnEachDevice
  void aLargeFillOfLongsStopsAtBothEndsOfItsSlice(Gpu gpu) {
    int length = 2_200_000;
    for (int start = 1; start <= 2; start++) {
      LongMemory longs = gpu.longs(length);
      longs.slice(start, length - 2 * start).fill(0x0102030405060708L);
      long[] expected = new long[length];
      Arrays.fill(expected, start, length - start, 0x0102030405060708L);
      assertArrayEquals(expected, longs.download());
    }
  }

  @OnEachDevice
  void copiesTakeOffsetsOnBothSides(Gpu gpu) {
    FloatMemory memory = gpu.floats(6);
    memory.slice(1, 4).slice(1, 3).upload(ramp(10), 7);
    float[] back = {-1, -1, -1, -1, -1, -1};
    memory.slice(1, 4).download(back, 1);
    assertArrayEquals(new float[] {-1, 0, 7, 8, 9, -1}, back);
  }

  @OnEachDevice
  void aCopyWithinOneMemoryMayOverlap(Gpu gpu) {
    float[] expected = ramp(100_000);
    FloatMemory memory = gpu.upload(expected);
    memory.slice(3, 99_000).copyFrom(memory.slice(0, 99_000));
    System.arraycopy(expected, 0, expected, 3, 99_000);
    assertArrayEquals(expected, memory.download());
  }

  @OnEachDevice
  void everyKindOfBufferGivesTheSameValues(Gpu gpu) {
    List<FloatBuffer> buffers =
        new ArrayList<>(List.of(FloatBuffer.allocate(9).position(1).slice()));
    for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
      buffers.add(ByteBuffer.allocate(32).order(order).asFloatBuffer());
      buffers.add(ByteBuffer.allocateDirect(33).position(1).slice().order(order).asFloatBuffer());
    }
    buffers.add(gpu.pinned(40).slice(8, 32).buffer().asFloatBuffer());
    for (FloatBuffer buffer : buffers) {
      FloatMemory memory = gpu.floats(5);
      buffer.put(ramp(8)).position(2).limit(7);
      memory.upload(buffer.asReadOnlyBuffer());
      assertArrayEquals(new float[] {2, 3, 4, 5, 6}, memory.download(), buffer.toString());
      memory.download(buffer.position(0).limit(5));
      assertEquals(0, buffer.position());
      assertEquals(FloatBuffer.wrap(new float[] {2, 3, 4, 5, 6, 5, 6, 7}), buffer.clear());
    }
  }

  @OnEachDevice
  void aByteBufferInJavasDefaultOrderIsRefusedWithBothRemedies(Gpu gpu) {
    IntMemory memory = gpu.ints(1);
    ByteBuffer bytes = ByteBuffer.allocateDirect(4).putInt(0, 258);
    for (Executable copy :
        List.<Executable>of(
            () -> memory.upload(bytes),
            () -> memory.download(bytes),
            () -> memory.uploadAsync(bytes).join(),
            () -> memory.downloadAsync(bytes).join())) {
      String message = assertThrows(IllegalArgumentException.class, copy).getMessage();
      assertTrue(message.contains("nativeOrder()") && message.contains("asIntBuffer()"), message);
    }
    memory.upload(bytes.asIntBuffer());
    assertArrayEquals(new int[] {258}, memory.download());
    memory.asBytes().upload(bytes);
    assertArrayEquals(new int[] {Integer.reverseBytes(258)}, memory.download());
    memory.fill(7);
    memory.download(bytes.order(ByteOrder.nativeOrder()));
    assertEquals(7, bytes.getInt(0));
  }

  @OnEachDevice
  void pinnedMemoryCopiesBothWays(Gpu gpu) {
    PinnedMemory pinned = gpu.pinned(64);
    FloatBuffer view = pinned.buffer().asFloatBuffer();
    assertEquals(FloatBuffer.allocate(16), view);
    view.put(0, ramp(4));
    FloatMemory memory = gpu.floats(4);
    memory.upload(pinned);
    memory.download(pinned.slice(32, 16));
    assertEquals(FloatBuffer.wrap(ramp(4)), view.slice(8, 4));
  }

  @OnEachDevice
  void aCopyThatDoesNotFitSaysWhy(Gpu gpu) {
    FloatMemory memory = gpu.upload(ramp(4));
    assertRefused(() -> memory.upload(new float[5]), "4 floats", "5");
    assertRefused(() -> memory.download(FloatBuffer.allocate(3)), "4 floats", "3");
    assertRefused(() -> memory.upload(IntBuffer.allocate(4)), "floats", "IntBuffer");
    assertRefused(() -> memory.download(FloatBuffer.allocate(4).asReadOnlyBuffer()), "read-only");
    assertRefused(() -> memory.upload(gpu.pinned(15)), "16 bytes");
    assertRefused(() -> memory.copyFrom(gpu.floats(5)), "20 bytes");
    assertRefused(() -> memory.slice(1, 2).asDoubles(), "whole doubles");
    assertThrows(IndexOutOfBoundsException.class, () -> memory.slice(3, 2));
    assertThrows(IndexOutOfBoundsException.class, () -> memory.upload(new float[5], 2));
    assertArrayEquals(ramp(4), memory.download());
  }

  @GpuTest
  void aScopeClosesWhatItMadeAndASliceNothing(Gpu gpu) {
    try (FloatMemory kept = gpu.upload(ramp(2))) {
      Gpu scope = gpu.scope();
      FloatMemory inner = scope.scope().floats(2);
      inner.copyFrom(kept);
      kept.slice(0, 1).close();
      assertEquals(2, gpu.openResources());
      scope.close();
      assertFalse(inner.isOpen());
      assertArrayEquals(ramp(2), kept.download());
    }
  }
}
