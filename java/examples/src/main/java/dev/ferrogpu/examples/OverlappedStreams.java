package dev.ferrogpu.examples;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Works through pinned memory in chunks, so that one chunk's copies overlap another's kernel. */
public final class OverlappedStreams {
  private static final int CHUNK = 1 << 18;
  private static final Source SOURCE =
      Source.portable(
          """
          KERNEL void twice(int n, GLOBAL float *x) {
            int i = GLOBAL_ID(0);
            if (i < n) x[i] *= 2;
          }
          """);

  private OverlappedStreams() {}

  /** Doubles four million numbers, and prints the last. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      PinnedMemory host = gpu.pinned(4_000_000L * Float.BYTES);
      FloatBuffer numbers = host.buffer().asFloatBuffer();
      for (int i = 0; i < numbers.limit(); i++) {
        numbers.put(i, i);
      }
      twice(host);
      System.out.println(numbers.get(numbers.limit() - 1));
    }
  }

  static void twice(PinnedMemory host) {
    try (Gpu gpu = host.gpu().scope()) {
      Kernel twice = gpu.compile(SOURCE).kernel("twice");
      List<Stream> streams = List.of(gpu.newStream(), gpu.newStream(), gpu.newStream());
      List<FloatMemory> buffers = streams.stream().map(on -> gpu.floats(CHUNK).on(on)).toList();
      List<CompletableFuture<?>> done = new ArrayList<>();
      long length = host.byteSize() / Float.BYTES;
      for (long start = 0; start < length; start += CHUNK) {
        int turn = done.size() % streams.size();
        long n = Math.min(CHUNK, length - start);
        PinnedMemory chunk = host.slice(start * Float.BYTES, n * Float.BYTES);
        FloatMemory x = buffers.get(turn).slice(0, n);
        CompletableFuture<Void> uploaded = x.uploadAsync(chunk);
        twice.launch(streams.get(turn), Grid.of(n), n, x);
        done.add(CompletableFuture.allOf(uploaded, x.downloadAsync(chunk)));
      }
      done.forEach(CompletableFuture::join);
    }
  }
}
