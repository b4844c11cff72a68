package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static dev.ferrogpu.safety.Checks.await;
import static dev.ferrogpu.safety.Checks.randomInts;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.OutOfDeviceMemoryException;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Tags;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.function.Executable;

@Tag(Tags.UNCHECKED_JNI)
class SizeTest {
  private static final long MAX = Long.MAX_VALUE;
  private static final int INT_MAX = Integer.MAX_VALUE;

  @GpuTest
  void negativeAndOverflowingSizesAreRefused(Gpu gpu) {
    for (long length : new long[] {-1, Long.MIN_VALUE, MAX, 1L << 62}) {
      assertRefused(IllegalArgumentException.class, "" + length, () -> gpu.ints(length));
    }
    assertRefused(IllegalArgumentException.class, "-1", () -> gpu.pinned(-1));
    for (long bytes : new long[] {MAX, MAX - 511, 1L << 50}) {
      assertThrows(OutOfDeviceMemoryException.class, () -> gpu.bytes(bytes));
    }
    assertThrows(OutOfDeviceMemoryException.class, () -> gpu.pinned(MAX));
  }

  @GpuTest
  void rangesOutsideTheMemoryAreRefused(Gpu gpu) {
    try (IntMemory memory = gpu.upload(new int[] {1, 2, 3, 4});
        PinnedMemory pinned = gpu.pinned(15)) {
      for (long[] range :
          new long[][] {{-1, 1}, {0, -1}, {4, 1}, {1, MAX}, {MAX, MAX}, {1L << 62, 0}}) {
        assertThrows(IndexOutOfBoundsException.class, () -> memory.slice(range[0], range[1]));
        assertThrows(
            IndexOutOfBoundsException.class, () -> pinned.slice(range[0], 20 + range[1] / 2));
      }
      for (int offset : new int[] {-1, 1, INT_MAX, Integer.MIN_VALUE}) {
        assertThrows(IndexOutOfBoundsException.class, () -> memory.upload(new int[4], offset));
        assertThrows(IndexOutOfBoundsException.class, () -> memory.download(new int[4], offset));
      }
      assertRefused(IllegalArgumentException.class, "16 bytes", () -> memory.download(pinned));
      assertRefused(IllegalArgumentException.class, "whole", () -> memory.slice(1, 2).asLongs());
      assertArrayEquals(new int[] {1, 2, 3, 4}, memory.download());
    }
  }

  @GpuTest
  void theWrongKindOfBufferWorksOrThrows(Gpu gpu) {
    try (IntMemory memory = gpu.ints(2)) {
      assertRefused(
          IllegalArgumentException.class,
          "FloatBuffer",
          () -> memory.upload(FloatBuffer.allocate(2)));
      assertRefused(
          IllegalArgumentException.class, "7", () -> memory.upload(ByteBuffer.allocateDirect(7)));
      ByteBuffer readOnly = ByteBuffer.allocateDirect(8).asReadOnlyBuffer();
      assertRefused(IllegalArgumentException.class, "read-only", () -> memory.download(readOnly));
      memory.asChars().upload(CharBuffer.wrap("text"));
      assertArrayEquals("text".toCharArray(), memory.asChars().download());
      memory.upload(IntBuffer.wrap(new int[] {1, 2, 3}).position(1).slice().asReadOnlyBuffer());
      assertArrayEquals(new int[] {2, 3}, memory.download());
    }
  }

