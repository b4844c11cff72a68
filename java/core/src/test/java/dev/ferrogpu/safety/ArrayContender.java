package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Contender.BLOCKS;
import static dev.ferrogpu.safety.Contender.CELLS_IN_BLOCK;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;
import dev.ferrogpu.safety.Contender.Cells;
import dev.ferrogpu.safety.History.Change;
import dev.ferrogpu.safety.History.Result;
import dev.ferrogpu.safety.History.Write;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The array calls of a {@link Contender}. An array has a row for each cell, so a call along the
 * first axis treats each lane by itself, as {@link History} needs.
 *
 * <p>Each call in the history is a single array call. Its result is read only after the thread's
 * last call, and must still show the cells as they were at one moment of the call that made it.
 */
final class ArrayContender {
  private final Contender contender;
  private final Contender.Shared shared;
  private final List<GpuArray> blocks;
  private final SplittableRandom random;
  private final GpuArrays arrays;

  ArrayContender(
      Contender contender,
      Contender.Shared shared,
      List<GpuArray> blocks,
      SplittableRandom random) {
    this.contender = contender;
    this.shared = shared;
    this.blocks = blocks;
    this.random = random;
    arrays = GpuArrays.of(shared.gpu());
  }

  /** Returns an array over each block, for all threads to share. */
  static List<GpuArray> wrapBlocks(Contender.Shared shared) {
    GpuArrays arrays = GpuArrays.of(shared.gpu());
    return shared.blocks().stream()
        .map(block -> arrays.wrap(block, DType.INT32, CELLS_IN_BLOCK, shared.cellLength()))
        .toList();
  }

  List<Runnable> operations() {
    return List.of(
        this::assignANumber,
        this::assignANumber,
        this::assignAView,
        this::assignInSteps,
        this::assignAPendingStep,
        this::scatter,
        this::scatterAdd,
        this::setByAMask,
        this::download,
        this::copy,
        this::copy,
        this::subtract,
        this::sort,
        this::variance,
        this::cumsum,
        this::take,
        this::filter);
  }

  /** Returns a view of the array that all threads share, or a new array over the same memory. */
  private GpuArray array(Cells cells) {
    if (random.nextBoolean()) {
      return arrays.wrap(contender.memory(cells), DType.INT32, cells.count(), shared.cellLength());
    }
    int first = cells.first() % CELLS_IN_BLOCK;
    return blocks
        .get(cells.first() / CELLS_IN_BLOCK)
        .get(Index.range(first, first + cells.count()));
  }

  private Cells wholeBlock() {
    return contender.cells(CELLS_IN_BLOCK);
  }

  /** Returns so many positions in a block, which may repeat. */
  private int[] positions(int count) {
    return random.ints(count, 0, CELLS_IN_BLOCK).toArray();
  }

  private static int[] valuesOf(Cells from, int[] cells) {
    return Arrays.copyOfRange(cells, from.first(), from.first() + from.count());
  }

  private static int[] valuesAt(Cells block, int[] positions, int[] cells) {
    return Arrays.stream(positions).map(position -> cells[block.first() + position]).toArray();
  }

  /** The change reads all of its source before it writes, since the two may overlap. */
  private static Change depositing(Cells block, int[] positions, Cells from, boolean adding) {
    return new Change(
        cells -> {
          int[] values = valuesOf(from, cells);
          for (int i = 0; i < values.length; i++) {
            int cell = block.first() + positions[i];
            cells[cell] = values[i] + (adding ? cells[cell] : 0);
          }
        });
  }

  private void assignANumber() {
    Cells to = contender.cells();
    GpuArray target = array(to);
    int value = contender.value();
    contender.call(
        "assign " + to + " " + value,
        () -> target.assign(value),
        new Change(cells -> Arrays.fill(cells, to.first(), to.first() + to.count(), value)));
  }

  private void assignAView() {
    Cells to = contender.cells();
    Cells from = contender.cells(to.count());
    GpuArray target = array(to);
    GpuArray source = array(from);
    contender.call(
        "assign " + to + " from " + from,
        () -> target.assign(source),
        depositing(to, IntStream.range(0, to.count()).toArray(), from, false));
  }

