package dev.ferrogpu.internal;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;

/** Some bytes of one allocation, and the stream that their copies go to. */
public record Span(Gpu gpu, Handle handle, boolean owner, Stream stream, long offset, long bytes) {
  public static Span of(Gpu gpu, Handle handle, long bytes, boolean owner) {
    return new Span(gpu, handle, owner, gpu.stream(), 0, bytes);
  }

  public Span slice(long from, long size) {
    return new Span(gpu, handle, false, stream, offset + from, size);
  }

  public Span on(Stream other) {
    return new Span(gpu, handle, owner, other, offset, bytes);
  }

  public Region rows(long rowBytes, long rows, long pitch) {
    return Region.ofMemory(stream, handle, offset, rowBytes, rows, pitch);
  }

  /** What a texture samples. A pitch of 0 means a single row. */
  public long[] texels(TexelFormat format, long width, long height, long pitch) {
    return Wire.MemoryTexels.pack(
        offset, Internals.get().code(format.type()), format.channels(), width, height, pitch);
  }
}
