package jcuda.driver;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Options for the driver's compiler and linker, by their {@link CUjit_option}. A call stores its
 * results here too: logs in the arrays given for them, and sizes and times under their keys.
 */
public final class JITOptions {
  final Map<Integer, @Nullable Object> values = new LinkedHashMap<>();

  /** Makes an empty set of options. */
  public JITOptions() {}

  /** Removes an option. */
  public void remove(int key) {
    values.remove(key);
  }

  /** Adds an option that takes no value, or that only receives one. */
  public void put(int key) {
    values.put(key, null);
  }

  /** Sets an option whose value is an integer. */
  public void putInt(int key, int value) {
    values.put(key, value);
  }

  /** Sets an option whose value is a float. */
  public void putFloat(int key, float value) {
    values.put(key, value);
  }

  /** Sets the array that receives a log. Set its size under the matching key too. */
  public void putBytes(int key, byte @Nullable [] value) {
    values.put(key, value);
  }

  /** Returns an option's integer, or 0 if it has none. */
  public int getInt(int key) {
    return values.get(key) instanceof Integer value ? value : 0;
  }

  /** Returns an option's float, or 0 if it has none. */
  public float getFloat(int key) {
    return values.get(key) instanceof Float value ? value : 0;
  }

  /** Returns an option's array, or null if it has none. */
  public byte @Nullable [] getBytes(int key) {
    return values.get(key) instanceof byte[] value ? value : null;
  }

  /** Returns the text in an option's array up to its first NUL, or null if it has no array. */
  public @Nullable String getString(int key) {
    byte[] bytes = getBytes(key);
    return bytes == null ? null : textOf(bytes);
  }

  private static String textOf(byte[] bytes) {
    int length = 0;
    while (length < bytes.length && bytes[length] != 0) {
      length++;
    }
    return new String(bytes, 0, length, StandardCharsets.UTF_8);
  }

  @Override
  public String toString() {
    return "JITOptions[" + join(",") + "]";
  }

  /** Returns the options, one on each line. */
  public String toFormattedString() {
    return "JITOptions:\n    " + join("\n    ");
  }

  private String join(String separator) {
    return values.entrySet().stream()
        .map(
            option ->
                CUjit_option.stringFor(option.getKey())
                    + "="
                    + (option.getValue() instanceof byte[] log ? textOf(log) : option.getValue()))
        .collect(Collectors.joining(separator));
  }
}
