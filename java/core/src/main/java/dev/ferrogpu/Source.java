package dev.ferrogpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Kernel text, with all that decides what it compiles to. A source is immutable, belongs to no
 * device, and equals another that has the same text and settings.
 *
 * <pre>{@code
 * Source blur = Source.cuda(Path.of("blur.cu")).define("RADIUS", 3).instantiate("blur<float>");
 * }</pre>
 */
public final class Source implements Serializable {
  private static final long serialVersionUID = 1;

  /** The size of the largest source text or header: 16 MiB. */
  public static final int MAX_BYTES = 16 << 20;

  private static final Pattern MACRO = Pattern.compile("[A-Za-z_]\\w*(\\([\\w, .]*\\))?");

  /** The language of a source. */
  public enum Language {
    /** CUDA C++, for CUDA devices. It may declare {@code texture<>} and {@code surface<>}. */
    CUDA,
    /** OpenCL C, for OpenCL devices. */
    OPENCL,
    /** C with ferrogpu's macros, for every device. */
    PORTABLE
  }

  private enum Tag {
    OPTION,
    DEFINE,
    INCLUDE,
    HEADER,
    INSTANCE
  }

  private record Setting(Tag tag, String key, String value) implements Serializable {}

  private final Language language;
  private final String name;
  private final String text;

  @SuppressWarnings("serial") // List.copyOf gives a serializable list.
  private final List<Setting> settings;

  private Source(Language language, String name, String text, List<Setting> settings) {
    this.language = language;
    this.name = name;
    this.text = Objects.requireNonNull(text, "text");
    this.settings = List.copyOf(settings);
  }

  /** CUDA C++ text. */
  public static Source cuda(String text) {
    return new Source(Language.CUDA, "kernel.cu", text, List.of());
  }

  /**
   * A CUDA C++ file, which is read now, as UTF-8. Headers beside it can be included.
   *
   * @throws UncheckedIOException if the file can't be read
   * @throws IllegalArgumentException if it is larger than {@link #MAX_BYTES}
   */
  public static Source cuda(Path file) {
    return read(Language.CUDA, file);
  }

  /** OpenCL C text. */
  public static Source openCl(String text) {
    return new Source(Language.OPENCL, "kernel.cl", text, List.of());
  }

  /** An OpenCL C file, read as by {@link #cuda(Path)}. */
  public static Source openCl(Path file) {
    return read(Language.OPENCL, file);
  }

  /** Text in the portable language, which compiles on every back end. */
  public static Source portable(String text) {
    return new Source(Language.PORTABLE, "kernel.c", text, List.of());
  }

  /** A file in the portable language, read as by {@link #cuda(Path)}. */
  public static Source portable(Path file) {
    return read(Language.PORTABLE, file);
  }

  /** The language of the text. */
  public Language language() {
    return language;
  }

  /** The file name in compiler messages. For a source from a file, its absolute path. */
  public String name() {
    return name;
  }

  /** The text, as it was given. */
  public String text() {
    return text;
  }

  /** This source under another file name. Includes are looked for beside that name. */
  public Source named(String name) {
    return new Source(language, line("name", name), text, settings);
  }

  /**
   * This source with more compiler options, one in each string, such as {@code --use_fast_math} for
   * CUDA or {@code -cl-fast-relaxed-math} for OpenCL.
   */
  public Source withOptions(String... options) {
    Source source = this;
    for (String option : options) {
      source = source.with(Tag.OPTION, line("option", option), "");
    }
    return source;
  }

  /** This source with a macro whose value is 1. */
  public Source define(String macro) {
    return define(macro, "1");
  }

  /** This source with a macro whose value is an integer. */
  public Source define(String macro, long value) {
    return define(macro, Long.toString(value));
  }

  /** As {@link #define(String, long)}. */
  public Source define(String macro, int value) {
    return define(macro, (long) value);
  }

  /**
   * This source with a macro, in place of any earlier one of that name.
   *
   * @param value one line of C
   * @throws IllegalArgumentException if {@code macro} is not an identifier, or {@code value} would
   *     run past its line
   */
  public Source define(String macro, String value) {
    if (!MACRO.matcher(macro).matches()) {
      throw new IllegalArgumentException("\"" + macro + "\" is not a name for a macro");
    }
    if (line("value of " + macro, value).stripTrailing().endsWith("\\")) {
      throw new IllegalArgumentException("the value of " + macro + " ends with a backslash");
    }
    return with(Tag.DEFINE, macro, value);
  }

  /** This source with one more folder to search for includes. Those are read at each compile. */
  public Source include(Path folder) {
    return with(Tag.INCLUDE, folder.toAbsolutePath().toString(), "");
  }

  /**
   * This source with a header that {@code #include "name"} finds. Unlike a file, it travels with a
   * serialized source.
   */
  public Source header(String name, String text) {
    return with(Tag.HEADER, line("header name", name), Objects.requireNonNull(text, "text"));
  }

  /**
   * This source with instances of its kernel templates, such as {@code "sum<float, 256>"}. The same
   * text then names the kernel.
   *
   * @throws IllegalStateException if this is not CUDA source
   */
  public Source instantiate(String... kernels) {
    if (language != Language.CUDA) {
      throw new IllegalStateException("only CUDA source has templates");
    }
    Source source = this;
    for (String kernel : kernels) {
      source = source.with(Tag.INSTANCE, line("kernel name", kernel), "");
    }
    return source;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Source that
        && language == that.language
        && name.equals(that.name)
        && text.equals(that.text)
        && settings.equals(that.settings);
  }

  @Override
  public int hashCode() {
    return Objects.hash(language, name, text, settings);
  }

  @Override
  public String toString() {
    return "Source[" + language + ", " + name + ", " + text.lines().count() + " lines]";
  }

  private Source with(Tag tag, String key, String value) {
    List<Setting> changed = new ArrayList<>(settings);
    if (tag != Tag.OPTION && tag != Tag.INCLUDE) {
      changed.removeIf(setting -> setting.tag == tag && setting.key.equals(key));
    }
    changed.add(new Setting(tag, key, value));
    return new Source(language, name, text, changed);
  }

  /** The language, name and text, then a tag and two values for each setting. */
  String[] encode() {
    List<String> fields = new ArrayList<>(List.of(language.name(), name, text));
    for (Setting setting : settings) {
      fields.addAll(List.of(setting.tag.name(), setting.key, setting.value));
    }
    return fields.toArray(String[]::new);
  }

  private static String line(String what, String text) {
    if (text.chars().anyMatch(c -> c == 0 || c == '\n' || c == '\r')) {
      throw new IllegalArgumentException("the " + what + " holds a NUL or a line break");
    }
    return text;
  }

  private static Source read(Language language, Path file) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (NoSuchFileException e) {
      throw new UncheckedIOException("can't read " + file + ": no such file", e);
    } catch (AccessDeniedException e) {
      throw new UncheckedIOException("can't read " + file + ": permission denied", e);
    } catch (IOException e) {
      throw new UncheckedIOException("can't read " + file + ": " + e.getMessage(), e);
    }
    if (bytes.length > MAX_BYTES) {
      throw new IllegalArgumentException(
          file + " is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
    }
    String name = file.toAbsolutePath().toString();
    return new Source(language, name, new String(bytes, UTF_8), List.of());
  }
}
