package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import org.junit.jupiter.api.Test;

class SubscriptsTest {
  @Test
  void rangesAndMasksSelectAsInKotlin() {
    try (Gpu gpu = Gpu.open()) {
      GpuArrays arrays = GpuArrays.of(gpu);
      GpuArray x = arrays.array(new int[] {0, 1, 2, 3, 4});
      assertArrayEquals(new int[] {1, 2}, x.get(Subscripts.slice(1, 2, 1)).toInts());
      assertArrayEquals(new int[] {3, 4}, x.get(Subscripts.slice(-2, -1, 1)).toInts());
      assertArrayEquals(new int[] {4, 2, 0}, x.get(Subscripts.slice(4, 0, -2)).toInts());
      assertArrayEquals(new int[0], x.get(Subscripts.slice(0, -1, 1)).toInts(), "0 until 0");
      assertThrows(IllegalArgumentException.class, () -> Subscripts.slice(-1, 1, 1));

      Subscripts.assignWhere(x, x.greater(2), arrays.array(new int[] {7, 8}));
      assertArrayEquals(new int[] {0, 1, 2, 7, 8}, x.toInts());
    }
  }
}
