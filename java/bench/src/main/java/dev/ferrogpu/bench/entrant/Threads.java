package dev.ferrogpu.bench.entrant;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Threads that a row starts beside its own. */
final class Threads {
  private final List<CompletableFuture<Void>> running;

  /** Returns once all of them exist, at which moment each begins {@code work} with its index. */
  Threads(int count, IntConsumer work) {
    Phaser ready = new Phaser(count + 1);
    running =
        IntStream.range(0, count)
            .mapToObj(
                index ->
                    CompletableFuture.runAsync(
                        () -> {
                          ready.arriveAndAwaitAdvance();
                          work.accept(index);
                        },
                        task -> new Thread(task).start()))
            .toList();
    ready.arriveAndAwaitAdvance();
  }

  /** Waits for them all, and passes on a failure. */
  void join() {
    CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new)).join();
  }

  /** Runs {@code body} while that many threads for each core do nothing but compute. */
  static void besideBusyCores(int perCore, Runnable body) {
    AtomicBoolean busy = new AtomicBoolean(true);
    Threads hogs =
        new Threads(
            perCore * Runtime.getRuntime().availableProcessors(),
            index -> {
              while (busy.get()) {
                Thread.onSpinWait();
              }
            });
    try {
      body.run();
    } finally {
      busy.set(false);
      hogs.join();
    }
  }
}
