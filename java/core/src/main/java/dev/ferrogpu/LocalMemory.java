package dev.ferrogpu;

/**
 * The argument for a portable {@code LOCAL_PARAM} or an OpenCL {@code __local} pointer: memory that
 * the items of one group share.
 *
 * @param bytes its size for each group
 */
public record LocalMemory(long bytes) {
  /** Checks that the size is positive. */
  public LocalMemory {
    if (bytes < 1) {
      throw new IllegalArgumentException("local memory can't be " + bytes + " bytes");
    }
  }

  /** That many bytes for each group. */
  public LocalMemory(int bytes) {
    this((long) bytes);
  }

  /** Room for {@code count} floats or ints. */
  public static LocalMemory floats(int count) {
    return new LocalMemory((long) count * Float.BYTES);
  }
}
