package dev.ferrogpu.array;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the arrays within the result of {@link GpuArrays#compute}. */
final class Contents {
  /** The methods that give the parts of a record, or of one of Kotlin's data classes. */
  private static final ClassValue<List<Method>> PARTS =
      new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
          Stream<Method> accessors =
              type.isRecord()
                  ? Arrays.stream(type.getRecordComponents()).map(RecordComponent::getAccessor)
                  : Arrays.stream(type.getMethods())
                      .filter(it -> it.getName().matches("component[0-9]+"));
          return accessors
              .filter(it -> it.getParameterCount() == 0 && !it.getReturnType().isPrimitive())
              .filter(Method::trySetAccessible)
              .toList();
        }
      };

  private Contents() {}

  /** Each array once. */
  static List<GpuArray> arraysIn(@Nullable Object result) {
    if (result == null || result instanceof Number) {
      return List.of();
    }
    if (result instanceof GpuArray array) {
      return List.of(array);
    }
    List<GpuArray> arrays = new ArrayList<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> due = new ArrayDeque<>(List.of(result));
    while (!due.isEmpty()) {
      Object next = due.pop();
      if (next instanceof Number || !seen.add(next)) {
        continue;
      }
      if (next instanceof GpuArray array) {
        arrays.add(array);
      } else {
        for (Object part : partsOf(next)) {
          if (part != null) {
            due.add(part);
          }
        }
      }
    }
    return arrays;
  }

  private static Collection<?> partsOf(Object whole) {
    if (whole instanceof Object[] elements) {
      return Arrays.asList(elements);
    } else if (whole instanceof Collection<?> elements) {
      return elements;
    } else if (whole instanceof Map<?, ?> map) {
      return map.values();
    } else if (whole instanceof Map.Entry<?, ?> entry) {
      return Arrays.asList(entry.getKey(), entry.getValue());
    } else if (whole instanceof Optional<?> optional) {
      return optional.stream().toList();
    } else if (whole instanceof SparseMatrix matrix) {
      return matrix.parts();
    }
    return PARTS.get(whole.getClass()).stream().map(accessor -> partOf(whole, accessor)).toList();
  }

  private static @Nullable Object partOf(Object whole, Method accessor) {
    try {
      return accessor.invoke(whole);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("can't look for arrays in " + accessor, e);
    }
  }
}
