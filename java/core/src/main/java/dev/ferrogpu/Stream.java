package dev.ferrogpu;

import dev.ferrogpu.internal.Allocations;
import dev.ferrogpu.internal.Completions;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.StreamNatives;
import dev.ferrogpu.internal.Timeouts;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A queue of work that runs in order. Work on different streams may overlap, unless one of them
 * writes memory that the other uses: that keeps the order of the calls.
 */
public final class Stream extends Resource {
  final Completions completions;

  Stream(Gpu gpu, Handle handle, boolean owner) {
    this(gpu, handle, owner, new Completions());
  }

  private Stream(Gpu gpu, Handle handle, boolean owner, Completions completions) {
    super(gpu, handle, owner);
    this.completions = completions;
  }

  /** Waits for the work queued so far. */
  public void synchronize() {
    StreamNatives.synchronize(handle, Timeouts.NONE);
  }

  /**
   * Waits for the work queued so far.
   *
   * @throws GpuTimeoutException if that takes longer than {@code timeout}
   */
  public void synchronize(Duration timeout) {
    StreamNatives.synchronize(handle, Timeouts.nanos(timeout));
  }

  /** Whether all queued work is done. Doesn't wait. */
  public boolean isIdle() {
    return StreamNatives.isIdle(handle);
  }

  /** A future that completes, on a Java thread, when the work queued so far is done. */
  public CompletableFuture<Void> whenDone() {
    return completions.<@Nullable Void>after(StreamNatives.mark(handle), () -> null, () -> {});
  }

  /** Marks the end of the work queued so far. */
  public Event record() {
    return new Event(gpu(), Allocations.make(() -> StreamNatives.record(gpu().handle, handle)));
  }

  /** Makes the work that is queued from now on wait for {@code event}. */
  public void waitFor(Event event) {
    StreamNatives.waitFor(handle, event.handle);
  }

  /** The {@code CUstream} or {@code cl_command_queue}. It dangles once the stream is closed. */
  public long nativeHandle() {
    return StreamNatives.raw(handle);
  }

  @Override
  boolean isLent() {
    return !owner;
  }

  Stream seenFrom(Gpu scope) {
    return new Stream(scope, handle, false, completions);
  }
}
