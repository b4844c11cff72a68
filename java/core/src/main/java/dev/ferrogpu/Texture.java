package dev.ferrogpu;

import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.TextureNatives;

/**
 * Texels together with a {@link Sampler}. As a kernel's argument it is a portable {@code IMAGE2D}
 * or its kin, a CUDA texture object, or an OpenCL image and the sampler that follows it.
 */
public final class Texture extends Resource {
  Texture(Gpu gpu, Handle handle) {
    super(gpu, handle, true);
  }

  /** The {@code CUtexObject} or {@code cl_sampler}. It dangles once the texture is closed. */
  public long nativeHandle() {
    return TextureNatives.expose(handle, gpu.stream().handle);
  }
}
