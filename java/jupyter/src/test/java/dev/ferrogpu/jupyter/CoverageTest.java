package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.jupyter.Coverage.Bounds;
import dev.ferrogpu.jupyter.Coverage.Side;
import dev.ferrogpu.jupyter.Series.Kind;

class CoverageTest {
  private static final Side ACROSS = new Side(0, 6, 6);
  private static final Side UP = new Side(0, 4, 4);

  /** Right, back and up, a gap, a lone point, and two more gaps. */
  private static Series path(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    float far = Float.POSITIVE_INFINITY;
    float[] x = {0.5f, 3.5f, 0.5f, 0.6f, 9, 5.5f, -far, far};
    float[] y = {0.5f, 0.5f, 1.4f, 3.5f, Float.NaN, 2.5f, far, 1};
    return new Series(Kind.LINE, arrays.array(x), arrays.array(y), "");
  }

  private static String picture(long[] cells) {
    StringBuilder text = new StringBuilder();
    for (int row = UP.cells() - 1; row >= 0; row--) {
      for (int column = 0; column < ACROSS.cells(); column++) {
        text.append(cells[column * UP.cells() + row]);
      }
      text.append(' ');
    }
    return text.toString().strip().replace('0', '.');
  }

  @GpuTest
  void aLineCoversWhatItCrossesAndBreaksWherePointsAreNotFinite(Gpu gpu) {
    assertEquals("1..... 1....1 11.... 1111..", picture(Coverage.ofLine(path(gpu), ACROSS, UP)));
  }

  @GpuTest
  void onlyFinitePointsAreCountedAndBounded(Gpu gpu) {
    assertEquals("1..... .....1 1..... 1..1..", picture(Coverage.ofPoints(path(gpu), ACROSS, UP)));
    assertEquals(new Bounds(0.5, 5.5, 0.5, 3.5, 5), Coverage.bounds(path(gpu)));
  }

  @GpuTest
  void aLongLineIsJoinedBetweenItsParts(Gpu gpu) {
    GpuArray isLate = GpuArrays.of(gpu).arange(DType.INT32, 5_000_000).greaterEqual(1 << 22);
    Series step = new Series(Kind.LINE, isLate.times(5), isLate.times(0).plus(1), "");
    assertEquals("...... ...... 111111 ......", picture(Coverage.ofLine(step, ACROSS, UP)));
  }
}
