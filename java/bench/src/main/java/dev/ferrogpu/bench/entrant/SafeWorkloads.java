package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.Copies.SHAPED_BYTES;
import static dev.ferrogpu.bench.entrant.Copies.SHAPED_FLOATS;
import static dev.ferrogpu.bench.entrant.Jobs.SIDE;
import static dev.ferrogpu.bench.entrant.Workloads.ROW;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.LongMemory;
import dev.ferrogpu.TexelFormat;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The calls of programs that only the safe API has. */
final class SafeWorkloads {
  private static final long FILLED_BYTES = 512 << 20;

  private final Meter meter;
  private final String prefix;
  private final Gpu gpu;

  SafeWorkloads(Meter meter, String api, Gpu gpu) {
    this.meter = meter;
    this.gpu = gpu;
    prefix = api + "use.";
  }

  void run() {
    meter.row(() -> future(prefix + "future"), prefix + "future");
    meter.row(() -> fills(prefix + "fill."), prefix + "fill.floats", prefix + "fill.longs");
    if (meter.wantsAny(prefix + "up.rows.") || meter.wantsAny(prefix + "down.rows.")) {
      nestedArrays();
    }
  }

  private void future(String id) {
    float[] from = Workloads.ramp(256, 1);
    float[] to = new float[from.length];
    try (FloatMemory memory = gpu.upload(from)) {
      meter.time(id, () -> memory.downloadAsync(to).join(), 1, () -> {});
    }
    meter.verify(id, Arrays.equals(from, to));
  }

  /** The long's halves differ, so that it can't be filled as two equal ints. */
  private void fills(String id) {
    long wide = 0x1_0000_0002L;
    try (LongMemory longs = gpu.longs(FILLED_BYTES / Long.BYTES)) {
      FloatMemory floats = longs.asFloats();
      LongMemory last = longs.slice(longs.length() - 1, 1L);
      meter.time(id + "floats", () -> floats.fill(1.5f), 1, gpu::synchronize);
      meter.verify(id + "floats", last.asFloats().download()[1] == 1.5f);
      meter.time(id + "longs", () -> longs.fill(wide), 1, gpu::synchronize);
      meter.verify(id + "longs", last.download()[0] == wide);
    }
  }

  private void nestedArrays() {
    int rows = SHAPED_FLOATS / ROW;
    int side = (int) Math.sqrt(rows);
    Copies copies = new Copies(meter, gpu.stream()::synchronize);
    try (ByteMemory bytes = gpu.bytes((long) SHAPED_BYTES);
        Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, SIDE, SIDE))) {
      FloatMemory floats = bytes.asFloats();
      copies.nested(
          prefix + "%s.rows.bytes",
          () -> randomBytes(rows, 4 * ROW),
          () -> new byte[rows][4 * ROW],
          from -> bytes.upload(from),
          to -> bytes.download(to));
      copies.nested(
          prefix + "%s.rows.3d",
          () ->
              Stream.generate(() -> Workloads.rows(side, ROW))
                  .limit(side)
                  .toArray(float[][][]::new),
          () -> new float[side][side][ROW],
          from -> floats.upload(from),
          to -> floats.download(to));
      copies.nested(
          prefix + "%s.rows.image",
          () -> Workloads.rows(SIDE, SIDE),
          () -> new float[SIDE][SIDE],
          from -> image.upload(from),
          to -> image.download(to));
    }
  }

  private static byte[][] randomBytes(int rows, int length) {
    SplittableRandom random = new SplittableRandom(1);
    byte[][] bytes = new byte[rows][length];
    Arrays.stream(bytes).forEach(random::nextBytes);
    return bytes;
  }
}
