package dev.ferrogpu;

import dev.ferrogpu.internal.EventNatives;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.Timeouts;
import java.time.Duration;

/** A point in a {@link Stream}, which notes the device's time when the stream reaches it. */
public final class Event extends Resource {
  Event(Gpu gpu, Handle handle) {
    super(gpu, handle, true);
  }

  /** Whether the stream has reached this event. Doesn't wait. */
  public boolean isDone() {
    return EventNatives.isDone(handle);
  }

  /** Waits until the stream has reached this event. */
  public void synchronize() {
    EventNatives.synchronize(handle, Timeouts.NONE);
  }

  /**
   * Waits until the stream has reached this event.
   *
   * @throws GpuTimeoutException if that takes longer than {@code timeout}
   */
  public void synchronize(Duration timeout) {
    EventNatives.synchronize(handle, Timeouts.nanos(timeout));
  }

  /** Waits for both events, and returns the device's time from {@code start} to this one. */
  public Duration elapsedSince(Event start) {
    return Duration.ofNanos(EventNatives.since(handle, start.handle));
  }

  /** The {@code CUevent} or {@code cl_event}. It dangles once the event is closed. */
  public long nativeHandle() {
    return EventNatives.raw(handle);
  }
}
