package dev.ferrogpu;

/**
 * The generation of an NVIDIA card, such as 9.0 for the H100.
 *
 * @param major the number before the point
 * @param minor the number after the point
 */
public record ComputeCapability(int major, int minor) implements Comparable<ComputeCapability> {
  /**
   * Reads text such as {@code "8.6"} or {@code "9"}.
   *
   * @throws IllegalArgumentException if the text has another form
   */
  public static ComputeCapability parse(String text) {
    String[] parts = text.strip().split("\\.", -1);
    if (!text.strip().matches("[0-9]{1,2}(\\.[0-9]{1,2})?")) {
      throw new IllegalArgumentException(
          "a compute capability is written like 8.6, not \"" + text + "\"");
    }
    return new ComputeCapability(
        Integer.parseInt(parts[0]), parts.length > 1 ? Integer.parseInt(parts[1]) : 0);
  }

  @Override
  public int compareTo(ComputeCapability other) {
    return major != other.major
        ? Integer.compare(major, other.major)
        : Integer.compare(minor, other.minor);
  }

  @Override
  public String toString() {
    return major + "." + minor;
  }
}