  /** Writes every cell backwards, or every second one in either direction. */
  private void assignInSteps() {
    int step = new int[] {-1, -1, 2, -2}[random.nextInt(4)];
    int[] positions =
        IntStream.iterate(
                step > 0 ? 0 : CELLS_IN_BLOCK - 1, i -> i >= 0 && i < CELLS_IN_BLOCK, i -> i + step)
            .toArray();
    Cells to = wholeBlock();
    Cells from = contender.cells(positions.length);
    GpuArray target = array(to).get(Index.ALL.step(step));
    GpuArray source = array(from);
    contender.call(
        "assign " + to + " in steps of " + step + " from " + from,
        () -> target.assign(source),
        depositing(to, positions, from, false));
  }

  /** These are two calls. The second writes what the first saw, whatever came between them. */
  private void assignAPendingStep() {
    Cells to = contender.cells();
    GpuArray target = array(to);
    int[] seen = rows(to.count());
    GpuArray step = subtract(to, seen);
    contender.call(
        "assign " + to + " from that difference",
        () -> target.assign(step),
        new Write(to.first(), shared.cellLength(), seen));
  }

  /** The positions differ, since it is left open which value stays at one that repeats. */
  private void scatter() {
    int first = random.nextInt(CELLS_IN_BLOCK);
    scatter(new int[] {first, (first + random.nextInt(1, CELLS_IN_BLOCK)) % CELLS_IN_BLOCK}, false);
  }

  private void scatterAdd() {
    scatter(positions(3), true);
  }

  private void scatter(int[] positions, boolean adding) {
    Cells to = wholeBlock();
    Cells from = contender.cells(positions.length);
    GpuArray target = array(to);
    GpuArray indices = arrays.array(positions);
    GpuArray values = array(from);
    contender.call(
        (adding ? "scatterAdd " : "scatter ")
            + to
            + " at "
            + Arrays.toString(positions)
            + " from "
            + from,
        adding ? () -> target.scatterAdd(indices, values) : () -> target.scatter(indices, values),
        depositing(to, positions, from, adding));
  }

  private void setByAMask() {
    Cells to = wholeBlock();
    int[] positions = Arrays.stream(positions(3)).distinct().sorted().toArray();
    Cells from = contender.cells(positions.length);
    GpuArray target = array(to);
    GpuArray mask = mask(positions);
    GpuArray values = array(from);
    contender.call(
        "set " + to + " at " + Arrays.toString(positions) + " from " + from,
        () -> target.set(mask, values),
        depositing(to, positions, from, false));
  }

  private GpuArray mask(int[] positions) {
    boolean[] chosen = new boolean[CELLS_IN_BLOCK];
    Arrays.stream(positions).forEach(position -> chosen[position] = true);
    return arrays.array(chosen);
  }

  private int[] rows(int count) {
    return new int[count * shared.cellLength()];
  }

  /** Makes the call now, and later has {@code reader} turn its result into {@code seen}. */
  private GpuArray compute(
      String text,
      Supplier<GpuArray> call,
      Function<GpuArray, int[]> reader,
      int[] seen,
      BiPredicate<int[], int[]> explains) {
    AtomicReference<GpuArray> result = new AtomicReference<>();
    contender.call(
        text, () -> result.set(call.get()), new Result(shared.cellLength(), seen, explains));
    contender.finishLater(
        () -> {
          int[] elements = reader.apply(result.get());
          assertEquals(seen.length, elements.length, "the size of " + text);
          System.arraycopy(elements, 0, seen, 0, seen.length);
        });
    return result.get();
  }

  private GpuArray compute(
      String text, Supplier<GpuArray> call, int[] seen, UnaryOperator<int[]> expected) {
    return compute(
        text,
        call,
        GpuArray::toInts,
        seen,
        (cells, lane) -> Arrays.equals(expected.apply(cells), lane));
  }

