package dev.ferrogpu.cuda;

import dev.ferrogpu.Image;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.ReferenceNatives;

/** A module's {@code surface<…>} variable. A launch that uses it while it is unbound throws. */
public final class SurfaceRef {
  private final CudaModule module;
  private final long index;

  SurfaceRef(CudaModule module, long index) {
    this.module = module;
    this.index = index;
  }

  /**
   * Makes later launches use {@code image}, or its first level. The binding keeps it alive.
   *
   * @throws IllegalArgumentException if it is not of the declared kind
   */
  public SurfaceRef bind(Image image) {
    Internals internals = Internals.get();
    ReferenceNatives.bind(module.handle(), index, internals.handle(image), internals.texels(image));
    return this;
  }

  /** Lets go of the image. */
  public void unbind() {
    ReferenceNatives.unbind(module.handle(), index);
  }

  /** Whether an image is bound. */
  public boolean isBound() {
    return ReferenceNatives.isBound(module.handle(), index);
  }

  /** The {@code CUsurfref}. It dangles once the module is closed. */
  public long nativeHandle() {
    return ReferenceNatives.raw(module.handle(), index);
  }
}
