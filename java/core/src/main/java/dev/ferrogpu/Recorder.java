package dev.ferrogpu;

import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.RecordingNatives;
import dev.ferrogpu.internal.Recordings;
import java.lang.ref.Reference;
import java.util.function.Consumer;

/** Collects launches during {@link Gpu#record}. Each is checked as it is added. */
public final class Recorder {
  private final Gpu gpu;
  private final Handle handle;

  private Recorder(Gpu gpu) {
    this.gpu = gpu;
    handle = RecordingNatives.start(gpu.handle);
  }

  /** Adds a launch, as {@link Kernel#launch} would queue it. */
  public void launch(Kernel kernel, Grid grid, Object... arguments) {
    try (Launch launch = new Launch(gpu, kernel, grid, arguments)) {
      add(launch);
    }
  }

  /** Adds a launch as it is now. Changing it later doesn't change the recording. */
  public void add(Launch launch) {
    try {
      RecordingNatives.add(handle, launch.handle);
    } finally {
      Reference.reachabilityFence(launch);
    }
  }

  static Recording record(Gpu gpu, Consumer<Recorder> launches) {
    Recorder recorder = new Recorder(gpu);
    try {
      Recordings.record(recorder.handle, () -> launches.accept(recorder));
      return new Recording(gpu, RecordingNatives.finish(gpu.handle, recorder.handle));
    } finally {
      recorder.handle.close();
    }
  }
}
