package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.await;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuInterruptedException;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Launch;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.Recording;
import dev.ferrogpu.Stream;
import dev.ferrogpu.safety.History.Call;
import dev.ferrogpu.safety.History.Change;
import dev.ferrogpu.safety.History.Effect;
import dev.ferrogpu.safety.History.PartialWrite;
import dev.ferrogpu.safety.History.Read;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One thread's seeded random calls on memory that other threads use at the same time. */
final class Contender {
  static final int BLOCKS = 2;
  static final int CELLS_IN_BLOCK = 4;

  /**
   * What the threads of one round share. The blocks are new, and so should read as zeros. Each cell
   * holds one value throughout, unless an interrupted upload has set {@code mayBeTorn}.
   */
  record Shared(
      Gpu gpu,
      Kernels kernels,
      List<Stream> streams,
      int cellLength,
      List<IntMemory> blocks,
      AtomicLong clock,
      AtomicBoolean mayBeTorn) {
    Shared(Gpu gpu, Kernels kernels, List<Stream> streams, int cellLength) {
      this(
          gpu,
          kernels,
          streams,
          cellLength,
          IntStream.range(0, BLOCKS).mapToObj(i -> gpu.ints(CELLS_IN_BLOCK * cellLength)).toList(),
          new AtomicLong(),
          new AtomicBoolean());
    }
  }

  /** Cells of one block, numbered across all blocks. */
  record Cells(int first, int count) {
    boolean overlap(Cells other) {
      return first < other.first + other.count && other.first < first + count;
    }

    @Override
    public String toString() {
      return "[" + first + ", " + (first + count) + ")";
    }
  }

  private final Shared shared;
  private final SplittableRandom random;
  private final List<Call> calls = new ArrayList<>();
  private final List<Runnable> finishing = new ArrayList<>();
  private int streamIndex;

  private final List<Runnable> operations =
      List.of(
          this::upload,
          this::upload,
          this::download,
          this::download,
          this::download,
          this::uploadAsync,
          this::downloadAsync,
          this::uploadPinned,
          this::downloadPinned,
          this::fill,
          this::fill,
          this::copy,
          this::launch,
          this::launch,
          this::launchPrepared,
          this::replay);

  Contender(Shared shared, SplittableRandom random) {
    this.shared = shared;
    this.random = random;
  }

  /**
   * Makes that many calls, and returns them once all that they download has arrived. It chooses
   * among its own operations and {@code further} ones.
   */
  List<Call> contend(int count, List<Runnable> further) {
    List<Runnable> choices = new ArrayList<>(operations);
    choices.addAll(further);
    while (calls.size() < count) {
      streamIndex = random.nextInt(shared.streams.size());
      if (random.nextInt(5) == 0) {
        // It changes nothing, and makes the calls that follow it wait side by side.
        shared.kernels.spin(stream(), 1 + random.nextInt(3), memory(cells()));
      }
      choices.get(random.nextInt(choices.size())).run();
    }
    finishing.forEach(Runnable::run);
    return calls;
  }

  /** Downloads every block. */
  List<Call> readAll() {
    for (int block = 0; block < BLOCKS; block++) {
      download(new Cells(block * CELLS_IN_BLOCK, CELLS_IN_BLOCK), false);
    }
    return calls;
  }

  private void call(String text, Supplier<Effect> call) {
    long start = shared.clock.getAndIncrement();
    Effect effect = call.get();
    long end = shared.clock.getAndIncrement();
    if (effect instanceof PartialWrite) {
      shared.mayBeTorn.set(true);
    }
    String note = effect instanceof PartialWrite ? ", interrupted" : "";
    calls.add(new Call("stream " + streamIndex + ": " + text + note, start, end, effect));
  }

  void call(String text, Runnable call, Effect effect) {
    call(
        text,
        () -> {
          call.run();
          return effect;
        });
  }

  private Stream stream() {
    return shared.streams.get(streamIndex);
  }

  Cells cells() {
    return cells(random.nextInt(3) == 0 ? CELLS_IN_BLOCK : 1 + random.nextInt(CELLS_IN_BLOCK));
  }

  Cells cells(int count) {
    int block = random.nextInt(BLOCKS);
    return new Cells(block * CELLS_IN_BLOCK + random.nextInt(CELLS_IN_BLOCK - count + 1), count);
  }

  /** They may lie in the same block, which on OpenCL makes two parts of one buffer arguments. */
  private Cells cellsApartFrom(Cells other) {
    Cells cells = cells(other.count);
    return cells.overlap(other) ? cellsApartFrom(other) : cells;
  }

  private int length(Cells cells) {
    return cells.count * shared.cellLength;
  }

  IntMemory memory(Cells cells) {
    IntMemory block = shared.blocks.get(cells.first / CELLS_IN_BLOCK);
    long offset = (long) (cells.first % CELLS_IN_BLOCK) * shared.cellLength;
    return block.slice(offset, length(cells)).on(stream());
  }

  int value() {
    return 1 + random.nextInt(9999);
  }

  private int[] values(Cells cells) {
    return IntStream.generate(this::value).limit(cells.count).toArray();
  }

  /** Repeats each value for the length of a cell. */
  private int[] spread(int[] values) {
    int[] elements = new int[values.length * shared.cellLength];
    for (int i = 0; i < values.length; i++) {
      Arrays.fill(elements, i * shared.cellLength, (i + 1) * shared.cellLength, values[i]);
    }
    return elements;
  }

  private static Change writing(Cells to, int[] values) {
    return new Change(cells -> System.arraycopy(values, 0, cells, to.first, to.count));
  }

