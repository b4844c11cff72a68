package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArrayRuleNatives;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The calls that give several views. */
final class Views {
  /** Each view takes memory on the host, even along an axis that takes none on the device. */
  private static final long MOST = 1 << 20;

  private Views() {}

  static List<GpuArray> unstack(GpuArray array, int axis) {
    GpuArray rows = array.moveAxis(axis, 0);
    long count = rows.shape()[0];
    if (count > MOST) {
      throw new IllegalArgumentException(
          "unstack gives up to 2^20 views, and axis %d has the length %d".formatted(axis, count));
    }
    return LongStream.range(0, count).mapToObj(rows::get).toList();
  }

  static List<GpuArray> broadcast(GpuArray... operands) {
    long[] shape =
        Stream.of(operands).map(GpuArray::shape).reduce(new long[0], ArrayRuleNatives::broadcast);
    return Stream.of(operands).map(operand -> operand.broadcastTo(shape)).toList();
  }
}
