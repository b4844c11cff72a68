package dev.ferrogpu.safety;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The calls that several threads made on shared memory, and a search for an order that explains
 * what they saw. In that order each call is one step, and a call that returned before another began
 * comes first. This is known as linearizability.
 *
 * <p>The memory is a row of equally long cells, and each call treats whole cells. So the elements
 * at one position of every cell, a lane, form a small memory of their own. All lanes must fit the
 * same order, and a lane is looked at only if some reader saw it differ from the lane before it.
 */
final class History {
  /** What a reader's array holds where an interrupted download didn't write. */
  static final int UNWRITTEN = 0x7ead_beef;

  /** What a call does to one lane. */
  sealed interface Effect {
    /** Returns what the lane's cells may hold afterwards: nothing if the call can't come now. */
    List<int[]> after(int[] cells, int lane);
  }

  /** A change that happened whole. */
  record Change(Consumer<int[]> change) implements Effect {
    @Override
    public List<int[]> after(int[] cells, int lane) {
      int[] changed = cells.clone();
      change.accept(changed);
      return List.of(changed);
    }
  }

  /** An interrupted upload, which wrote any of its elements or none. */
  @SuppressWarnings("ArrayRecordComponent") // Effects are never compared.
  record PartialWrite(int firstCell, int[] values) implements Effect {
    @Override
    public List<int[]> after(int[] cells, int lane) {
      List<int[]> outcomes = new ArrayList<>();
      for (int written = 0; written < 1 << values.length; written++) {
        int[] changed = cells.clone();
        for (int i = 0; i < values.length; i++) {
          if ((written >> i & 1) != 0) {
            changed[firstCell + i] = values[i];
          }
        }
        outcomes.add(changed);
      }
      return outcomes;
    }
  }

  /** A write of elements that may differ from lane to lane. */
  @SuppressWarnings("ArrayRecordComponent") // Effects are never compared.
  record Write(int firstCell, int cellLength, int[] elements) implements Effect {
    @Override
    public List<int[]> after(int[] cells, int lane) {
      int[] changed = cells.clone();
      int[] values = laneOf(elements, cellLength, lane);
      System.arraycopy(values, 0, changed, firstCell, values.length);
      return List.of(changed);
    }
  }

  /** A call that changes nothing, and whose outcome has rows as long as a cell. */
  sealed interface Observation extends Effect {
    int cellLength();

    int[] seen();
  }

  /** What a call computed. {@code explains} gets one lane of the cells and of what was seen. */
  @SuppressWarnings("ArrayRecordComponent") // Effects are never compared.
  record Result(int cellLength, int[] seen, BiPredicate<int[], int[]> explains)
      implements Observation {
    @Override
    public List<int[]> after(int[] cells, int lane) {
      return explains.test(cells, laneOf(seen, cellLength, lane)) ? List.of(cells) : List.of();
    }

    @Override
    public String toString() {
      return runsOf(this, 0);
    }
  }

  /** A download. One that was interrupted may have left elements {@link #UNWRITTEN}. */
  @SuppressWarnings("ArrayRecordComponent") // Effects are never compared.
  record Read(int firstCell, int cellLength, int[] seen, boolean whole) implements Observation {
    @Override
    public List<int[]> after(int[] cells, int lane) {
      for (int i = lane; i < seen.length; i += cellLength) {
        if (seen[i] != cells[firstCell + i / cellLength] && (whole || seen[i] != UNWRITTEN)) {
          return List.of();
        }
      }
      return List.of(cells);
    }

    @Override
    public String toString() {
      return runsOf(this, firstCell);
    }
  }

  /** One call, with the ticks of a clock that all threads share. */
  record Call(String text, long start, long end, Effect effect) {
    @Override
    public String toString() {
      return "%3d..%-3d %s%s"
          .formatted(start, end, text, effect instanceof Observation ? " " + effect : "");
    }
  }

  /** How many calls of each thread have been placed, and what each lane may hold after them. */
  private record State(List<Integer> placed, List<Set<IntBuffer>> lanes) {}

  /** Far more than interrupted copies cause, and a bound on the search when a reader saw noise. */
  private static final int MOST_LANES = 500;

  private final List<List<Call>> threads;
  private final int cells;
  private final List<Integer> lanes;
  private final Set<State> tried = new HashSet<>();

  /** Takes each thread's calls in the order in which it made them. The cells start as zeros. */
  History(int cells, List<List<Call>> threads) {
    this.cells = cells;
    this.threads = threads;
    SortedSet<Integer> distinct = new TreeSet<>(Set.of(0));
    for (List<Call> calls : threads) {
      for (Call call : calls) {
        if (call.effect instanceof Observation observation) {
          addLanesThatDiffer(observation, distinct);
        }
      }
    }
    lanes = List.copyOf(distinct);
  }

  private static void addLanesThatDiffer(Observation observation, Set<Integer> lanes) {
    int[] seen = observation.seen();
    for (int i = 1; i < seen.length && lanes.size() < MOST_LANES; i++) {
      if (seen[i] != seen[i - 1]) {
        lanes.add(i % observation.cellLength());
      }
    }
  }

  private static int[] laneOf(int[] elements, int cellLength, int lane) {
    return IntStream.range(0, elements.length / cellLength)
        .map(row -> elements[row * cellLength + lane])
        .toArray();
  }

  private static String runsOf(Observation observation, int firstRow) {
    int[] seen = observation.seen();
    int length = observation.cellLength();
    List<String> runs = new ArrayList<>();
    for (int i = 0; i < seen.length && runs.size() < 12; i++) {
      if (i == 0 || seen[i] != seen[i - 1]) {
        runs.add(seen[i] + " from " + (firstRow + i / length) + "+" + i % length);
      }
    }
    return runs.toString();
  }

  boolean fitsSomeOrder() {
    tried.clear();
    return canFinish(
        new State(
            threads.stream().map(calls -> 0).toList(),
            lanes.stream().map(lane -> Set.of(IntBuffer.allocate(cells))).toList()));
  }

  private boolean canFinish(State state) {
    if (state.lanes.stream().anyMatch(Set::isEmpty) || !tried.add(state)) {
      return false;
    }
    List<Integer> unfinished = new ArrayList<>();
    long firstEnd = Long.MAX_VALUE;
    for (int thread = 0; thread < threads.size(); thread++) {
      if (state.placed.get(thread) < threads.get(thread).size()) {
        unfinished.add(thread);
        firstEnd = Math.min(firstEnd, next(state, thread).end);
      }
    }
    for (int thread : unfinished) {
      if (next(state, thread).start < firstEnd && canFinish(place(state, thread))) {
        return true;
      }
    }
    return unfinished.isEmpty();
  }

  private Call next(State state, int thread) {
    return threads.get(thread).get(state.placed.get(thread));
  }

  private State place(State state, int thread) {
    Effect effect = next(state, thread).effect;
    List<Set<IntBuffer>> after = new ArrayList<>();
    for (int i = 0; i < lanes.size(); i++) {
      Set<IntBuffer> outcomes = new HashSet<>();
      for (IntBuffer before : state.lanes.get(i)) {
        effect
            .after(before.array(), lanes.get(i))
            .forEach(now -> outcomes.add(IntBuffer.wrap(now)));
      }
      after.add(outcomes);
    }
    List<Integer> placed = new ArrayList<>(state.placed);
    placed.set(thread, placed.get(thread) + 1);
    return new State(placed, after);
  }

  @Override
  public String toString() {
    return threads.stream()
        .map(calls -> calls.stream().map(Call::toString).collect(Collectors.joining("\n")))
        .collect(Collectors.joining("\n\n"));
  }
}
