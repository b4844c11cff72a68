package dev.ferrogpu;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a kernel samples texels. Immutable: start from {@link #NEAREST} or {@link #LINEAR}.
 *
 * <p>OpenCL has the filter, one address mode for all axes, normalized coordinates, and a border of
 * zeros. The other settings need CUDA.
 */
public final class Sampler {
  // The places of the settings, as sampler.rs reads them.
  private static final int FILTER = 0;
  private static final int ADDRESS = 1;
  private static final int NORMALIZED = 4;
  private static final int SRGB = 5;
  private static final int MIPMAP_FILTER = 6;
  private static final int ANISOTROPY = 7;
  private static final int BIAS = 8;
  private static final int CLAMP = 9;
  private static final int BORDER = 11;
  private static final int WORDS = 15;

  /** The nearest texel, clamped to the edge, with coordinates in texels. */
  public static final Sampler NEAREST =
      new Sampler(new long[WORDS])
          .withAddress(AddressMode.CLAMP)
          .withMaxAnisotropy(1)
          .withLevelClamp(0, 15);

  /** As {@link #NEAREST}, but blending neighbours. The centre of texel {@code i} is at i + 0.5. */
  public static final Sampler LINEAR = NEAREST.withFilter(Filter.LINEAR);

  private final long[] words;

  Sampler(long[] words) {
    this.words = words;
  }

  /** The filter within one level. */
  public Filter filter() {
    return Filter.of(words[FILTER]);
  }

  /** This sampler with another {@link #filter()}. */
  public Sampler withFilter(Filter filter) {
    return with(FILTER, filter.code);
  }

  /** The address mode along axis 0, 1 or 2. */
  public AddressMode address(int axis) {
    return AddressMode.of(words[ADDRESS + Objects.checkIndex(axis, 3)]);
  }

  /** This sampler with one address mode along all axes. */
  public Sampler withAddress(AddressMode mode) {
    return with(ADDRESS, mode.code, mode.code, mode.code);
  }

  /** This sampler with another address mode along axis 0, 1 or 2. */
  public Sampler withAddress(int axis, AddressMode mode) {
    return with(ADDRESS + Objects.checkIndex(axis, 3), mode.code);
  }

  /** Whether coordinates run from 0 to 1 across the image, and don't count texels. */
  public boolean normalizedCoordinates() {
    return words[NORMALIZED] != 0;
  }

  /** This sampler with or without {@link #normalizedCoordinates()}. */
  public Sampler withNormalizedCoordinates(boolean normalized) {
    return with(NORMALIZED, normalized ? 1 : 0);
  }

  /**
   * Whether unsigned 8-bit texels are sRGB, and are made linear as they are read. The last of two
   * or four channels is alpha, and stays as it is.
   */
  public boolean srgb() {
    return words[SRGB] != 0;
  }

  /** This sampler with or without {@link #srgb()}. */
  public Sampler withSrgb(boolean srgb) {
    return with(SRGB, srgb ? 1 : 0);
  }

  /** The filter between mipmap levels. */
  public Filter mipmapFilter() {
    return Filter.of(words[MIPMAP_FILTER]);
  }

  /** This sampler with another {@link #mipmapFilter()}. */
  public Sampler withMipmapFilter(Filter filter) {
    return with(MIPMAP_FILTER, filter.code);
  }

  /** The most samples that a fetch with gradients takes along its longer one. */
  public int maxAnisotropy() {
    return (int) words[ANISOTROPY];
  }

  /** This sampler with another {@link #maxAnisotropy()}, from 1 to 16. */
  public Sampler withMaxAnisotropy(int samples) {
    if (samples < 1 || samples > 16) {
      throw new IllegalArgumentException("anisotropy runs from 1 to 16, not " + samples);
    }
    return with(ANISOTROPY, samples);
  }

  /** What is added to the mipmap level that a fetch would use. */
  public float levelBias() {
    return real(BIAS);
  }

  /** This sampler with another {@link #levelBias()}. */
  public Sampler withLevelBias(float bias) {
    return with(BIAS, bits(bias));
  }

  /** The lowest mipmap level that a fetch uses. */
  public float minLevel() {
    return real(CLAMP);
  }

  /** The highest mipmap level that a fetch uses. */
  public float maxLevel() {
    return real(CLAMP + 1);
  }

  /** This sampler with another {@link #minLevel()} and {@link #maxLevel()}. */
  public Sampler withLevelClamp(float min, float max) {
    if (!(0 <= min && min <= max)) {
      throw new IllegalArgumentException("levels can't run from " + min + " to " + max);
    }
    return with(CLAMP, bits(min), bits(max));
  }

  /** The four channels that {@link AddressMode#BORDER} gives. */
  public float[] borderColor() {
    return new float[] {real(BORDER), real(BORDER + 1), real(BORDER + 2), real(BORDER + 3)};
  }

  /** This sampler with another {@link #borderColor()}. */
  public Sampler withBorderColor(float red, float green, float blue, float alpha) {
    return with(BORDER, bits(red), bits(green), bits(blue), bits(alpha));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Sampler sampler && Arrays.equals(words, sampler.words);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(words);
  }

  @Override
  public String toString() {
    return ("Sampler[%s, address %s %s %s, normalized %b, sRGB %b, mipmaps %s, anisotropy %d,"
            + " bias %s, levels %s to %s, border %s]")
        .formatted(
            filter(),
            address(0),
            address(1),
            address(2),
            normalizedCoordinates(),
            srgb(),
            mipmapFilter(),
            maxAnisotropy(),
            levelBias(),
            minLevel(),
            maxLevel(),
            Arrays.toString(borderColor()));
  }

  long[] encode() {
    return words;
  }

  private Sampler with(int place, long... values) {
    long[] changed = words.clone();
    System.arraycopy(values, 0, changed, place, values.length);
    return new Sampler(changed);
  }

  private float real(int place) {
    return Float.intBitsToFloat((int) words[place]);
  }

  private static long bits(float value) {
    return Integer.toUnsignedLong(Float.floatToIntBits(value));
  }
}
