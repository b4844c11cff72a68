package dev.ferrogpu.internal;

import dev.ferrogpu.internal.Wire.HostKind;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Copies through an array of ours, for a buffer in another byte order or one that hides its array.
 */
final class Bounce {
  /** One array of each type, since making a large one takes longer than all the rest of a copy. */
  private static final AtomicReferenceArray<@Nullable WeakReference<Object>> SPARE =
      new AtomicReferenceArray<>(ElementType.values().length);

  private Bounce() {}

  /** {@code theirs} is a view of our own, of that type, whose position is 0. */
  static HostRange of(Buffer theirs, ElementType type, boolean write) {
    int count = theirs.remaining();
    WeakReference<Object> kept = SPARE.getAndSet(type.code, null);
    Object spare = kept == null ? null : kept.get();
    Object array =
        spare != null && Array.getLength(spare) >= count
            ? spare
            : Array.newInstance(type.primitive, count);
    Buffer ours = type.wrap(array).limit(count);
    if (!write) {
      copy(type, ours, theirs);
    }
    Runnable finish =
        () -> {
          if (write) {
            copy(type, theirs, ours);
          }
          SPARE.set(type.code, new WeakReference<>(array));
        };
    return new HostRange(HostKind.ARRAY, array, (long) count * type.bytes, 0, finish);
  }

  private static void copy(ElementType type, Buffer to, Buffer from) {
    if (to.isDirect() || from.isDirect()) {
      // It may lie in an arena that is confined to this thread.
      type.copy(to, from);
    } else {
      Parallel.inParts(
          from.remaining(),
          type.bytes,
          (start, end) -> type.copy(to.slice(start, end - start), from.slice(start, end - start)));
    }
  }
}
