package dev.ferrogpu.cuda;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.Program;
import dev.ferrogpu.internal.CudaNatives;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.ReferenceNatives;

/**
 * A program on CUDA, with its variables. Looking up a name that the module lacks throws {@link
 * IllegalArgumentException}.
 */
public final class CudaModule extends Program {
  CudaModule(Program program) {
    super(program);
  }

  /**
   * A view of a {@code __device__} or {@code __constant__} variable; {@code asFloats()} and its kin
   * give it a type. Since any kernel may write it, this module's launches keep their order across
   * streams from now on.
   */
  public ByteMemory global(String name) {
    return Internals.get().memory(gpu(), CudaNatives.global(handle(), name).collectable(), false);
  }

  /** What a {@code texture<…>} declaration of that name samples. */
  public TextureRef textureRef(String name) {
    return new TextureRef(this, ReferenceNatives.find(handle(), name, false));
  }

  /** What a {@code surface<…>} declaration of that name reads and writes. */
  public SurfaceRef surfaceRef(String name) {
    return new SurfaceRef(this, ReferenceNatives.find(handle(), name, true));
  }

  /** The {@code CUmodule}. It dangles once the module is closed. */
  public long nativeHandle() {
    return CudaNatives.module(handle());
  }

  Handle handle() {
    return Internals.get().handle(this);
  }
}
