package dev.ferrogpu.array;

import dev.ferrogpu.internal.ArrayNatives;
import dev.ferrogpu.internal.HandleNatives;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link GpuArrays#compute}, and the arrays that its thread has made within it. It
 * holds only their handles, so that a long block's garbage can still be collected.
 */
final class Block {
  /** Spares all calls the thread-local look-up while no thread is in a block. */
  private static final AtomicInteger UNDER_WAY = new AtomicInteger();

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

  private final @Nullable Block outer = current();
  private final String place;
  private long[] ids = new long[16];
  private int count;
  private volatile boolean hasEnded;

  private Block(String place) {
    this.place = place;
  }

  static @Nullable Block current() {
    return UNDER_WAY.get() == 0 ? null : CURRENT.get();
  }

  /** Gives a new array to this thread's block, if it has one, and returns that. */
  static @Nullable Block adopt(long id) {
    Block block = current();
    if (block != null) {
      block.add(id);
    }
    return block;
  }

  static <T extends @Nullable Object> T run(Supplier<T> work) {
    Block block = new Block(placeOf(work.getClass()));
    List<GpuArray> kept = List.of();
    T result;
    UNDER_WAY.incrementAndGet();
    try {
      CURRENT.set(block);
      result = work.get();
      List<GpuArray> own = Contents.arraysIn(result).stream().filter(block::owns).toList();
      // A pending result would hold on to the temporaries that it is made of.
      own.forEach(GpuArray::evalUnlessPart);
      kept = own;
    } finally {
      CURRENT.set(block.outer);
      UNDER_WAY.decrementAndGet();
      block.end(kept);
    }
    return result;
  }

  /** Fails if the block has ended, and with it the array that asks. */
  void checkRunning() {
    if (hasEnded) {
      throw new IllegalStateException(
          "the array was made within compute at "
              + place
              + ", and was freed when that returned. Return it from there to keep it");
    }
  }

  private static String placeOf(Class<?> lambda) {
    AtomicReference<String> known = PLACES.get(lambda);
    // A class with a name may serve many calls.
    String place = lambda.isSynthetic() || lambda.isAnonymousClass() ? known.get() : null;
    if (place == null) {
      place =
          StackWalker.getInstance()
              .walk(frames -> frames.dropWhile(Block::isOurs).findFirst())
              .map(String::valueOf)
              .orElse("an unknown place");
      known.set(place);
    }
    return place;
  }

  private static boolean isOurs(StackWalker.StackFrame frame) {
    String type = frame.getClassName();
    return type.equals(Block.class.getName()) || type.equals(GpuArrays.class.getName());
  }

  private boolean owns(GpuArray array) {
    return array.block == this && HandleNatives.isOpen(array.id());
  }

  private void add(long id) {
    if (count == ids.length) {
      long[] open =
          count < LEAST_PRUNED ? ids : Arrays.stream(ids).filter(HandleNatives::isOpen).toArray();
      count = open.length;
      ids = Arrays.copyOf(open, 2 * count + 1);
    }
    ids[count++] = id;
  }

  private void end(List<GpuArray> kept) {
    long[] keptIds = kept.stream().mapToLong(GpuArray::id).sorted().toArray();
    for (GpuArray array : kept) {
      array.block = adopt(array.id());
    }
    hasEnded = true;
    int ending = 0;
    for (int i = 0; i < count; i++) {
      if (Arrays.binarySearch(keptIds, ids[i]) < 0) {
        ids[ending++] = ids[i];
      }
    }
    ArrayNatives.releaseAll(Arrays.copyOf(ids, ending));
    // The arrays that still know this block need only its place.
    ids = new long[0];
  }
}
