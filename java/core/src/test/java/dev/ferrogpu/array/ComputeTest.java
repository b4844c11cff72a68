package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.FLOAT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Which arrays {@link GpuArrays#compute} keeps, and which it frees. */
class ComputeTest {
  private record Fit(GpuArray weights, double loss, Map<String, List<Optional<GpuArray>>> more) {}

  @GpuTest
  void theResultStaysAndATemporaryNamesItsBlock(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = arrays.array(new float[] {1, 3});
    GpuArray y = arrays.compute(() -> x.minus(x.mean()).div(x.std()));
    assertArrayEquals(new float[] {-1, 1}, y.toFloats());

    List<GpuArray> escaped = new ArrayList<>();
    assertTrue(arrays.compute(() -> escaped.add(x.times(2))));
    String message = assertThrows(IllegalStateException.class, escaped.get(0)::sum).getMessage();
    assertTrue(message.contains("ComputeTest.java:"), message);
    assertThrows(IllegalStateException.class, () -> x.plus(escaped.get(0)));
    assertArrayEquals(new float[] {1, 3}, arrays.compute(() -> x).toFloats());
  }

  @GpuTest
  void aPartOfAPendingArrayDoesNotComputeAllOfIt(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray head = arrays.compute(() -> arrays.zeros(FLOAT32, 1L << 40).get(Index.until(3)));
    assertEquals(3, head.plus(1).sum().toDouble());
  }

  @GpuTest
  void arraysWithinTheResultStay(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = arrays.array(new float[] {1, 3});
    Fit[] fits =
        arrays.compute(
            () -> {
              GpuArray doubled = x.times(2);
              var more = Map.of("last", List.of(Optional.of(doubled.get(-1))));
              return new Fit[] {new Fit(doubled.plus(1), doubled.sum().toDouble(), more)};
            });
    assertArrayEquals(new float[] {3, 7}, fits[0].weights.toFloats());
    assertEquals(8, fits[0].loss);
    assertEquals(6, fits[0].more.get("last").get(0).orElseThrow().toDouble());
  }

  @GpuTest
  void anInnerResultEndsWithTheOuterBlockAndAFailureFreesAll(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    List<GpuArray> made = new ArrayList<>();
    assertThrows(
        ArithmeticException.class,
        () ->
            arrays.compute(
                () -> {
                  made.add(arrays.compute(() -> arrays.full(FLOAT32, 2, 3).plus(1)));
                  assertEquals(9, made.get(0).sum().toDouble());
                  made.add(
                      CompletableFuture.supplyAsync(
                              () -> made.get(0).plus(1), work -> new Thread(work).start())
                          .join());
                  throw new ArithmeticException();
                }));
    assertThrows(IllegalStateException.class, made.get(0)::toFloats);
    assertEquals(12, made.get(1).sum().toDouble(), "another thread's array is not the block's");
  }

  @GpuTest
  void eachThreadHasBlocksOfItsOwn(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    IntStream.range(0, 8)
        .parallel()
        .forEach(
            task -> {
              GpuArray sum = arrays.zeros(FLOAT32, 16);
              for (int round = 0; round < 200; round++) {
                GpuArray before = sum;
                sum = arrays.compute(() -> before.plus(task).times(2).div(2));
              }
              assertEquals(200 * task, sum.get(15).toDouble());
            });
  }
}
