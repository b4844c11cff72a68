package dev.ferrogpu.internal;

import dev.ferrogpu.internal.Wire.HostKind;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A {@code java.lang.foreign.MemorySegment} as the host's side of a copy. Java 17 has no such
 * class, so this calls its public methods by reflection.
 */
public final class Segments {
  private static final @Nullable Class<?> TYPE = findType();

  private Segments() {}

  public static boolean isSegment(Object value) {
    return TYPE != null && TYPE.isInstance(value);
  }

  public static long byteSize(Object segment) {
    if (!isSegment(Objects.requireNonNull(segment, "segment"))) {
      throw new IllegalArgumentException(
          "the copy needs a MemorySegment of Java 22 or later, not a "
              + segment.getClass().getSimpleName());
    }
    return (long) call(Methods.BYTE_SIZE, segment);
  }

  public static HostRange toRead(Object segment, long bytes) {
    return of(segment, bytes, false);
  }

  public static HostRange toWrite(Object segment, long bytes) {
    return of(segment, bytes, true);
  }

  private static HostRange of(Object segment, long bytes, boolean write) {
    if (byteSize(segment) != bytes) {
      throw new IllegalArgumentException(
          "the copy is of %d bytes, but the segment has %d".formatted(bytes, byteSize(segment)));
    }
    if (write && (boolean) call(Methods.IS_READ_ONLY, segment)) {
      throw new IllegalArgumentException("can't download into a read-only segment");
    }
    if ((boolean) call(Methods.IS_NATIVE, segment) && Arenas.canHold()) {
      // No buffer can be as large as a segment, but one of its first byte has its address and
      // arena.
      Object start = call(Methods.AS_SLICE, segment, 0L, Math.min(bytes, 1));
      Buffer buffer = (Buffer) call(Methods.AS_BYTE_BUFFER, start);
      return new HostRange(HostKind.DIRECT_BUFFER, buffer, bytes, 0, null);
    }
    Object array = ((Optional<?>) call(Methods.HEAP_BASE, segment)).orElse(null);
    ElementType type = array == null ? null : ElementType.ofArray(array);
    if (array == null || type == null) {
      return throughOurOwn(segment, bytes, write);
    }
    long size = (long) Array.getLength(array) * type.bytes;
    return new HostRange(HostKind.ARRAY, array, size, (long) call(Methods.ADDRESS, segment), null);
  }

  /** For a read-only segment that hides its array, and on a JDK whose arenas we can't hold. */
  private static HostRange throughOurOwn(Object segment, long bytes, boolean write) {
    long length = (bytes + Long.BYTES - 1) / Long.BYTES;
    if (length > Integer.MAX_VALUE - 8) {
      throw new UnsupportedOperationException(
          "this segment has to pass through a Java array, so copy it in slices of under 16 GiB");
    }
    long[] array = new long[(int) length];
    Object ours = call(Methods.AS_SLICE, call(Methods.OF_LONGS, null, (Object) array), 0L, bytes);
    if (!write) {
      call(Methods.COPY_FROM, ours, segment);
    }
    Runnable finish = write ? () -> call(Methods.COPY_FROM, segment, ours) : null;
    return new HostRange(HostKind.ARRAY, array, bytes, 0, finish);
  }

  private static Object call(Method method, @Nullable Object segment, Object... arguments) {
    try {
      return method.invoke(segment, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) Objects.requireNonNull(e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError(method + " is public", e);
    }
  }

  private static @Nullable Class<?> findType() {
    try {
      // Java 21 has the same methods, as a preview.
      return Runtime.version().feature() < 21
          ? null
          : Class.forName("java.lang.foreign.MemorySegment");
    } catch (ClassNotFoundException e) {
      throw new LinkageError("Java 21 has MemorySegment", e);
    }
  }

  /** These are looked up when the first segment comes. */
  private static final class Methods {
    static final Method BYTE_SIZE = find("byteSize");
    static final Method IS_READ_ONLY = find("isReadOnly");
    static final Method IS_NATIVE = find("isNative");
    static final Method ADDRESS = find("address");
    static final Method HEAP_BASE = find("heapBase");
    static final Method AS_SLICE = find("asSlice", long.class, long.class);
    static final Method AS_BYTE_BUFFER = find("asByteBuffer");
    static final Method OF_LONGS = find("ofArray", long[].class);
    static final Method COPY_FROM = find("copyFrom", Objects.requireNonNull(TYPE));

    private Methods() {}

    private static Method find(String name, Class<?>... parameters) {
      try {
        return Objects.requireNonNull(TYPE).getMethod(name, parameters);
      } catch (NoSuchMethodException e) {
        throw new LinkageError("MemorySegment has " + name, e);
      }
    }
  }
}
