package dev.ferrogpu;

import dev.ferrogpu.internal.ElementType;
import java.util.Objects;

/**
 * What one texel holds.
 *
 * @param type the type of each channel
 * @param channels 1, 2 or 4
 */
public record TexelFormat(ChannelType type, int channels) {
  /** One float. */
  public static final TexelFormat FLOAT = new TexelFormat(ChannelType.FLOAT32, 1);

  /** Four floats. */
  public static final TexelFormat FLOAT4 = new TexelFormat(ChannelType.FLOAT32, 4);

  /** Four bytes, each read as a float from 0 to 1. */
  public static final TexelFormat RGBA8 = new TexelFormat(ChannelType.UNORM8, 4);

  /** Checks the number of channels. */
  public TexelFormat {
    Objects.requireNonNull(type, "type");
    if (channels != 1 && channels != 2 && channels != 4) {
      throw new IllegalArgumentException("a texel has 1, 2 or 4 channels, not " + channels);
    }
  }

  /** The size of one texel in bytes. */
  public int bytes() {
    return type.bytes() * channels;
  }

  /** Whether elements of that type make texels: the channels' own, bytes, or one int for four. */
  boolean isHeldBy(ElementType element) {
    return element == type.element
        || element == ElementType.BYTE
        || (element == ElementType.CHAR && type.element == ElementType.SHORT)
        || (element == ElementType.INT && channels == 4 && type.bytes() == 1);
  }

  @Override
  public String toString() {
    return type + " x " + channels;
  }
}