  private static Change mixing(Cells to, Cells from, int add) {
    return new Change(cells -> Kernels.mix(cells, to.first, cells, from.first, to.count, add));
  }

  private Read reading(Cells from, int[] seen, boolean whole) {
    return new Read(from.first, shared.cellLength, seen, whole);
  }

  /** Makes a copy that is interrupted at its start or up to 3 ms later. Says if it still ended. */
  private boolean survivesAnInterrupt(Runnable copy) {
    Thread self = Thread.currentThread();
    long delay = random.nextInt(-500_000, 3_000_000);
    CompletableFuture<Void> interrupt =
        CompletableFuture.runAsync(
            () -> {
              LockSupport.parkNanos(delay);
              self.interrupt();
            },
            delay < 0 ? Runnable::run : Checks.NEW_THREAD);
    try {
      copy.run();
      return true;
    } catch (GpuInterruptedException e) {
      return false;
    } finally {
      await(interrupt);
      Thread.interrupted();
    }
  }

  private boolean ends(Runnable copy, boolean interrupt) {
    if (interrupt) {
      return survivesAnInterrupt(copy);
    }
    copy.run();
    return true;
  }

  private void upload() {
    Cells to = cells();
    int[] values = values(to);
    int[] elements = spread(values);
    call(
        "upload " + to + " " + Arrays.toString(values),
        () ->
            ends(() -> memory(to).upload(elements), random.nextBoolean())
                ? writing(to, values)
                : new PartialWrite(to.first, values));
    Arrays.fill(elements, -1);
  }

  private void download() {
    download(cells(), random.nextInt(4) == 0);
  }

  private void download(Cells from, boolean interrupt) {
    int[] seen = new int[length(from)];
    Arrays.fill(seen, History.UNWRITTEN);
    call(
        "download " + from,
        () -> reading(from, seen, ends(() -> memory(from).download(seen), interrupt)));
  }

  /** Runs the work after this thread's last call. */
  void finishLater(Runnable work) {
    finishing.add(work);
  }

  private void finishLater(CompletableFuture<?> future) {
    finishLater(() -> await(future));
  }

  private void uploadAsync() {
    Cells to = cells();
    int[] values = values(to);
    int[] elements = spread(values);
    call(
        "uploadAsync " + to + " " + Arrays.toString(values),
        () -> finishLater(memory(to).uploadAsync(elements)),
        writing(to, values));
    Arrays.fill(elements, -1);
  }

  private void downloadAsync() {
    Cells from = cells();
    int[] seen = new int[length(from)];
    call(
        "downloadAsync " + from,
        () -> finishLater(memory(from).downloadAsync(seen)),
        reading(from, seen, true));
  }

  private void uploadPinned() {
    Cells to = cells();
    int[] values = values(to);
    PinnedMemory pinned = shared.gpu.pinned(4L * length(to));
    pinned.buffer().asIntBuffer().put(spread(values));
    boolean async = random.nextBoolean();
    call(
        (async ? "uploadAsync" : "upload") + " pinned " + to + " " + Arrays.toString(values),
        async ? () -> finishLater(memory(to).uploadAsync(pinned)) : () -> memory(to).upload(pinned),
        writing(to, values));
  }

  private void downloadPinned() {
    Cells from = cells();
    int[] seen = new int[length(from)];
    PinnedMemory pinned = shared.gpu.pinned(4L * seen.length);
    boolean async = random.nextBoolean();
    call(
        (async ? "downloadAsync" : "download") + " pinned " + from,
        async
            ? () -> finishLater(memory(from).downloadAsync(pinned))
            : () -> memory(from).download(pinned),
        reading(from, seen, true));
    finishing.add(() -> pinned.buffer().asIntBuffer().get(seen));
  }

  private void fill() {
    Cells to = cells();
    int value = value();
    call(
        "fill " + to + " " + value,
        () -> memory(to).fill(value),
        new Change(cells -> Arrays.fill(cells, to.first, to.first + to.count, value)));
  }

  private void copy() {
    Cells to = cells();
    Cells from = cells(to.count);
    call(
        "copy " + to + " from " + from,
        () -> memory(to).copyFrom(memory(from)),
        new Change(cells -> System.arraycopy(cells, from.first, cells, to.first, to.count)));
  }

  private void launch() {
    Cells to = cells();
    Cells from = cellsApartFrom(to);
    int add = value();
    call(
        "mix " + to + " from " + from + " + " + add,
        () -> shared.kernels.mix(stream(), memory(to), memory(from), add),
        mixing(to, from, add));
  }

  private Launch prepare(Cells to, Cells from, int add) {
    int length = length(to);
    return shared.kernels.mix.prepare(Grid.of(length), memory(to), memory(from), length, add);
  }

  private void launchPrepared() {
    Cells to = cells();
    Cells from = cellsApartFrom(to);
    int add = value();
    try (Launch launch = prepare(to, from, add)) {
      call(
          "prepared mix " + to + " from " + from + " + " + add,
          () -> launch.run(stream()),
          mixing(to, from, add));
    }
  }

  /** No other thread may see the memory between the two launches. */
  private void replay() {
    Cells first = cells();
    Cells second = cellsApartFrom(first);
    int add = value();
    try (Launch there = prepare(first, second, add);
        Launch back = prepare(second, first, add);
        Recording both = shared.gpu.record(steps -> List.of(there, back).forEach(steps::add))) {
      call(
          "replay mix " + first + " from " + second + " and back + " + add,
          () -> both.replay(stream()),
          new Change(
              mixing(first, second, add).change().andThen(mixing(second, first, add).change())));
    }
  }
}
