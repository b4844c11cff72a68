package dev.ferrogpu.jcuda.internal;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** Checks of arguments, made before the driver sees them. */
public final class Checks {
  private Checks() {}

  /** Returns {@code value} unless it is null. */
  public static <T> T present(@Nullable T value, String name) {
    if (value == null) {
      throw new NullPointerException("Parameter '" + name + "' is null");
    }
    return value;
  }

  /** Returns {@code array} if it has at least {@code count} elements. */
  public static <T> T holds(@Nullable T array, long count, String name) {
    T present = present(array, name);
    int length = Array.getLength(present);
    if (count < 0 || count > length) {
      throw new IllegalArgumentException(
          "'" + name + "' has " + length + " elements, but the call needs " + count);
    }
    return present;
  }

  /** Returns {@code text} unless it is null or holds a NUL, where C would cut it short. */
  public static String text(@Nullable String text, String name) {
    String present = present(text, name);
    if (present.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("'" + name + "' holds a NUL character");
    }
    return present;
  }
}
