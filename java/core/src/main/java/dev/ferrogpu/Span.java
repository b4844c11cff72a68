package dev.ferrogpu;

import dev.ferrogpu.internal.Handle;

/** Some bytes of one allocation, and the stream that their copies go to. */
record Span(Gpu gpu, Handle handle, boolean owner, Stream stream, long offset, long bytes) {
  static Span of(Gpu gpu, Handle handle, long bytes, boolean owner) {
    return new Span(gpu, handle, owner, gpu.stream(), 0, bytes);
  }

  Span slice(long from, long size) {
    return new Span(gpu, handle, false, stream, offset + from, size);
  }

  Span on(Stream other) {
    return new Span(gpu, handle, owner, other, offset, bytes);
  }

  Region rows(long rowBytes, long rows, long pitch) {
    return Region.ofMemory(stream, handle, offset, rowBytes, rows, pitch);
  }

  /** What a texture samples, as {@code wire.rs} reads it. A pitch of 0 means a single row. */
  long[] texels(TexelFormat format, long width, long height, long pitch) {
    return new long[] {offset, format.type().code, format.channels(), width, height, pitch};
  }
}
