package dev.ferrogpu;

import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.RecordingNatives;

/**
 * A sequence of launches, fills and copies that one call queues. On CUDA, launches in a row are a
 * graph.
 *
 * <p>The arguments are those that were recorded, and the recording keeps them alive even if they
 * are closed; the contents of memory and images are those at the time of the replay. A texture
 * reference is no argument, so a replay samples what it is bound to then. A launch that uses one is
 * queued by itself, as every launch is on OpenCL.
 */
public final class Recording extends Resource {
  Recording(Gpu gpu, Handle handle) {
    super(gpu, handle, true);
  }

  /** Queues the launches on the default stream. */
  public void replay() {
    replay(gpu.stream());
  }

  /** Queues the launches, in the order in which they were recorded. */
  public void replay(Stream stream) {
    RecordingNatives.replay(handle, stream.handle);
  }
}
