package dev.ferrogpu.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.ChildJvm;
import java.util.Map;
import java.util.Random;

class ExamplesTest {
  /** Whole numbers, so that sums are exact in any order. */
  private static float[] random(int length) {
    Random random = new Random(length);
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) random.nextInt(16);
    }
    return values;
  }

  @GpuTest(images = true)
  void eachProgramPrintsItsResult(DeviceInfo device) {
    Map.of(
            VectorAdd.class, "[11.0, 22.0, 33.0]",
            Reduction.class, "500000.0",
            ImageFilter.class, "[1.0, 2.0, 1.0, 2.0, 4.0, 2.0, 1.0, 2.0, 1.0]",
            OverlappedStreams.class, "7999998.0")
        .forEach(
            (main, printed) ->
                assertEquals(
                    printed,
                    ChildJvm.of(main)
                        .env("FERROGPU_DEVICE", device.id())
                        .run()
                        .assertSuccess()
                        .out()
                        .strip()));
  }

  @GpuTest
  void vectorAdd(Gpu gpu) {
    float[] a = random(1001);
    float[] expected = new float[a.length];
    for (int i = 0; i < a.length; i++) {
      expected[i] = a[i] + a[i];
    }
    assertArrayEquals(expected, VectorAdd.add(gpu, a, a));
    assertArrayEquals(new float[0], VectorAdd.add(gpu, new float[0], new float[0]));
  }

  @GpuTest
  void reduction(Gpu gpu) {
    for (int length : new int[] {0, 1, 257, 300_001}) {
      float[] values = random(length);
      float expected = 0;
      for (float value : values) {
        expected += value;
      }
      try (FloatMemory memory = gpu.upload(values)) {
        assertEquals(expected, Reduction.sum(memory));
      }
    }
  }

  @GpuTest(images = true)
  void imageFilter(Gpu gpu) {
    int width = 37;
    int height = 21;
    float[] pixels = random(width * height);
    float[] expected = new float[pixels.length];
    for (int i = 0; i < pixels.length; i++) {
      for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
          int x = Math.max(0, Math.min(width - 1, i % width + dx));
          int y = Math.max(0, Math.min(height - 1, i / width + dy));
          expected[i] += pixels[y * width + x] * (2 - Math.abs(dx)) * (2 - Math.abs(dy)) / 16;
        }
      }
    }
    assertArrayEquals(expected, ImageFilter.blur(gpu, pixels, width, height), 1e-4f);
  }

  @GpuTest
  void overlappedStreams(Gpu gpu) {
    float[] values = random(2_000_003);
    try (PinnedMemory host = gpu.pinned((long) values.length * Float.BYTES)) {
      host.buffer().asFloatBuffer().put(values);
      OverlappedStreams.twice(host);
      float[] result = new float[values.length];
      host.buffer().asFloatBuffer().get(result);
      for (int i = 0; i < values.length; i++) {
        values[i] *= 2;
      }
      assertArrayEquals(values, result);
    }
  }
}
