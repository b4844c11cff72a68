package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.INT32;
import static dev.ferrogpu.array.DType.INT64;
import static dev.ferrogpu.array.Index.ALL;
import static dev.ferrogpu.array.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import java.util.stream.IntStream;

/**
 * What NumPyTest can't show of indexing, the best k and groups: errors, waits, loops and threads.
 */
class IndexingTest {
  @GpuTest
  void theManualsExamplesHold(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray m = arrays.arange(INT32, 12).reshape(3, 4);
    GpuArray rows = arrays.array(new int[] {2, 0});
    GpuArray columns = arrays.array(new int[] {1, -1});

    GpuArray two = m.get(ALL, Index.of(columns)); // m[:, columns]
    GpuArray points = m.get(Index.of(rows), Index.of(columns)); // m[rows, columns]
    m.set(Index.of(rows), Index.range(1, 3), 0); // m[rows, 1:3] = 0
    m.set(m.greater(9), -1); // m[m > 9] = -1
    m.get(1).increaseBy(m.get(0)); // m[1] += m[0]

    assertArrayEquals(new int[] {1, 3, 5, 7, 9, 11}, two.toInts());
    assertArrayEquals(new int[] {9, 3}, points.toInts());
    assertArrayEquals(new int[] {0, 0, 0, 3, 4, 5, 6, 10, 8, 0, 0, -1}, m.toInts());

    GpuArray scores = arrays.array(new float[] {3, 9, 1, 9, 5});
    GpuArray amounts = scores;
    GpuArray customers = arrays.array(new long[] {70, 5, 70, 5, 6});

    TopK best = scores.topK(3);
    Grouped means = amounts.meanByKey(customers);

    assertArrayEquals(new int[] {1, 3, 4}, best.indices().toInts());
    assertArrayEquals(new int[] {5, 6, 70}, means.keys().toInts());
    assertArrayEquals(new float[] {9, 5, 2}, means.values().toFloats());
  }

  @GpuTest
  void mistakesAreNamedAndWriteNothing(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray m = arrays.array(new int[][] {{1, 2, 3}, {4, 5, 6}});
    Index good = Index.of(arrays.array(new int[] {0, 1}));
    Index bad = Index.of(arrays.array(new int[] {0, 3}));
    GpuArray mask = arrays.array(new boolean[] {true, false, true});
    GpuArray three = arrays.array(new int[3]);

    assertRefused(() -> m.set(good, bad, 0), "index 3 is out of range for axis 1 of length 3");
    assertRefused(() -> m.get(Index.at(0), bad), "index 3 is out of range for axis 1");
    assertRefused(() -> m.get(good, Index.of(three)), "[2] and [3] don't broadcast");
    assertRefused(() -> m.get(mask), "bool [3] can't select from the shape [2, 3] at axis 0");
    assertRefused(() -> m.set(ALL, Index.of(mask), three), "the mask selects 2 entries");
    assertRefused(() -> m.get(ALL, good).assign(0), "gives a new array");
    assertRefused(() -> m.increaseBy(0.5), "the sums are float");
    assertRefused(() -> m.takeAlongAxis(three, 1), "[3] don't fit [2, 3] along axis 1");
    assertRefused(() -> m.topK(4), "k must be from 0 to 3 along axis 1");
    assertRefused(() -> m.sumByKey(three), "don't match the first axes of [2, 3]");
    assertRefused(() -> m.histogram(arrays.array(new int[] {2, 1})), "ascending");
    assertRefused(() -> arrays.array(new long[] {1, 1L << 44}).bincount(), "sumByKey");
    assertArrayEquals(new int[] {1, 2, 3, 4, 5, 6}, m.toInts());
  }

  @GpuTest
  void aMaskedWriteDownloadsNothing(Gpu gpu) {
    GpuArray x = GpuArrays.of(gpu).arange(FLOAT32, 6).reshape(2, 3).copy();
    GpuArray mask = x.greater(3);
    GpuArray selected = x.get(mask);

    String work =
        gpu.profile(
                () -> {
                  x.set(mask, selected.plus(x.get(mask)));
                  x.set(ALL, Index.of(x.get(0).equal(1)), x.arrays().full(FLOAT32, -1, 1, 1, 1))
                      .eval();
                })
            .toString();

    assertFalse(work.contains("download"), work);
    assertArrayEquals(new float[] {0, -1, 2, 3, -1, 10}, x.toFloats());
    assertRefused(() -> x.set(mask, x.get(0)), "the mask selects 2 entries");
  }

  @GpuTest
  void wideEntriesTakeNoRoomForKeysThatAreAbsent(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray rows = arrays.full(INT32, 3, 2, 1 << 20);
    GpuArray keys = arrays.array(new int[] {0, 4000});

    long peak =
        gpu.profile(() -> assertEquals(3, rows.sumByKey(keys).values().get(1, 7).toLong()))
            .peakBytes();

    assertTrue(peak < 100 << 20, peak + " bytes");
  }

  @GpuTest
  void aLookupDoesNotWriteOutNestedReductions(Gpu gpu) {
    GpuArray x = GpuArrays.of(gpu).array(IntStream.range(0, 3840).toArray()).reshape(3, 4, 40, 8);

    TopK best = x.transpose(0, 2, 1, 3).max(3).sum(2).topK(2);

    assertArrayEquals(new int[] {3196, 3164, 8316, 8284, 13436, 13404}, best.values().toInts());
  }

  @GpuTest
  void aLoopCanSelectAndFindTheBest(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray rows = arrays.arange(INT64, 2);
    GpuArray first = arrays.array(new int[][] {{4, 8, 6}, {3, 2, 1}});

    GpuArray end =
        arrays.repeat(
            2, first, m -> m.set(Index.of(rows), Index.of(m.topK(1).indices().flatten()), 0));

    assertArrayEquals(new int[] {4, 0, 0, 0, 0, 1}, end.toInts());
  }

  @GpuTest
  void additionsFromSeveralThreadsAllCount(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray m = arrays.array(new int[2][2]);
    Index[] firstColumn = {ALL, Index.of(arrays.array(new boolean[] {true, false}))};

    IntStream.range(0, 200)
        .parallel()
        .forEach(unused -> m.increaseBy(1).scatterAdd(firstColumn, 2));

    assertArrayEquals(new int[] {600, 200, 600, 200}, m.toInts());
  }
}
