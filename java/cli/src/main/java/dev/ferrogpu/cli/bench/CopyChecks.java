package dev.ferrogpu.cli.bench;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.cli.bench.Check.Trial;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/** Copy rates. Each copy is timed to its end on the device. */
final class CopyChecks {
  private CopyChecks() {}

  static List<Check> all(Gpu gpu) {
    // Two copies on each side must fit a small heap and a small card.
    long room = Math.min(Runtime.getRuntime().maxMemory() / 8, gpu.device().maxAllocation() / 2);
    int large = (int) Long.highestOneBit(Math.max(Math.min(64 << 20, room), 2 << 20));
    List<Check> checks = new ArrayList<>();
    for (int bytes : new int[] {4 << 10, 1 << 20, large}) {
      addBothWays(checks, "Array", bytes, any -> ByteBuffer.allocate(bytes));
    }
    addBothWays(checks, "Pinned", large, scope -> scope.pinned(large).buffer());
    checks.add(new Check("Within the device, " + size(large), scope -> within(scope, large)));
    return checks;
  }

  private static void addBothWays(
      List<Check> checks, String kind, int bytes, Function<Gpu, ByteBuffer> host) {
    checks.add(new Check(kind + " upload, " + size(bytes), gpu -> copy(gpu, host, true)));
    checks.add(new Check(kind + " download, " + size(bytes), gpu -> copy(gpu, host, false)));
  }

  private static Trial copy(Gpu gpu, Function<Gpu, ByteBuffer> host, boolean upload) {
    ByteBuffer sent = noise(host.apply(gpu));
    ByteBuffer back = host.apply(gpu);
    ByteMemory memory = gpu.bytes(sent.capacity());
    Runnable up =
        () -> {
          memory.upload(sent.duplicate());
          gpu.synchronize();
        };
    Runnable down = () -> memory.download(back.duplicate());
    if (!upload) {
      up.run();
    }
    return new Trial(
        upload ? up : down,
        () -> {
          if (upload) {
            down.run();
          }
          return sent.equals(back);
        },
        seconds -> rate(sent.capacity(), seconds));
  }

  private static Trial within(Gpu gpu, int bytes) {
    ByteBuffer sent = noise(ByteBuffer.allocate(bytes));
    ByteMemory from = gpu.upload(sent.array());
    ByteMemory to = gpu.bytes(bytes);
    return new Trial(
        () -> to.copyFrom(from),
        () -> ByteBuffer.wrap(to.download()).equals(sent),
        seconds -> rate(bytes, seconds));
  }

  private static ByteBuffer noise(ByteBuffer buffer) {
    SplittableRandom random = new SplittableRandom();
    for (int at = 0; at < buffer.capacity(); at += Long.BYTES) {
      buffer.putLong(at, random.nextLong());
    }
    return buffer;
  }

  private static String rate(int bytes, double seconds) {
    return Check.format("%8.2f GB/s %s", bytes / seconds / 1e9, Check.duration(seconds));
  }

  private static String size(int bytes) {
    return bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB";
  }
}
