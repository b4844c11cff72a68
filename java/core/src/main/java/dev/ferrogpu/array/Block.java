package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.Collector;
import dev.ferrogpu.internal.HandleNatives;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link GpuArrays#compute} or of a loop's step, and the arrays that its thread has
 * made within it. It holds only their handles, so that a long block's garbage can still be
 * collected.
 */
final class Block {
  private static final ThreadLocal<@Nullable Block> CURRENT = new ThreadLocal<>();

  /** Finding the caller's line takes microseconds, so that is done once for each lambda. */
  private static final ClassValue<AtomicReference<String>> PLACES =
      new ClassValue<>() {
        @Override
        protected AtomicReference<String> computeValue(Class<?> lambda) {
          return new AtomicReference<>();
        }
      };

  private static final int LEAST_PRUNED = 1024;
  private static final long[] NONE = {};

  private final @Nullable Block outer = current();
  private final String place;
  private long[] ids = new long[16];
  private int count;
  private volatile boolean hasEnded;

  /** The loop whose step this is, or lies within. */
  final @Nullable Loop loop;

  private Block(String place, @Nullable Loop own) {
    this.place = place;
    loop = own == null && outer != null ? outer.loop : own;
  }

  static @Nullable Block current() {
    return CURRENT.get();
  }

  static <T extends @Nullable Object> T run(Supplier<T> work) {
    return run(new Block(placeOf(work.getClass()), null), work);
  }

  /** Runs a call of a loop's step, which is a lambda of that class. It keeps no arrays. */
  static void runStep(Loop loop, Class<?> lambda, Runnable call) {
    run(
        new Block(placeOf(lambda), loop),
        () -> {
          call.run();
          return true;
        });
  }

  private static <T extends @Nullable Object> T run(Block block, Supplier<T> work) {
    List<GpuArray> kept = List.of();
    T result;
    try {
      CURRENT.set(block);
      result = work.get();
      kept = block.ownAmong(Contents.arraysIn(result));
    } finally {
      CURRENT.set(block.outer);
      block.end(kept);
    }
    return result;
  }

  /** Fails if the block has ended, and with it the array that asks. */
  void checkRunning() {
    if (hasEnded) {
      boolean isStep = loop != null && (outer == null || outer.loop == null);
      throw new IllegalStateException(
          "the array was made within %s at %s, and was freed when that returned. %s to keep it"
              .formatted(
                  isStep ? "the step of repeat" : "compute",
                  place,
                  isStep ? "Make it part of the state" : "Return it from there"));
    }
  }

  private static String placeOf(Class<?> lambda) {
    AtomicReference<String> known = PLACES.get(lambda);
    String place = known.get();
    if (place == null) {
      place =
          StackWalker.getInstance()
              .walk(frames -> frames.dropWhile(Block::isOurs).findFirst())
              .map(String::valueOf)
              .orElse("an unknown place");
      // A class with a name may serve many calls.
      if (lambda.isSynthetic() || lambda.isAnonymousClass()) {
        known.set(place);
      }
    }
    return place;
  }

  private static boolean isOurs(StackWalker.StackFrame frame) {
    String type = frame.getClassName();
    return Stream.of(Block.class, Loop.class, GpuArrays.class)
        .anyMatch(it -> it.getName().equals(type));
  }

  private List<GpuArray> ownAmong(List<GpuArray> arrays) {
    List<GpuArray> own = new ArrayList<>(arrays.size());
    for (GpuArray array : arrays) {
      if (array.block == this) {
        own.add(array);
      }
    }
    return own;
  }

  void add(long id) {
    if (count == ids.length) {
      long[] open =
          count < LEAST_PRUNED ? ids : Arrays.stream(ids).filter(HandleNatives::isOpen).toArray();
      count = open.length;
      ids = Arrays.copyOf(open, 2 * count + 1);
    }
    ids[count++] = id;
  }

  /**
   * Releases all other arrays before it evaluates the kept ones, so that the schedule sees which
   * values are dead. A failure releases the kept ones too.
   */
  private void end(List<GpuArray> kept) {
    long[] keptIds = new long[kept.size()];
    long[] callersAndIds = new long[2 * keptIds.length];
    for (int i = 0; i < keptIds.length; i++) {
      callersAndIds[2 * i] = kept.get(i).arrays().caller(outer);
      callersAndIds[2 * i + 1] = keptIds[i] = kept.get(i).idEvenIfEnded();
    }
    Arrays.sort(keptIds);
    kept.forEach(array -> array.endWith(outer));
    hasEnded = true;
    int ending = 0;
    for (int i = 0; i < count; i++) {
      if (Arrays.binarySearch(keptIds, ids[i]) < 0) {
        ids[ending++] = ids[i];
      }
    }
    ArrayNatives.releaseAll(ids, ending);
    // The arrays that still know this block need only its place.
    ids = NONE;
    if (kept.isEmpty()) {
      return;
    }
    try {
      // A pending result would hold on to the temporaries that it is made of.
      ArrayNatives.evaluateKept(callersAndIds);
      Collector.afterAllocating(true);
    } catch (RuntimeException | Error e) {
      kept.forEach(array -> array.block = this);
      ArrayNatives.releaseAll(keptIds, keptIds.length);
      throw e;
    } finally {
      Reference.reachabilityFence(kept);
    }
  }
}
