package dev.ferrogpu.internal;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the results of one stream's futures in order. No thread waits for the stream: native
 * code wakes the {@link Dispatcher} when the oldest future's work is done.
 */
public final class Completions {
  /** How long a thread that joins a future spins, to spare itself two hand-overs. */
  private static final long JOIN_SPIN_MICROS = 200;

  private final Queue<Pending<?>> waiting = new ArrayDeque<>(2);

  /** Whether some thread has the sole right to deliver. */
  private boolean claimed;

  /** What the oldest future's work will wake, or zero. */
  private long token;

  /** Runs {@code finish} once {@code work} is done. Closes that and cleans up either way. */
  public synchronized <T extends @Nullable Object> CompletableFuture<T> after(
      Handle work, Supplier<T> finish, Runnable cleanUp) {
    Pending<T> future = new Pending<>(work, finish, cleanUp);
    waiting.add(future);
    watchOldest();
    return future;
  }

  private void watchOldest() {
    if (!claimed && token == 0 && !waiting.isEmpty()) {
      token = Dispatcher.newToken();
      Dispatcher.register(token, () -> Dispatcher.execute(() -> deliver(null)));
      WaitNatives.watch(waiting.element().work, token);
    }
  }

  private synchronized boolean claim() {
    if (claimed || waiting.isEmpty()) {
      return false;
    }
    Dispatcher.unregister(token);
    WaitNatives.watch(waiting.element().work, 0);
    token = 0;
    claimed = true;
    return true;
  }

  private synchronized void release() {
    claimed = false;
    watchOldest();
  }

  private synchronized @Nullable Pending<?> oldest() {
    return waiting.peek();
  }

  private synchronized void removeOldest() {
    waiting.remove();
  }

  /** Delivers what is done. A thread that joins a future stops there, and completes it itself. */
  private void deliver(@Nullable Pending<?> joined) {
    if (!claim()) {
      return;
    }
    Runnable own = null;
    try {
      while (own == null) {
        Pending<?> next = oldest();
        Runnable completion =
            next == null ? null : next.poll(joined == null ? 0 : JOIN_SPIN_MICROS);
        if (completion == null) {
          break;
        }
        removeOldest();
        if (joined != null && joined.equals(next)) {
          own = completion;
        } else {
          // The caller's stages get a thread of their own, so that one may wait for a later future.
          Dispatcher.execute(completion);
        }
      }
    } finally {
      release();
    }
    if (own != null) {
      own.run();
    }
  }

  /** A future whose waiter delivers the work that it depends on, if that ends soon. */
  private abstract static class Helped<T extends @Nullable Object> extends CompletableFuture<T> {
    abstract @Nullable Pending<?> source();

    private void help() {
      Pending<?> source = isDone() ? null : source();
      if (source != null) {
        source.deliverHere();
      }
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
      // The reference is weak, so that a stage doesn't keep its source's result.
      Reference<Pending<?>> source = new WeakReference<>(source());
      return new Helped<>() {
        @Override
        @Nullable Pending<?> source() {
          return source.get();
        }
      };
    }

    @Override
    public T join() {
      help();
      return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
      help();
      return super.get();
    }
  }

  private final class Pending<T extends @Nullable Object> extends Helped<T> {
    final Handle work;
    private Supplier<T> finish;
    private Runnable cleanUp;
    private volatile boolean delivered;

    Pending(Handle work, Supplier<T> finish, Runnable cleanUp) {
      this.work = work;
      this.finish = finish;
      this.cleanUp = cleanUp;
    }

    /** Brings the result to the host, and gives what completes this; null if it is too early. */
    @Nullable Runnable poll(long spinMicros) {
      Runnable completion;
      try {
        if (!WaitNatives.endsWithin(work, spinMicros)) {
          return null;
        }
        T result = finish.get();
        completion = () -> complete(result);
      } catch (RuntimeException | Error e) {
        completion = () -> completeExceptionally(new CompletionException(e));
      }
      delivered = true;
      work.close();
      cleanUp.run();
      // These hold the device's memory, which a future that is kept must not keep from the
      // collector.
      finish = this::join;
      cleanUp = () -> {};
      return completion;
    }

    @Override
    Pending<?> source() {
      return this;
    }

    void deliverHere() {
      if (!delivered) {
        deliver(this);
      }
    }
  }
}
