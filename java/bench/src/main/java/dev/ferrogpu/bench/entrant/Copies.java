package dev.ferrogpu.bench.entrant;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times copies up and down, and checks that what comes back is what went. */
final class Copies {
  /** The size of the copies that have a shape or an unusual host side. */
  static final int SHAPED_BYTES = 64 << 20;

  static final int SHAPED_FLOATS = SHAPED_BYTES / Float.BYTES;
  static final int PINNED_BYTES = 256 << 20;

  /** A width that the device pads, and the height that makes it {@link #SHAPED_BYTES}, nearly. */
  static final int PITCHED_WIDTH = 4000;

  static final int PITCHED_HEIGHT = SHAPED_FLOATS / PITCHED_WIDTH;

  /** One library's two calls. */
  record Route(Runnable up, Runnable down) {}

  /** Makes the route for the first {@code floats} of both arrays. */
  interface Arrays {
    Route route(float[] from, float[] to, int floats);
  }

  interface Buffers {
    Route route(ByteBuffer from, ByteBuffer to);
  }

  private final Meter meter;
  private final Runnable finish;
  private float[] from = {};
  private float[] to = {};
  private int seed;

  /** {@code finish} waits for the device. */
  Copies(Meter meter, Runnable finish) {
    this.meter = meter;
    this.finish = finish;
  }

  /** The sizes, in bytes, of the wanted rows {@code <prefix>up.<bytes>} and their twins. */
  static List<Long> sizes(Meter meter, String prefix) {
    Pattern flat = Pattern.compile(Pattern.quote(prefix) + "(?:up|down)\\.(\\d+)");
    return meter.rows().stream()
        .map(flat::matcher)
        .filter(Matcher::matches)
        .map(row -> Long.valueOf(row.group(1)))
        .distinct()
        .sorted()
        .toList();
  }

  /** Device memory of this size holds any wanted copy. */
  static long room(Meter meter, String prefix) {
    return sizes(meter, prefix).stream().reduce((long) PINNED_BYTES, Math::max);
  }

  void flat(String prefix, Arrays library) {
    for (long bytes : sizes(meter, prefix)) {
      arrays(prefix + "%s." + bytes, (int) (bytes / Float.BYTES), library);
    }
  }

  /** {@code rows} names both rows, with {@code %s} for the direction. */
  void arrays(String rows, int floats, Arrays library) {
    pair(
        rows,
        () -> {
          if (from.length < floats) {
            from = new float[floats];
            to = new float[floats];
          }
          measure(
              rows,
              library.route(from, to, floats),
              FloatBuffer.wrap(from, 0, floats),
              FloatBuffer.wrap(to, 0, floats));
        });
  }

  void buffers(String rows, Supplier<ByteBuffer> allocator, Buffers library) {
    pair(
        rows,
        () -> {
          ByteBuffer sent = allocator.get().order(ByteOrder.nativeOrder());
          ByteBuffer back = allocator.get().order(ByteOrder.nativeOrder());
          measure(rows, library.route(sent, back), sent.asFloatBuffer(), back.asFloatBuffer());
          meter.verify(rows.formatted("down"), sent.equals(back));
        });
  }

  /** Times copies from one nested array and into another, of the same shape. */
  <A> void nested(
      String rows,
      Supplier<A[]> filled,
      Supplier<A[]> empty,
      Consumer<A[]> up,
      Consumer<A[]> down) {
    pair(
        rows,
        () -> {
          A[] sent = filled.get();
          A[] back = empty.get();
          time(rows, new Route(() -> up.accept(sent), () -> down.accept(back)), false);
          verify(rows, Objects.deepEquals(sent, back));
        });
  }

  /** A {@code byte[]} from its second element on, whose length is a multiple of nothing. */
  static ByteBuffer oddBuffer() {
    return ByteBuffer.wrap(new byte[SHAPED_BYTES + 4], 1, SHAPED_BYTES + 3).slice();
  }

  /** Runs {@code body} if either direction is wanted. */
  void pair(String rows, Runnable body) {
    meter.row(body, rows.formatted("up"), rows.formatted("down"));
  }

  private void measure(String rows, Route route, FloatBuffer sent, FloatBuffer back) {
    // New values for each row, so that an earlier row's can't pass for them.
    seed++;
    float[] pattern = new float[Math.min(sent.limit(), 100_003)];
    for (int i = 0; i < pattern.length; i++) {
      pattern[i] = (float) (i + seed);
    }
    for (int i = 0; i < sent.limit(); i += pattern.length) {
      sent.put(i, pattern, 0, Math.min(pattern.length, sent.limit() - i));
    }
    time(rows, route, sent.limit() < (1 << 20) / Float.BYTES);
    verify(rows, sent.equals(back));
  }

  private void time(String rows, Route route, boolean small) {
    // A library may return before its upload ends. Only small ones are timed as a stream.
    Runnable whole =
        () -> {
          route.up().run();
          finish.run();
        };
    meter.time(rows.formatted("up"), small ? route.up() : whole, 1, finish);
    meter.time(rows.formatted("down"), route.down(), 1, finish);
  }

  private void verify(String rows, boolean right) {
    meter.verify(rows.formatted("up"), right);
    meter.verify(rows.formatted("down"), right);
  }
}