  private void download() {
    Cells from = contender.cells();
    GpuArray source = array(from);
    int[] seen = rows(from.count());
    contender.call(
        "copyTo " + from,
        () -> source.copyTo(seen),
        new History.Read(from.first(), shared.cellLength(), seen, true));
  }

  private void copy() {
    Cells from = contender.cells();
    compute(
        "copy() " + from, array(from)::copy, rows(from.count()), cells -> valuesOf(from, cells));
  }

  private void subtract() {
    Cells from = contender.cells();
    subtract(from, rows(from.count()));
  }

  /** Subtracts the cells at the same place in the next block. */
  private GpuArray subtract(Cells left, int[] seen) {
    Cells right =
        new Cells((left.first() + CELLS_IN_BLOCK) % (BLOCKS * CELLS_IN_BLOCK), left.count());
    GpuArray a = array(left);
    GpuArray b = array(right);
    return compute(
        left + " minus " + right,
        () -> a.minus(b),
        seen,
        cells ->
            IntStream.range(0, left.count())
                .map(i -> cells[left.first() + i] - cells[right.first() + i])
                .toArray());
  }

  /**
   * All elements are sorted as one line, as short lines would take a single pass. That mixes the
   * lanes, so the result can be judged only if all of them are alike.
   */
  private void sort() {
    Cells from = wholeBlock();
    compute(
        "sort " + from,
        array(from).flatten()::sort,
        GpuArray::toInts,
        rows(from.count()),
        (cells, lane) ->
            shared.mayBeTorn().get()
                || Arrays.equals(Arrays.stream(valuesOf(from, cells)).sorted().toArray(), lane));
  }

  /** The history holds ints, so it gets the rounded root of each variance. */
  private void variance() {
    Cells from = wholeBlock();
    GpuArray source = array(from);
    compute(
        "the root of the variance of " + from,
        () -> source.variance(0),
        result -> Arrays.stream(result.toDoubles()).mapToInt(v -> (int) Math.sqrt(v)).toArray(),
        rows(1),
        (cells, lane) -> isDeviationOf(valuesOf(from, cells), lane[0]));
  }

  /** The margin allows for a device on which float32 stands in for float64. */
  private static boolean isDeviationOf(int[] values, int seen) {
    double mean = Arrays.stream(values).average().orElseThrow();
    double squares = Arrays.stream(values).mapToDouble(v -> (v - mean) * (v - mean)).sum();
    double deviation = Math.sqrt(squares / values.length);
    return Math.abs(seen - deviation) <= 1.5 + 1e-5 * (Math.abs(mean) + deviation);
  }

  /** The sums run through all lanes, and their differences give the elements back. */
  private void cumsum() {
    Cells from = contender.cells();
    GpuArray source = array(from).flatten();
    compute(
        "the differences of the cumsum of " + from,
        () -> source.cumsum(0),
        result -> differences(result.toLongs()),
        rows(from.count()),
        (cells, lane) -> Arrays.equals(valuesOf(from, cells), lane));
  }

  private static int[] differences(long[] sums) {
    int[] differences = new int[sums.length];
    Arrays.setAll(differences, i -> (int) (sums[i] - (i == 0 ? 0 : sums[i - 1])));
    return differences;
  }

  private void take() {
    Cells from = wholeBlock();
    int[] positions = positions(3);
    GpuArray source = array(from);
    GpuArray indices = arrays.array(positions);
    compute(
        "take " + Arrays.toString(positions) + " of " + from,
        () -> source.take(indices, 0),
        rows(positions.length),
        cells -> valuesAt(from, positions, cells));
  }

  private void filter() {
    Cells from = wholeBlock();
    int[] positions = Arrays.stream(positions(3)).distinct().sorted().toArray();
    GpuArray source = array(from);
    GpuArray mask = mask(positions);
    compute(
        "filter " + Arrays.toString(positions) + " of " + from,
        () -> source.filter(mask),
        rows(positions.length),
        cells -> valuesAt(from, positions, cells));
  }
}
