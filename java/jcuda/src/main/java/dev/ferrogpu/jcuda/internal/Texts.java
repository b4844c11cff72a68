package dev.ferrogpu.jcuda.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** C strings in byte arrays. */
public final class Texts {
  private Texts() {}

  /** Returns the text up to the first NUL. */
  public static String of(byte[] bytes) {
    return new String(bytes, UTF_8).split("\0", 2)[0];
  }

  /** Returns the bytes of a parameter that must not be null. */
  public static byte[] bytesOf(@Nullable String text, String name) {
    return Checks.present(text, name).getBytes(UTF_8);
  }
}
