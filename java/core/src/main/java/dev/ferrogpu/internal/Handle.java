package dev.ferrogpu.internal;

import dev.ferrogpu.Gpu;
import java.lang.System.Logger.Level;
import java.lang.ref.Cleaner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One entry of the native handle table. It is closed at the latest when it is unreachable. */
public final class Handle {
  /** The system property that makes forgotten objects report where they were made. */
  public static final String TRACE_LEAKS = "ferrogpu.traceLeaks";

  private static final boolean TRACING = Boolean.getBoolean(TRACE_LEAKS);
  private static final Cleaner CLEANER = Cleaner.create();

  /** How many open handles the Cleaner has closed. */
  private static final AtomicLong FORGOTTEN = new AtomicLong();

  private final long id;
  private final Release release;
  private final Cleaner.Cleanable cleanable;

  /** What took this handle over from a scope. It lies here because all views share the handle. */
  public volatile @Nullable Gpu heir;

  Handle(long id) {
    this.id = id;
    release = new Release(id, TRACING ? new Throwable("made here") : null);
    cleanable = CLEANER.register(this, release);
  }

  /** The number that stands for this handle in native calls. */
  public long id() {
    return id;
  }

  /** Whether neither this handle nor its owner has been closed. */
  public boolean isOpen() {
    return HandleNatives.isOpen(id);
  }

  /** Whether {@link #close} has been called. Unlike {@link #isOpen}, this takes no native call. */
  public boolean wasClosed() {
    return release.closed;
  }

  /** Declares that leaving this handle to the collector is no leak. */
  public Handle collectable() {
    release.origin = null;
    return this;
  }

  /** Ends the handle. Does nothing the second time. */
  public void close() {
    release.closed = true;
    HandleNatives.close(id);
    cleanable.clean();
  }

  /** Ends the handle, and all that it owns. */
  public void closeWithChildren() {
    HandleNatives.closeWithChildren(id);
    close();
  }

  /** Returns what {@code use} makes of this new handle, which it closes if that throws. */
  public <T> T closedOnFailure(Supplier<T> use) {
    try {
      return use.get();
    } catch (RuntimeException | Error e) {
      closeWithChildren();
      throw e;
    }
  }

  /** Runs {@code action} after the next collection, whoever starts that. */
  static void afterNextCollection(Runnable action) {
    CLEANER.register(new Object(), action);
  }

  /** Keeps this handle open for as long as {@code user} is reachable, and no longer. */
  public void outlive(Object user) {
    CLEANER.register(user, this::close);
  }

  /** How many open handles the Cleaner has closed so far. */
  static long forgotten() {
    return FORGOTTEN.get();
  }

  /** Runs a collection, and gives the Cleaner time to close what that finds. */
  static void closeForgotten(Runnable collection) {
    CountDownLatch collected = new CountDownLatch(1);
    CLEANER.register(new Object(), collected::countDown);
    long atFirst = FORGOTTEN.get();
    collection.run();
    try {
      // The Cleaner works in no fixed order, so more may follow the marker.
      boolean ran = collected.await(200, TimeUnit.MILLISECONDS);
      for (long before = -1; before != FORGOTTEN.get() && (ran || FORGOTTEN.get() != atFirst); ) {
        before = FORGOTTEN.get();
        Thread.sleep(20);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static final class Release implements Runnable {
    private final long id;
    private volatile @Nullable Throwable origin;

    /** Only spares native calls: closing twice does nothing. */
    private boolean closed;

    Release(long id, @Nullable Throwable origin) {
      this.id = id;
      this.origin = origin;
    }

    @Override
    public void run() {
      if (closed || !HandleNatives.isOpen(id)) {
        return;
      }
      Throwable madeAt = origin;
      if (madeAt != null) {
        System.getLogger("dev.ferrogpu")
            .log(Level.WARNING, "A ferrogpu object was never closed", madeAt);
      }
      HandleNatives.close(id);
      FORGOTTEN.incrementAndGet();
    }
  }
}
