package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.FLOAT32;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Stream;
import dev.ferrogpu.junit.GpuTest;
import java.util.List;

/** The snippets of docs/array-programs.md do what that page says. */
class ArrayProgramsPageTest {
  @GpuTest
  void softmax(Gpu gpu) {
    GpuArray x = GpuArrays.of(gpu).array(new float[][] {{7, 7}, {0, (float) Math.log(3)}});
    GpuArray raised = x.minus(x.keepDims().max(1)).exp();
    GpuArray softmax = raised.div(raised.keepDims().sum(1)).eval();
    assertArrayEquals(new float[] {0.5f, 0.5f, 0.25f, 0.75f}, softmax.toFloats(), 1e-6f);
  }

  @GpuTest
  void computeAndRepeat(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = arrays.array(new float[] {1, 5});
    GpuArray angle = arrays.array(new float[] {0.5f});
    GpuArray speed = arrays.zeros(FLOAT32, 1);
    double dt = 0.01;
    GpuArray y = arrays.compute(() -> x.minus(x.mean()).div(x.std()));

    List<GpuArray> end =
        arrays.repeat(
            1000,
            List.of(angle, speed),
            state -> {
              GpuArray next = state.get(1).minus(state.get(0).sin().times(dt));
              return List.of(state.get(0).plus(next.times(dt)), next);
            });
    assertArrayEquals(new float[] {-1, 1}, y.toFloats(), 1e-6f);
    double position = 0.5;
    double velocity = 0;
    for (int round = 0; round < 1000; round++) {
      velocity -= Math.sin(position) * dt;
      position += velocity * dt;
    }
    assertEquals(position, end.get(0).toFloats()[0], 1e-4);
  }

  @GpuTest
  void aStepReadsAndRecordsByItsRound(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    int steps = 3;
    GpuArray hidden = arrays.zeros(FLOAT32, 1);
    GpuArray history = arrays.zeros(FLOAT32, steps, 1);
    GpuArray weights = arrays.array(new float[][] {{0.5f}});
    GpuArray inputs = arrays.array(new float[][] {{1}, {2}, {3}});
    List<GpuArray> end =
        arrays.repeat(
            steps,
            List.of(hidden, history),
            (state, round) -> {
              GpuArray next = state.get(0).matmul(weights).plus(inputs.get(round)).tanh();
              return List.of(next, state.get(1).set(round, next));
            });
    double expected = 0;
    for (int round = 0; round < steps; round++) {
      expected = Math.tanh(0.5 * expected + round + 1);
      assertEquals(expected, end.get(1).toFloats()[round], 1e-6);
    }
  }

  @GpuTest
  void aRequestOnItsOwnStream(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray weights = arrays.array(new float[][] {{1, -1}, {0.25f, 0}});
    float[] features = {2, 2};
    try (Stream stream = gpu.newStream()) {
      GpuArray request = arrays.on(stream).array(features);
      float[] scores = weights.matmul(request).tanh().toFloats();
      assertArrayEquals(new float[] {0, (float) Math.tanh(0.5)}, scores, 1e-6f);
    }
  }
}
