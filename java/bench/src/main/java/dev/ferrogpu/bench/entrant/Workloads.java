package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.Copies.SHAPED_FLOATS;
import static dev.ferrogpu.bench.entrant.Library.GROUP;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Calls as programs make them, written once for every library. */
final class Workloads<M> {
  /** The floats in a row of a nested array. */
  static final int ROW = 1024;

  /** Buffers that are live throughout, as in a server, and that launches cycle through. */
  private static final int BUFFERS = 1000;

  /** Slices start this many floats apart, which is aligned on every OpenCL device. */
  private static final int SLICE_STEP = 128;

  private final Meter meter;
  private final String prefix;
  private final Library<M> library;
  private final List<M> buffers = new ArrayList<>();
  private int turn;

  /** {@code api} is what the ids of the rows start with: nothing, or {@code cl.}. */
  Workloads(Meter meter, String api, Library<M> library) {
    this.meter = meter;
    this.library = library;
    prefix = api + "use.";
  }

  void run() {
    calls();
    List.of(1, 16, 512).forEach(this::shareAStream);
    copies();
    row("duplex", this::duplex);
  }

  /** The rows of short calls from one thread. */
  void calls() {
    if (!meter.wantsAny(prefix)) {
      return;
    }
    while (buffers.size() < BUFFERS) {
      buffers.add(holding(ramp(256, 0)));
    }
    row(
        "request",
        id -> {
          float[] from = ramp(1024, 0);
          float[] to = new float[from.length];
          meter.time(id, () -> library.request(from, to), 1, library::finish);
          meter.verify(id, Arrays.equals(to, ramp(to.length, 1)));
        });
    launches();
    row(
        "download",
        id -> {
          float[] to = new float[256];
          meter.time(id, () -> library.download(buffers.get(0), 0, to), 1, library::finish);
          meter.verify(id, Arrays.equals(to, ramp(to.length, 0)));
        });
    Runnable kernelAndWait =
        () -> {
          library.spin(100);
          library.finish();
        };
    row("wait.busy", id -> Threads.besideBusyCores(2, () -> meter.timeEach(id, kernelAndWait)));
  }

  private void row(String name, Consumer<String> body) {
    meter.row(() -> body.accept(prefix + name), prefix + name);
  }

  static float[] ramp(int length, int first) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) ((first + i) & 0xffffff);
    }
    return values;
  }

  private M holding(float[] values) {
    M memory = library.allocate(values.length);
    library.upload(memory, 0, values);
    return memory;
  }

  /** The first half of the buffers are read, and the second half written. */
  private void launches() {
    int half = BUFFERS / 2;
    M x = buffers.get(0);
    M y = buffers.get(half);
    M whole = holding(new float[BUFFERS * SLICE_STEP]);
    if (meter.wantsAny(prefix + "launch.")) {
      // The first row is what the others are set beside, so it must not be the one that warms the
      // JIT.
      meter.warmUp(() -> library.add(GROUP, x, y), library::finish);
    }
    launch("same", y, i -> library.add(GROUP, x, y));
    launch(
        "buffers", y, i -> library.add(GROUP, buffers.get(i % half), buffers.get(half + i % half)));
    launch("slices", whole, i -> library.addToSlice(x, whole, i * SLICE_STEP));
    launch(
        "temporary",
        y,
        i -> {
          // One launch of each cycle writes memory that stays, so that there is a result to check.
          M temporary = library.allocate(256);
          library.add(GROUP, x, i == 0 ? y : temporary);
          library.free(temporary);
        });
  }

  /** {@code launch} takes a number that cycles, and for 0 writes the start of {@code written}. */
  private void launch(String name, M written, IntConsumer launch) {
    row(
        "launch." + name,
        id -> {
          float[] result = new float[GROUP];
          library.upload(written, 0, result);
          turn = 0;
          meter.time(id, () -> launch.accept(turn++ % BUFFERS), 1, library::finish);
          library.download(written, 0, result);
          meter.verify(id, Arrays.equals(result, ramp(GROUP, 1)));
        });
  }

  /** Reports the time between the ends of requests, and how long each took for its thread. */
  private void shareAStream(int threads) {
    String id = prefix + "shared." + threads;
    meter.row(
        () -> {
          long budget = meter.budgetNanos(id);
          AtomicLong start = new AtomicLong(Long.MAX_VALUE);
          long[][] latencies = new long[threads][];
          Threads clients =
              new Threads(threads, thread -> latencies[thread] = serve(id, thread, start, budget));
          start.set(System.nanoTime() + budget);
          clients.join();
          long[] all = Arrays.stream(latencies).flatMapToLong(Arrays::stream).sorted().toArray();
          meter.report(id, (double) (System.nanoTime() - start.get()) / all.length);
          meter.report(id + ".median", (double) all[all.length / 2]);
          meter.report(id + ".p99", (double) all[all.length * 99 / 100]);
        },
        id,
        id + ".median",
        id + ".p99");
  }

  /** Makes requests until {@code budget} after the start. Returns those that ended after it. */
  private long[] serve(String id, int thread, AtomicLong start, long budget) {
    library.enter();
    float[] from = ramp(4096, thread);
    float[] to = new float[from.length];
    LongStream.Builder latencies = LongStream.builder();
    long now = System.nanoTime();
    do {
      long before = now;
      library.request(from, to);
      now = System.nanoTime();
      if (now >= start.get()) {
        latencies.add(now - before);
      }
    } while (now - budget < start.get());
    meter.verify(id, Arrays.equals(to, ramp(to.length, thread + 1)));
    return latencies.build().toArray();
  }

  private void copies() {
    if (!meter.wantsAny(prefix + "up.") && !meter.wantsAny(prefix + "down.")) {
      return;
    }
    M memory = library.allocate(SHAPED_FLOATS);
    Copies copies = new Copies(meter, library::finish);
    Copies.Arrays flat =
        (from, to, floats) ->
            new Copies.Route(
                () -> library.upload(memory, 0, from), () -> library.download(memory, 0, to));
    copies.arrays(prefix + "%s.flat", SHAPED_FLOATS, flat);
    copies.arrays(prefix + "%s.twocores", SHAPED_FLOATS, flat);
    copies.pair(
        prefix + "%s.busy",
        () ->
            Threads.besideBusyCores(
                1, () -> copies.arrays(prefix + "%s.busy", SHAPED_FLOATS, flat)));
    copies.nested(
        prefix + "%s.rows",
        () -> rows(SHAPED_FLOATS / ROW, ROW),
        () -> new float[SHAPED_FLOATS / ROW][ROW],
        rows -> library.uploadRows(memory, rows),
        rows -> library.downloadRows(memory, rows));
    library.free(memory);
  }

  static float[][] rows(int count, int length) {
    return IntStream.range(0, count).mapToObj(row -> ramp(length, row)).toArray(float[][]::new);
  }

  private void duplex(String id) {
    float[] from = ramp(Copies.PINNED_BYTES / Float.BYTES, 1);
    float[] to = new float[from.length];
    M target = library.allocate(from.length);
    M source = holding(from);
    library.finish();
    Runnable both =
        () -> {
          Threads downloader =
              new Threads(
                  1,
                  thread -> {
                    library.enter();
                    library.downloadApart(source, to);
                  });
          library.upload(target, 0, from);
          library.finish();
          downloader.join();
        };
    meter.time(id, both, 1, () -> {});
    meter.verify(id, Arrays.equals(from, to));
    Arrays.fill(to, 0);
    library.download(target, 0, to);
    meter.verify(id, Arrays.equals(from, to));
    library.free(source);
    library.free(target);
  }
}
