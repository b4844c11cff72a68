package jcuda;

/** Sizes in bytes. */
public class Sizeof {
  /** The size of a {@code byte}. */
  public static final int BYTE = Byte.BYTES;

  /** The size of a {@code char}. */
  public static final int CHAR = Character.BYTES;

  /** The size of a {@code short}. */
  public static final int SHORT = Short.BYTES;

  /** The size of an {@code int}. */
  public static final int INT = Integer.BYTES;

  /** The size of a {@code float}. */
  public static final int FLOAT = Float.BYTES;

  /** The size of a {@code long}. */
  public static final int LONG = Long.BYTES;

  /** The size of a {@code double}. */
  public static final int DOUBLE = Double.BYTES;

  /** The size of a native pointer. CUDA runs in 64-bit processes only. */
  public static final int POINTER = Long.BYTES;

  private Sizeof() {}
}
