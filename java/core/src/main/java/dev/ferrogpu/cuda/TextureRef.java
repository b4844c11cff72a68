package dev.ferrogpu.cuda;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Filter;
import dev.ferrogpu.Raster;
import dev.ferrogpu.Resource;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.ReferenceNatives;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A module's {@code texture<…>} variable: what it is bound to, and how it samples that.
 *
 * <p>The state is the module's, and a launch sees it as it is at that call. A launch throws {@link
 * IllegalStateException} if its kernel samples a reference that is unbound, or whose settings
 * contradict each other. Settings start as {@link Sampler#NEAREST}, and outlast rebinding. The read
 * mode is the declaration's; PTX declares none, so there it is that of the format.
 */
public final class TextureRef {
  private final Internals internals = Internals.get();
  private final CudaModule module;
  private final long index;

  /**
   * A binding, as the driver reports it. Of the three handles, those that don't apply are 0.
   *
   * @param format the texels' format, with the channel type as kernels read it
   * @param flags the {@code CU_TRSF_*} bits
   * @param address the {@code CUdeviceptr} of linear or pitched memory
   * @param array the {@code CUarray}
   * @param mipmappedArray the {@code CUmipmappedArray}
   */
  public record Binding(
      TexelFormat format, int flags, long address, long array, long mipmappedArray) {}

  TextureRef(CudaModule module, long index) {
    this.module = module;
    this.index = index;
  }

  /**
   * Binds an image, one of its levels, or pitched memory. The binding keeps it alive.
   *
   * @throws IllegalArgumentException if its kind or format is not the declared one
   */
  public TextureRef bind(Raster texels) {
    return bind(texels, internals.texels(texels));
  }

  /**
   * Binds linear memory, for {@code tex1Dfetch}, as texels of the declared type.
   *
   * @throws IllegalArgumentException if the memory has another type, or if the module is PTX or
   *     cubin and so declares none
   */
  public TextureRef bind(DeviceMemory memory) {
    long[] declared = ReferenceNatives.declaredFormat(module.handle(), index);
    return bind(memory, format(declared));
  }

  /** Binds linear memory, for {@code tex1Dfetch}, as texels of {@code format}. */
  public TextureRef bind(DeviceMemory memory, TexelFormat format) {
    return bind(memory, internals.texels(memory, format));
  }

  /** Lets go of what is bound. */
  public void unbind() {
    ReferenceNatives.unbind(module.handle(), index);
  }

  /** What is bound, if anything. */
  public Optional<Binding> binding() {
    long[] words = ReferenceNatives.binding(module.handle(), index);
    return words.length == 0
        ? Optional.empty()
        : Optional.of(new Binding(format(words), (int) words[2], words[3], words[4], words[5]));
  }

  /** All the settings, as the driver reports them. */
  public Sampler sampler() {
    return internals.sampler(ReferenceNatives.sampler(module.handle(), index));
  }

  /** Changes all the settings at once. */
  public TextureRef sampler(Sampler sampler) {
    return change(old -> sampler);
  }

  /** Changes {@link Sampler#filter()}. */
  public TextureRef filter(Filter filter) {
    return change(old -> old.withFilter(filter));
  }

  /** Changes the address mode along all axes. */
  public TextureRef address(AddressMode mode) {
    return change(old -> old.withAddress(mode));
  }

  /** Changes the address mode along axis 0, 1 or 2. */
  public TextureRef address(int axis, AddressMode mode) {
    return change(old -> old.withAddress(axis, mode));
  }

  /** Changes {@link Sampler#normalizedCoordinates()}. */
  public TextureRef normalizedCoordinates(boolean normalized) {
    return change(old -> old.withNormalizedCoordinates(normalized));
  }

  /** Changes {@link Sampler#srgb()}. */
  public TextureRef srgb(boolean srgb) {
    return change(old -> old.withSrgb(srgb));
  }

  /** Changes {@link Sampler#borderColor()}. */
  public TextureRef borderColor(float red, float green, float blue, float alpha) {
    return change(old -> old.withBorderColor(red, green, blue, alpha));
  }

  /** Changes {@link Sampler#mipmapFilter()}. */
  public TextureRef mipmapFilter(Filter filter) {
    return change(old -> old.withMipmapFilter(filter));
  }

  /** Changes {@link Sampler#maxAnisotropy()}. */
  public TextureRef maxAnisotropy(int samples) {
    return change(old -> old.withMaxAnisotropy(samples));
  }

  /** Changes {@link Sampler#levelBias()}. */
  public TextureRef levelBias(float bias) {
    return change(old -> old.withLevelBias(bias));
  }

  /** Changes {@link Sampler#minLevel()} and {@link Sampler#maxLevel()}. */
  public TextureRef levelClamp(float min, float max) {
    return change(old -> old.withLevelClamp(min, max));
  }

  /** The {@code CUtexref}. It dangles once the module is closed. */
  public long nativeHandle() {
    return ReferenceNatives.raw(module.handle(), index);
  }

  private TextureRef bind(Resource holder, long[] texels) {
    ReferenceNatives.bind(module.handle(), index, internals.handle(holder), texels);
    return this;
  }

  private TextureRef change(UnaryOperator<Sampler> change) {
    synchronized (module) {
      ReferenceNatives.setSampler(
          module.handle(), index, internals.encode(change.apply(sampler())));
    }
    return this;
  }

  private TexelFormat format(long[] words) {
    return internals.format(words[0], words[1]);
  }
}
