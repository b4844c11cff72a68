package dev.ferrogpu.jcuda;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Event;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Image;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Resource;
import dev.ferrogpu.Stream;
import dev.ferrogpu.Texture;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.cuda.SurfaceRef;
import dev.ferrogpu.cuda.TextureRef;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Startup;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.driver.CUarray;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.CUsurfref;
import jcuda.driver.CUtexObject;
import jcuda.driver.CUtexref;

/**
 * Converts between the safe API's objects and JCuda's handles, so that a program can migrate a line
 * at a time. Both sides must use the device's primary context, which {@link #context} gives.
 *
 * <p>Neither direction passes ownership. A handle keeps its object from being collected, but
 * dangles once that is closed, and must not be freed through JCuda. Closing a borrowed object frees
 * nothing. Every method throws {@link UnsupportedOperationException} for a Gpu that is not open on
 * CUDA.
 */
public final class JCudaHandles {
  static {
    Startup.check();
  }

  private JCudaHandles() {}

  /** Returns the context to pass to {@code cuCtxSetCurrent}. */
  public static CUcontext context(Gpu gpu) {
    return lend(new CUcontext(), Cuda.of(gpu).nativeContext(), gpu);
  }

  /** Returns the address of the first element, once the work queued on the memory is done. */
  public static CUdeviceptr pointer(DeviceMemory memory) {
    return lend(new CUdeviceptr(), onCuda(memory).nativeHandle(), memory);
  }

  /**
   * Returns the array that holds an image, once the work queued on it is done.
   *
   * @throws IllegalArgumentException if the image has mipmaps
   */
  public static CUarray array(Image image) {
    if (onCuda(image).shape().levels() > 1) {
      throw new IllegalArgumentException("The image has mipmaps; use mipmappedArray");
    }
    return lend(new CUarray(), image.nativeHandle(), image);
  }

  /**
   * Returns the mipmapped array that holds an image, once the work queued on it is done.
   *
   * @throws IllegalArgumentException if the image has no mipmaps
   */
  public static CUmipmappedArray mipmappedArray(Image image) {
    if (onCuda(image).shape().levels() == 1) {
      throw new IllegalArgumentException("The image has no mipmaps; use array");
    }
    return lend(new CUmipmappedArray(), image.nativeHandle(), image);
  }

  /** Returns a texture's object. */
  public static CUtexObject texObject(Texture texture) {
    return lend(new CUtexObject(), onCuda(texture).nativeHandle(), texture);
  }

  /** Returns a stream's handle. */
  public static CUstream stream(Stream stream) {
    return lend(new CUstream(), onCuda(stream).nativeHandle(), stream);
  }

  /** Returns an event's handle. */
  public static CUevent event(Event event) {
    return lend(new CUevent(), onCuda(event).nativeHandle(), event);
  }

  /** Returns a module's handle. */
  public static CUmodule module(CudaModule module) {
    return lend(new CUmodule(), module.nativeHandle(), module);
  }

  /** Returns a kernel's handle. */
  public static CUfunction function(Kernel kernel) {
    onCuda(kernel.program());
    return lend(new CUfunction(), kernel.nativeHandle(), kernel);
  }

  /** Returns a texture reference's handle. The safe API does not see what is set through it. */
  public static CUtexref texRef(TextureRef reference) {
    return lend(new CUtexref(), reference.nativeHandle(), reference);
  }

  /** Returns a surface reference's handle. The safe API does not see what is set through it. */
  public static CUsurfref surfRef(SurfaceRef reference) {
    return lend(new CUsurfref(), reference.nativeHandle(), reference);
  }

  /**
   * Wraps {@code bytes} bytes from {@code pointer} on; {@code asFloats()} and its kin give a type.
   *
   * @throws IllegalArgumentException if they don't lie within one allocation
   */
  public static ByteMemory borrow(Gpu gpu, CUdeviceptr pointer, long bytes) {
    return Cuda.of(gpu).borrowMemory(valueOf(pointer), bytes);
  }

  /** Wraps memory from the runtime API, as {@link #borrow(Gpu, CUdeviceptr, long)} does. */
  public static ByteMemory borrow(Gpu gpu, Pointer pointer, long bytes) {
    return Cuda.of(gpu).borrowMemory(valueOf(pointer), bytes);
  }

  /** Wraps an array. */
  public static Image borrow(Gpu gpu, CUarray array) {
    return Cuda.of(gpu).borrowArray(valueOf(array));
  }

  /** Wraps a stream. */
  public static Stream borrow(Gpu gpu, CUstream stream) {
    return Cuda.of(gpu).borrowStream(valueOf(stream));
  }

  /**
   * Wraps a module, and so its kernels. They are found only with a driver for CUDA 12.4 or newer.
   */
  public static CudaModule borrow(Gpu gpu, CUmodule module) {
    return Cuda.of(gpu).borrowModule(valueOf(module));
  }

  private static <T extends Resource> T onCuda(T resource) {
    Cuda.of(resource.gpu());
    return resource;
  }

  private static <T extends NativePointerObject> T lend(T handle, long value, Object owner) {
    PointerAccess.setOwner(PointerAccess.of(handle, value), owner);
    return handle;
  }

  private static long valueOf(NativePointerObject handle) {
    return PointerAccess.value(Checks.present(handle, "handle"));
  }
}
