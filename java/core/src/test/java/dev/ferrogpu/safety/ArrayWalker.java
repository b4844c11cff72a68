package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;
import dev.ferrogpu.safety.Walker.Mirror;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The array calls of a {@link Walker}, on the same memory as its other calls.
 *
 * <p>A result is read only some calls later. By then this walker, or one that the memory was handed
 * to, has often overwritten or closed part or all of what the result was made from.
 */
final class ArrayWalker {
  /** A range of one of the walker's allocations, and an array over it. */
  private record Part(GpuArray array, Mirror whole, Mirror range) {
    int length() {
      return range.length;
    }

    int[] expected() {
      return range.expected();
    }
  }

  private static final int MOST_RESULTS = 5;
  private static final int MOST_INDICES = 64;

  private final GpuArrays arrays;
  private final SplittableRandom random;
  private final Supplier<Mirror> mirrors;

  /** Each alignment of each operand needs its own kernel, and a processor compiles slowly. */
  private final int alignment;

  private final List<Runnable> checks = new ArrayList<>();

  private final List<Runnable> operations =
      List.of(
          this::assignANumber,
          this::assignAView,
          this::assignInSteps,
          this::assignAPendingStep,
          this::scatter,
          this::scatterAdd,
          this::scatterOutOfRange,
          this::copy,
          this::copy,
          this::subtract,
          this::subtract,
          this::overwriteAResult,
          this::sort,
          this::cumsum,
          this::take,
          this::filter,
          this::checkAResult);

  ArrayWalker(Gpu gpu, SplittableRandom random, Supplier<Mirror> mirrors) {
    this.random = random;
    this.mirrors = mirrors;
    arrays = GpuArrays.of(gpu);
    alignment = gpu.device().kind() == DeviceInfo.Kind.CPU ? 16 : 1;
  }

  /** Makes one random call. */
  void step() {
    operations.get(random.nextInt(operations.size())).run();
    while (checks.size() > MOST_RESULTS) {
      checkAResult();
    }
  }

  void checkAllResults() {
    while (!checks.isEmpty()) {
      checkAResult();
    }
  }

  /** Takes any of them, so that some are read at once and some stay for long. */
  private void checkAResult() {
    if (!checks.isEmpty()) {
      checks.remove(random.nextInt(checks.size())).run();
    }
  }

  /** Half of the results are released, and the others are forgotten. */
  private void checkLater(String name, GpuArray result, int[] expected) {
    checks.add(
        () -> {
          assertArrayEquals(expected, result.toInts(), name);
          if (random.nextBoolean()) {
            result.release();
          }
        });
  }

  private int lengthUpTo(int most) {
    return random.nextBoolean() ? most : random.nextInt(most + 1);
  }

  /** The array is either over a slice of the memory, or a view of an array over all of it. */
  private Part part(Mirror whole, int length) {
    int offset = random.nextInt(whole.length - length + 1) / alignment * alignment;
    Mirror range = new Mirror(whole.memory.slice(offset, length), whole.model, offset);
    GpuArray array =
        random.nextBoolean()
            ? arrays.wrap(range.memory)
            : arrays.wrap(whole.memory).get(Index.range(offset, offset + length));
    return new Part(array, whole, range);
  }

  private Part part() {
    Mirror whole = mirrors.get();
    return part(whole, lengthUpTo(whole.length));
  }

  /**
   * Returns a part no longer than the other, which often lies in the same memory and overlaps it.
   */
  private Part partNear(Part other, int length) {
    Mirror whole = mirrors.get();
    return part(whole.length >= length ? whole : other.whole, length);
  }

  private int[] positions(Part in) {
    int count = random.nextInt(Math.min(in.length(), MOST_INDICES) + 1);
    return count == 0 ? new int[0] : random.ints(count, 0, in.length()).toArray();
  }

  private void assignANumber() {
    Part to = part();
    int value = random.nextInt();
    to.array.assign(value);
    to.range.expect(Checks.repeated(value, to.length()));
  }

  private void assignAView() {
    Part to = part();
    Part from = partNear(to, to.length());
    to.array.assign(from.array);
    to.range.expect(from.expected());
  }

