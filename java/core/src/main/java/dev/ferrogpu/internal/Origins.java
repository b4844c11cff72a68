package dev.ferrogpu.internal;

import dev.ferrogpu.TestHooks.Leak;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Where each object of one Gpu and its scopes was made, for a report of those left open. */
public final class Origins {
  private record Origin(long serial, String type, WeakReference<Object> object, Throwable stack) {}

  private static final int LEAST_SWEPT = 1024;

  private final Map<Long, Origin> byHandle = new HashMap<>();
  private long made;
  private int sweepAt = LEAST_SWEPT;

  /** Notes the caller's stack, unless the handle has been seen before, as that of a view has. */
  public synchronized void note(Handle handle, Object object) {
    if (byHandle.size() >= sweepAt) {
      byHandle.keySet().removeIf(id -> !HandleNatives.isOpen(id));
      sweepAt = Math.max(LEAST_SWEPT, 2 * byHandle.size());
    }
    String type = object.getClass().getSimpleName();
    byHandle.computeIfAbsent(
        handle.id(), id -> new Origin(made++, type, new WeakReference<>(object), new Throwable()));
  }

  /** What {@code owner} has open and has been noted, oldest first. */
  public synchronized List<Leak> openIn(Handle owner) {
    return Arrays.stream(GpuNatives.children(owner))
        .mapToObj(byHandle::get)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparingLong(Origin::serial))
        .map(origin -> new Leak(describe(origin), callers(origin.stack.getStackTrace())))
        .toList();
  }

  private static String describe(Origin origin) {
    String text = String.valueOf(origin.object.get());
    if (origin.type.equals("Gpu")) {
      return "a scope";
    }
    return text.startsWith(origin.type + "[") ? text : origin.type;
  }

  private static List<StackTraceElement> callers(StackTraceElement[] stack) {
    return Arrays.stream(stack).dropWhile(Origins::isLibrary).toList();
  }

  private static boolean isLibrary(StackTraceElement frame) {
    String type = frame.getClassName();
    return type.startsWith("java.")
        || type.matches("dev[.]ferrogpu[.]((internal|cuda|array)[.])?[A-Z].*");
  }
}
