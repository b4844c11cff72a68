package dev.ferrogpu.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;
import dev.ferrogpu.array.TopK;
import dev.ferrogpu.junit.GpuTest;

class ArrayExamplesTest {
  /** With one step the option is a European call, for which Black and Scholes give 10.4506. */
  @GpuTest
  void monteCarloAgreesWithTheFormula(Gpu gpu) {
    assertEquals(10.4506, MonteCarlo.price(GpuArrays.of(gpu), 1, 1 << 18, 0.05, 0.2), 0.12);
  }

  @GpuTest
  void kMeansFindsTwoClusters(Gpu gpu) {
    float[][] points = {{0, 0}, {0, 2}, {10, 10}, {2, 1}, {12, 10}, {2, 1}};
    GpuArray centres = KMeans.centres(GpuArrays.of(gpu).array(points), 2, 3);
    assertArrayEquals(new float[] {1, 1, 11, 10}, centres.toFloats());
  }

  @GpuTest
  void theNearestNeighboursPointTheSameWay(Gpu gpu) {
    GpuArray vectors = GpuArrays.of(gpu).array(new float[][] {{9, 0}, {0, 2}, {3, 4}, {-1, 0}});
    TopK found = NearestNeighbours.search(vectors, vectors.get(Index.range(1, 2)), 2);
    assertArrayEquals(new int[] {1, 2}, found.indices().toInts());
    assertArrayEquals(new float[] {1, 0.8f}, found.values().toFloats(), 1e-6f);
  }

  @GpuTest
  void anEdgeLiesWhereBlackMeetsWhite(Gpu gpu) {
    GpuArray picture = GpuArrays.of(gpu).zeros(DType.UINT8, 6, 27, 3);
    picture.set(Index.ALL, Index.from(13), 255);
    float[] row = EdgeDetection.thumbnail(picture).get(0).toFloats();
    assertArrayEquals(new float[] {0, 1, 0}, new float[] {row[1], row[4], row[7]}, 1e-6f);
  }

  @GpuTest(images = true, leakCheck = false)
  void backProjectionFindsADiscWhereItLies(Gpu gpu) {
    int size = 64;
    int angles = 90;
    float[] sinogram = new float[angles * size];
    for (int angle = 0; angle < angles; angle++) {
      // The disc has a radius of 6, and lies 10 to the right of the middle.
      double centre = size / 2.0 + 10 * Math.cos(Math.PI * angle / angles);
      for (int i = 0; i < size; i++) {
        double offset = i + 0.5 - centre;
        sinogram[angle * size + i] = (float) (2 * Math.sqrt(Math.max(0, 36 - offset * offset)));
      }
    }
    float[] picture = new float[size * size];
    new BackProjection(gpu, angles, size).reconstruct(sinogram, picture);
    assertEquals(1, picture[32 * size + 42], 0.08);
    assertEquals(0, picture[32 * size + 22], 0.08);
    assertEquals(0, picture[42 * size + 32], 0.08);
  }
}