  private void assignInSteps() {
    Part to = part();
    int step = new int[] {-1, 2, -3}[random.nextInt(3)];
    int[] positions =
        IntStream.iterate(
                step > 0 ? 0 : to.length() - 1, i -> i >= 0 && i < to.length(), i -> i + step)
            .toArray();
    Part from = partNear(to, positions.length);
    to.array.get(Index.ALL.step(step)).assign(from.array);
    deposit(to, positions, from.expected(), false);
  }

  /** The step reads the target, and must keep its value after it has been written there. */
  private void assignAPendingStep() {
    Part to = part();
    Part other = partNear(to, to.length());
    int[] expected = difference(to, other);
    GpuArray step = to.array.minus(other.array);
    to.array.assign(step);
    to.range.expect(expected);
    checkLater("an assigned difference", step, expected);
  }

  /** The positions differ, since it is left open which value stays at one that repeats. */
  private void scatter() {
    Part to = part();
    int[] positions = Arrays.stream(positions(to)).distinct().toArray();
    Part from = partNear(to, positions.length);
    to.array.scatter(arrays.array(positions), from.array);
    deposit(to, positions, from.expected(), false);
  }

  private void scatterAdd() {
    Part to = part();
    int[] positions = positions(to);
    Part from = partNear(to, positions.length);
    to.array.scatterAdd(arrays.array(positions), from.array);
    deposit(to, positions, from.expected(), true);
  }

  /** The model stays as it is, so a refused call that had an effect shows later. */
  private void scatterOutOfRange() {
    Part to = part();
    int[] positions = positions(to);
    if (positions.length > 0) {
      positions[random.nextInt(positions.length)] = to.length();
      GpuArray values = partNear(to, positions.length).array;
      assertRefused(
          IllegalArgumentException.class,
          "index " + to.length(),
          () -> to.array.scatter(arrays.array(positions), values));
    }
  }

  private static void deposit(Part to, int[] positions, int[] values, boolean adding) {
    for (int i = 0; i < positions.length; i++) {
      int at = to.range.offset + positions[i];
      to.range.model[at] = values[i] + (adding ? to.range.model[at] : 0);
    }
  }

  private void copy() {
    Part from = part();
    checkLater("a copy", from.array.copy(), from.expected());
  }

  private static int[] difference(Part left, Part right) {
    int[] values = left.expected();
    Arrays.setAll(values, i -> values[i] - right.range.model[right.range.offset + i]);
    return values;
  }

  /** Only a view of the step is kept, so it may be computed in part. */
  private void subtract() {
    Part left = part();
    Part right = partNear(left, left.length());
    int from = (left.length() - lengthUpTo(left.length())) / alignment * alignment;
    checkLater(
        "a difference",
        left.array.minus(right.array).get(Index.from(from)),
        Arrays.copyOfRange(difference(left, right), from, left.length()));
  }

  /** A write to a copy shows neither in its source nor in a copy that was made of it before. */
  private void overwriteAResult() {
    Part from = part();
    GpuArray copy = from.array.copy();
    checkLater("a copy of a copy", copy.copy(), from.expected());
    int length = lengthUpTo(from.length());
    int value = random.nextInt();
    if (random.nextBoolean()) {
      copy.get(Index.until(length)).assign(value);
    } else {
      copy.memory().asInts().slice(0, length).fill(value);
    }
    int[] expected = from.expected();
    Arrays.fill(expected, 0, length, value);
    checkLater("an overwritten copy", copy, expected);
  }

  private void sort() {
    Part from = part();
    checkLater("a sort", from.array.sort(), Arrays.stream(from.expected()).sorted().toArray());
  }

  private void cumsum() {
    Part from = part();
    long[] expected = Arrays.stream(from.expected()).asLongStream().toArray();
    for (int i = 1; i < expected.length; i++) {
      expected[i] += expected[i - 1];
    }
    GpuArray sums = from.array.cumsum();
    checks.add(() -> assertArrayEquals(expected, sums.toLongs(), "a cumsum"));
  }

  private void take() {
    Part from = part();
    int[] positions = positions(from);
    checkLater(
        "a take",
        from.array.take(arrays.array(positions), 0),
        Arrays.stream(positions)
            .map(position -> from.range.model[from.range.offset + position])
            .toArray());
  }

  private void filter() {
    Part from = part();
    checkLater(
        "a filter",
        from.array.filter(from.array.greater(0)),
        Arrays.stream(from.expected()).filter(value -> value > 0).toArray());
  }
}
