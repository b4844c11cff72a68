package dev.ferrogpu;

import dev.ferrogpu.internal.BacklogNatives;
import dev.ferrogpu.internal.Completions;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.StreamNatives;
import dev.ferrogpu.internal.Timeouts;
import dev.ferrogpu.internal.VirtualWaits;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A queue of work that runs in order. Work on different streams may overlap, unless one of them
 * writes memory that the other uses: that keeps the order of the calls.
 */
public final class Stream extends Resource {
  private final Completions completions;

  Stream(Gpu gpu, Handle handle, boolean owner) {
    this(gpu, handle, owner, new Completions());
  }

  private Stream(Gpu gpu, Handle handle, boolean owner, Completions completions) {
    super(gpu, handle, owner);
    this.completions = completions;
  }

  /** Waits for the work queued so far. */
  public void synchronize() {
    synchronize(Timeouts.NONE);
  }

  /**
   * Waits for the work queued so far.
   *
   * @throws GpuTimeoutException if that takes longer than {@code timeout}
   */
  public void synchronize(Duration timeout) {
    synchronize(Timeouts.nanos(timeout));
  }

  private void synchronize(long timeoutNanos) {
    if (VirtualWaits.apply()) {
      VirtualWaits.await(BacklogNatives.ofStream(handle), timeoutNanos);
    } else {
      StreamNatives.synchronize(handle, timeoutNanos);
    }
  }

  /** Whether all queued work is done. Doesn't wait. */
  public boolean isIdle() {
    return StreamNatives.isIdle(handle);
  }

  /** A future that completes, on a Java thread, when the work queued so far is done. */
  public CompletableFuture<Void> whenDone() {
    return after(() -> this).thenAccept(stream -> {});
  }

  /** Marks the end of the work queued so far. */
  public Event record() {
    return new Event(gpu, StreamNatives.record(gpu.handle, handle));
  }

  /** Makes the work that is queued from now on wait for {@code event}. */
  public void waitFor(Event event) {
    StreamNatives.waitFor(handle, event.handle);
  }

  /** The {@code CUstream} or {@code cl_command_queue}. It dangles once the stream is closed. */
  public long nativeHandle() {
    return StreamNatives.raw(handle);
  }

  Stream seenFrom(Gpu scope) {
    return new Stream(scope, handle, false, completions);
  }

  <T extends @Nullable Object> CompletableFuture<T> after(Supplier<T> finish, Runnable... cleanUp) {
    return completions.after(StreamNatives.mark(handle), finish, cleanUp);
  }
}
