package dev.ferrogpu.examples;

import static dev.ferrogpu.array.DType.FLOAT32;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;
import dev.ferrogpu.array.TopK;

/** An exact search for the vectors whose directions are most like those of some queries. */
public final class NearestNeighbours {
  private NearestNeighbours() {}

  /** Prints the neighbours of the first three vectors, each of which is its own nearest. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      GpuArray vectors = GpuArrays.of(gpu).random(1).normal(FLOAT32, 100_000, 128);
      System.out.println(search(vectors, vectors.get(Index.until(3)), 5).indices().preview());
    }
  }

  /** For each row of the queries, the {@code k} greatest cosines and their rows of the vectors. */
  public static TopK search(GpuArray vectors, GpuArray queries, int k) {
    return unit(queries).matmul(unit(vectors).transpose()).topK(k);
  }

  private static GpuArray unit(GpuArray rows) {
    return rows.div(rows.square().keepDims().sum(1).sqrt());
  }
}
