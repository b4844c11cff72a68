package dev.ferrogpu.internal;

import dev.ferrogpu.Source;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets other packages flatten a {@link Source} for the native library, without a public method. */
public final class Sources {
  private static volatile @Nullable Function<Source, String[]> encoder;

  private Sources() {}

  /** Called as {@link Source} is initialized, and so before there is one to encode. */
  public static void register(Function<Source, String[]> encode) {
    encoder = encode;
  }

  /** The language, name and text, then a tag and two values for each setting. */
  public static String[] encode(Source source) {
    Objects.requireNonNull(source, "source");
    return Objects.requireNonNull(encoder).apply(source);
  }
}
