package dev.ferrogpu.jupyter;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Resource;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.SparseMatrix;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.SurfaceRef;
import dev.ferrogpu.cuda.TextureRef;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a value holds, seen through collections, arrays, records, and Kotlin's and the notebook's
 * classes.
 *
 * @param holdsDevice whether that includes anything on a device
 * @param scripts the cells' classes whose code it can run, through a lambda or a method
 */
record Contents(boolean holdsDevice, Set<String> scripts) {
  /** Bounds the time that a large collection costs after each cell. */
  private static final int MOST_OBJECTS = 10_000;

  private static final String SCRIPT_PREFIX = "Line_";
  private static final List<Class<?>> ON_DEVICE =
      List.of(
          Resource.class,
          GpuArray.class,
          SparseMatrix.class,
          Gpu.class,
          Kernel.class,
          Cuda.class,
          TextureRef.class,
          SurfaceRef.class);

  static Contents of(@Nullable Object value) {
    boolean holdsDevice = false;
    Set<String> scripts = new HashSet<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> ahead = new ArrayDeque<>(Stream.ofNullable(value).toList());
    while (!ahead.isEmpty()) {
      Object next = ahead.pop();
      String name = next.getClass().getName();
      int nested = name.indexOf('$');
      if (ON_DEVICE.stream().anyMatch(type -> type.isInstance(next))) {
        holdsDevice = true;
      } else if (!name.startsWith(SCRIPT_PREFIX) || nested > 0) {
        // A cell's own instance leads to all its variables, which Variables follows by name.
        if (name.startsWith(SCRIPT_PREFIX)) {
          scripts.add(name.substring(0, nested));
        }
        Stream<?> parts = parts(next).limit(MOST_OBJECTS - seen.size());
        parts.filter(Objects::nonNull).filter(seen::add).forEach(ahead::add);
      }
    }
    return new Contents(holdsDevice, scripts);
  }

  /** The value of a field, or null if it is closed to reflection. */
  static @Nullable Object read(Field field, Object owner) {
    try {
      return field.trySetAccessible() ? field.get(owner) : null;
    } catch (IllegalAccessException e) {
      return null;
    }
  }

  /** Empties a field if it holds anything on a device, and returns whether it did. */
  static boolean release(Field field, Object owner) {
    if (!of(read(field, owner)).holdsDevice) {
      return false;
    }
    try {
      field.set(owner, null);
      return true;
    } catch (IllegalAccessException e) {
      // A constant can't be emptied.
      return false;
    }
  }

  private static Stream<?> parts(Object value) {
    String name = value.getClass().getName();
    if (value instanceof Object[] array) {
      return Arrays.stream(array);
    } else if (name.startsWith(SCRIPT_PREFIX)
        || name.startsWith("kotlin.")
        || value instanceof Record) {
      return Stream.<Class<?>>iterate(value.getClass(), Objects::nonNull, Class::getSuperclass)
          .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
          .filter(
              field -> !Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive())
          .map(field -> read(field, value));
    } else if (name.startsWith("java.") && value instanceof Collection<?> collection) {
      return collection.stream();
    } else if (name.startsWith("java.") && value instanceof Map<?, ?> map) {
      return Stream.concat(map.values().stream(), map.keySet().stream());
    } else if (value instanceof Optional<?> optional) {
      return optional.stream();
    } else if (value instanceof CompletableFuture<?> future) {
      return future.isDone() && !future.isCompletedExceptionally()
          ? Stream.of(future.join())
          : Stream.empty();
    }
    return Stream.empty();
  }
}
