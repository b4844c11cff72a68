package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import org.junit.jupiter.api.Test;

class SubscriptsTest {
  @Test
  void aRangeHasBothEndsAndEachMayCountFromTheBack() {
    try (Gpu gpu = Gpu.open()) {
      GpuArrays arrays = GpuArrays.of(gpu);
      GpuArray x = arrays.array(new int[] {0, 1, 2, 3, 4});
      assertArrayEquals(new int[] {1, 2}, x.get(Subscripts.slice(1, 2, 1)).toInts());
      assertArrayEquals(new int[] {3, 4}, x.get(Subscripts.slice(-2, -1, 1)).toInts());
      assertArrayEquals(new int[] {4, 2, 0}, x.get(Subscripts.slice(4, 0, -2)).toInts());
      assertArrayEquals(new int[] {1, 2, 3}, x.get(Subscripts.slice(1, -2, 1)).toInts());
      assertArrayEquals(new int[] {1, 3}, x.get(Subscripts.slice(1, -1, 2)).toInts());
      assertArrayEquals(new int[] {2, 3}, x.get(Subscripts.slice(-3, 3, 1)).toInts());
      assertArrayEquals(new int[] {3, 2, 1, 0}, x.get(Subscripts.slice(-2, 0, -1)).toInts());
      assertArrayEquals(new int[0], x.get(Subscripts.slice(1, 0, 1)).toInts());
      assertArrayEquals(new int[0], x.get(Subscripts.slice(0, 3, -1)).toInts());
      assertThrows(IllegalArgumentException.class, () -> Subscripts.slice(0, -1, 1));
      assertThrows(IllegalArgumentException.class, () -> Subscripts.slice(-1, 0, -1));
      assertThrows(IllegalArgumentException.class, () -> Subscripts.slice(-3, 3, 2));
    }
  }
}
