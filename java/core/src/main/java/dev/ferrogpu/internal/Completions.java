package dev.ferrogpu.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Completes one stream's futures in order. One thread at a time waits for the stream. */
public final class Completions {
  private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

  /** Runs {@code finish} once {@code event} is reached. Closes it and cleans up either way. */
  public synchronized <T extends @Nullable Object> CompletableFuture<T> after(
      Handle event, Supplier<T> finish, Runnable... cleanUp) {
    CompletableFuture<T> work =
        last.handleAsync(
            (earlier, failure) -> {
              try {
                EventNatives.synchronize(event, Timeouts.NONE);
                return finish.get();
              } finally {
                event.close();
                for (Runnable step : cleanUp) {
                  step.run();
                }
              }
            },
            Threads.POOL);
    // Holding the future itself would keep its result, which may be a large array.
    last = work.thenRun(() -> {});
    // The caller's stages get a thread of their own, so that one may wait for a later future.
    return work.whenCompleteAsync((result, failure) -> {}, Threads.POOL);
  }

  private static final class Threads {
    static final Executor POOL =
        new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 2, TimeUnit.SECONDS, new SynchronousQueue<>(), Threads::create);

    private Threads() {}

    private static Thread create(Runnable work) {
      Thread thread = new Thread(work, "ferrogpu-completion");
      thread.setDaemon(true);
      return thread;
    }
  }
}
