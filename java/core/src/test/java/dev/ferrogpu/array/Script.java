package dev.ferrogpu.array;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs the calls of one case that {@code numpy_cases.py} wrote. */
final class Script {
  private final GpuArrays arrays;
  private final List<Object> values = new ArrayList<>();

  private Script(GpuArrays arrays) {
    this.arrays = arrays;
  }

  static GpuArray run(GpuArrays arrays, Path folder, int number)
      throws IOException, ReflectiveOperationException {
    Script script = new Script(arrays);
    for (String line : Files.readAllLines(folder.resolve(number + ".txt"))) {
      Path input = folder.resolve(number + "-" + script.values.size() + ".npy");
      script.values.add(line.equals("load") ? arrays.load(input) : script.call(line.split(" ")));
    }
    return (GpuArray) script.values.get(script.values.size() - 1);
  }

  private Object call(String[] words) throws ReflectiveOperationException {
    Object[] all = Stream.of(words).skip(1).map(this::argument).toArray();
    Object[] arguments = Arrays.copyOfRange(all, 1, all.length);
    Class<?> type = all[0] instanceof List ? List.class : all[0].getClass();
    for (Method method : (all[0] instanceof Class<?> named ? named : type).getMethods()) {
      if (method.getName().equals(words[0]) && takes(method.getParameterTypes(), arguments)) {
        return method.invoke(all[0], arguments);
      }
    }
    throw new NoSuchMethodException(String.join(" ", words));
  }

  private static boolean takes(Class<?>[] types, Object[] arguments) {
    return types.length == arguments.length
        && IntStream.range(0, types.length)
            .allMatch(
                i -> MethodType.methodType(types[i]).wrap().returnType().isInstance(arguments[i]));
  }

  private Object argument(String word) {
    String text = word.substring(1);
    Stream<String> list = Stream.of(text.split(",")).filter(entry -> !entry.isEmpty());
    return switch (word.charAt(0)) {
      case 'A' -> arrays;
      case 'V' -> list.map(it -> values.get(Integer.parseInt(it))).toArray(GpuArray[]::new);
      case 'b' -> Boolean.valueOf(text);
      case 's' -> text;
      case 'c' -> SparseMatrix.class;
      case 'e' -> constant(text);
      case 'v' -> values.get(Integer.parseInt(text));
      case 'i' -> Integer.valueOf(text);
      case 'n' ->
          text.matches("-?\\d+")
              ? (Object) Long.valueOf(text)
              : (Object) Double.valueOf(text.replace("inf", "Infinity").replace("nan", "NaN"));
      case 't' -> DType.valueOf(text.toUpperCase(Locale.ROOT));
      case 'I' -> list.mapToInt(Integer::parseInt).toArray();
      case 'L' -> list.mapToLong(Long::parseLong).toArray();
      case 'D' -> list.mapToDouble(Double::parseDouble).toArray();
      default -> list.map(this::index).toArray(Index[]::new);
    };
  }

  /** An enum's constant, as in {@code Edge.WRAP}. */
  private static Object constant(String text) {
    String[] names = text.split("\\.", -1);
    try {
      return Class.forName("dev.ferrogpu.array." + names[0]).getField(names[1]).get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(text, e);
    }
  }

  private Index index(String text) {
    if (text.startsWith("v")) {
      return Index.of((GpuArray) argument(text));
    }
    String[] parts = text.split(":", -1);
    if (parts.length == 1) {
      return text.equals("None") ? Index.NEW_AXIS : Index.at(Long.valueOf(text));
    }
    Index slice;
    if (parts[0].isEmpty()) {
      slice = parts[1].isEmpty() ? Index.ALL : Index.until(Long.valueOf(parts[1]));
    } else {
      Long start = Long.valueOf(parts[0]);
      slice = parts[1].isEmpty() ? Index.from(start) : Index.range(start, Long.valueOf(parts[1]));
    }
    return slice.step(Long.valueOf(parts[2]));
  }
}
