package dev.ferrogpu.opencl;

/**
 * An extension, feature, language or built-in kernel with its version ({@code cl_name_version}).
 *
 * @param name what has the version
 * @param major the first number
 * @param minor the second number
 * @param patch the third number
 */
public record NamedVersion(String name, int major, int minor, int patch) {
  /** Unpacks a {@code cl_version}, such as {@link Device#numericVersion()} gives. */
  public static NamedVersion of(String name, int version) {
    return new NamedVersion(name, version >>> 22, (version >>> 12) & 0x3ff, version & 0xfff);
  }
}