  @GpuTest
  void nothingIsAValidSize(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      IntMemory empty = scope.upload(new int[0]);
      IntMemory end = scope.ints(128).slice(128, 0);
      for (IntMemory memory : new IntMemory[] {empty, end}) {
        memory.fill(1);
        memory.copyFrom(end);
        memory.upload(ByteBuffer.allocateDirect(0).order(ByteOrder.nativeOrder()));
        memory.download(scope.pinned(0));
        memory.download(scope.pinned(0).buffer());
        new Kernels(scope).mix.launch(Grid.of(1), memory, empty, 0, 0);
        await(memory.uploadAsync(new int[0]));
        assertEquals(0, await(memory.downloadAsync()).length);
      }
      scope.record(recorder -> {}).replay();
      scope.synchronize();
    }
  }

  @GpuTest
  void aGridBeyondTheDeviceIsRefused(Gpu gpu) {
    try (Kernels kernels = new Kernels(gpu);
        IntMemory memory = gpu.ints(1)) {
      for (Grid grid :
          new Grid[] {
            Grid.of(MAX),
            Grid.of(MAX, MAX, MAX),
            Grid.of(1L << 31, 1L << 31, 1L << 31).group(1, 1, 1),
            Grid.of(1).group(INT_MAX, INT_MAX, INT_MAX),
            Grid.of(1).sharedBytes(MAX)
          }) {
        assertRefused(
            IllegalArgumentException.class,
            "mix_ints",
            () -> kernels.mix.launch(grid, memory, memory, 0, 0));
      }
      assertThrows(IllegalArgumentException.class, () -> Grid.of(-1));
      assertThrows(IllegalArgumentException.class, () -> Grid.groups(-1, -1));
    }
  }

  @GpuTest(images = true)
  void anImageBeyondTheDeviceIsRefused(Gpu gpu) {
    TexelFormat format = TexelFormat.FLOAT4;
    for (Executable making :
        new Executable[] {
          () -> gpu.image(ImageShape.of(format, 0)),
          () -> gpu.image(ImageShape.of(format, 4, -4)),
          () -> gpu.image(ImageShape.of(format, 1, 1 << 20)),
          () -> gpu.image(ImageShape.of(format, INT_MAX, INT_MAX, INT_MAX)),
          () -> gpu.image(ImageShape.of(format, 1 << 30, 1 << 30, 16)),
          () -> gpu.image(ImageShape.of(format, 4, 4).withLevels(INT_MAX))
        }) {
      RuntimeException e = assertThrows(RuntimeException.class, making);
      assertTrue(
          e instanceof IllegalArgumentException || e instanceof OutOfDeviceMemoryException,
          e::toString);
    }
    try (Image image = gpu.image(ImageShape.of(format, 4, 4))) {
      assertThrows(IndexOutOfBoundsException.class, () -> image.region(1, 0, INT_MAX, 1));
      assertThrows(IndexOutOfBoundsException.class, () -> image.level(1));
      assertRefused(IllegalArgumentException.class, "63", () -> image.upload(new float[63]));
    }
  }

  @GpuTest
  void memoryOverTwoGibibytesWorks(Gpu gpu) {
    long size = 2_400_000_000L;
    assumeTrue(gpu.device().maxAllocation() >= size, "the device allows no 2.4 GB allocation");
    int[] values = randomInts(1, 1 << 20);
    try (Kernels kernels = new Kernels(gpu);
        ByteMemory memory = gpu.bytes(size)) {
      IntMemory ints = memory.asInts();
      IntMemory astride = ints.slice((1L << 29) - 1000, values.length);
      IntMemory last = ints.slice(ints.length() - values.length, values.length);
      astride.upload(values);
      kernels.mix(gpu.stream(), last, astride, 0);
      assertArrayEquals(values, last.download());
      memory.slice(size - 3, 3).fill((byte) 7);
      assertArrayEquals(new byte[] {7, 7}, memory.slice(size - 2, 2).download());
      assertArrayEquals(new int[4], ints.slice(0, 4).download());
      assertRefused(IllegalStateException.class, "slices", memory::download);
    }
    gpu.trim();
  }

  @GpuTest
  void clearingAndFillingReachTheEndOfSeventeenGibibytes(Gpu gpu) {
    long size = (17L << 30) + 8;
    assumeTrue(
        gpu.device().kind() == DeviceInfo.Kind.GPU && gpu.device().maxAllocation() >= size,
        "the device is no GPU that allows a 17 GiB allocation");
    try (ByteMemory memory = gpu.bytes(size)) {
      memory.asLongs().fill(0x0807060504030201L);
      assertArrayEquals(new byte[] {7, 8}, memory.slice(size - 2, 2).download());
      memory.slice(1, size - 2).fill((byte) 9);
      for (long at = 1; at < size - 2; at += (1 << 30) - 1) {
        assertArrayEquals(new byte[] {9}, memory.slice(at, 1).download(), "at " + at);
      }
      assertArrayEquals(new byte[] {9, 8}, memory.slice(size - 2, 2).download());
    }
    try (ByteMemory reused = gpu.bytes(size)) {
      assertArrayEquals(new byte[2], reused.slice(size - 2, 2).download());
    }
    gpu.trim();
  }

  @GpuTest(backends = Backend.CUDA)
  void oneCopyCanMoveOverFourGibibytes(Gpu gpu) {
    long size = (1L << 32) + 4096;
    assumeTrue(gpu.device().totalMemory() >= 4 * size, "the device is too small");
    try (ByteMemory memory = gpu.bytes(size);
        PinnedMemory pinned = gpu.pinned(size)) {
      memory.fill((byte) 5);
      memory.download(pinned);
      ByteBuffer end = pinned.slice(size - 8, 8).buffer();
      assertEquals(5, end.get(7));
      end.put(7, (byte) 6);
      memory.upload(pinned);
      assertArrayEquals(new byte[] {5, 6}, memory.slice(size - 2, 2).download());
      assertRefused(IllegalStateException.class, "slices", pinned::buffer);
    }
    gpu.trim();
  }
}
