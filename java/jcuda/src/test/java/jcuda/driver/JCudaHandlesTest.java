package jcuda.driver;

import static jcuda.driver.JCudaDriver.cuArrayDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetLevel;
import static jcuda.driver.JCudaDriver.cuModuleGetSurfRef;
import static jcuda.driver.JCudaDriver.cuModuleGetTexRef;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleUnload;
import static jcuda.driver.JCudaDriver.cuStreamDestroy;
import static jcuda.driver.JCudaDriver.cuTexObjectGetResourceDesc;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.jcuda.JCudaHandles;
import dev.ferrogpu.testkit.OnCudaDouble;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;

class JCudaHandlesTest {
  @Test
  void convertOnADevice() {
    OnCuda.assumeCuda();
    convert();
  }

  @Test
  @OnCudaDouble
  void convertOnTheDouble() {
    convert();
  }

  private static void convert() {
    JCudaDriver.setExceptionsEnabled(true);
    try (Gpu gpu = Gpu.open("cuda")) {
      memoryGoesBothWays(gpu);
      kernelsAndStreamsGoBothWays(gpu);
      imagesGoBothWays(gpu);
    }
  }

  private static void memoryGoesBothWays(Gpu gpu) {
    cuCtxSetCurrent(JCudaHandles.context(gpu));
    IntMemory safe = gpu.upload(new int[] {1, 2});
    cuMemsetD32(JCudaHandles.pointer(safe), 7, 1);

    CUdeviceptr raw = new CUdeviceptr();
    cuMemAlloc(raw, 8);
    JCudaHandles.borrow(gpu, raw, 8).asInts().copyFrom(safe);

    OnCuda.assertHolds(raw, 7, 2);
    OnCuda.assertHolds(JCudaHandles.pointer(safe.slice(1, 1)), 2);
    assertThrows(
        IllegalArgumentException.class, () -> JCudaHandles.borrow(gpu, raw.withByteOffset(4), 8));
    cuMemFree(raw);
  }

  private static void kernelsAndStreamsGoBothWays(Gpu gpu) {
    IntMemory x = gpu.upload(new int[] {10});
    CudaModule safe = Cuda.of(gpu).loadPtx(OnCuda.resource("kernels.ptx"));
    Stream stream = gpu.newStream();
    CUfunction mix = JCudaHandles.function(safe.kernel("mix"));
    assertEquals(mix, OnCuda.kernel(JCudaHandles.module(safe), "mix"));
    OnCuda.launch(
        mix, JCudaHandles.stream(stream), OnCuda.mixArguments(JCudaHandles.pointer(x), 2));
    cuEventSynchronize(JCudaHandles.event(stream.record()));
    assertArrayEquals(new int[] {42}, x.download());
    assertEquals(
        JCudaHandles.texRef(safe.textureRef("image")),
        OnCuda.made(
            new CUtexref(), out -> cuModuleGetTexRef(out, JCudaHandles.module(safe), "image")));
    assertEquals(
        JCudaHandles.surfRef(safe.surfaceRef("canvas")),
        OnCuda.made(
            new CUsurfref(), out -> cuModuleGetSurfRef(out, JCudaHandles.module(safe), "canvas")));

    CUmodule rawModule =
        OnCuda.made(new CUmodule(), out -> cuModuleLoadData(out, OnCuda.resource("kernels.ptx")));
    CUstream rawStream = OnCuda.stream();
    try (CudaModule module = JCudaHandles.borrow(gpu, rawModule);
        Stream borrowed = JCudaHandles.borrow(gpu, rawStream)) {
      module.kernel("mix").launch(borrowed, Grid.of(1), x, x, 1, 2);
      assertArrayEquals(new int[] {170}, x.download());
    }
    x.close();
    cuStreamDestroy(rawStream);
    cuModuleUnload(rawModule);
  }

  private static void imagesGoBothWays(Gpu gpu) {
    ImageShape shape = ImageShape.of(TexelFormat.FLOAT, 4, 4);
    Image safe = gpu.image(shape);
    CUarray lent = JCudaHandles.array(safe);
    cuMemcpy2D(OnCuda.toArray(Pointer.to(OnCuda.ramp(16)), lent, 16, 4));
    CUtexObject object = JCudaHandles.texObject(safe.texture(Sampler.NEAREST));
    assertEquals(
        lent,
        OnCuda.made(new CUDA_RESOURCE_DESC(), out -> cuTexObjectGetResourceDesc(out, object))
            .array_hArray);

    CUarray raw = OnCuda.array(OnCuda.floats(4, 4, 0, 0));
    try (Image borrowed = JCudaHandles.borrow(gpu, raw)) {
      borrowed.copyFrom(safe);
      assertArrayEquals(OnCuda.ramp(4), OnCuda.firstRow(raw, 4));
    }
    cuArrayDestroy(raw);

    Image mipmap = gpu.image(shape.mipmapped());
    cuMipmappedArrayGetLevel(new CUarray(), JCudaHandles.mipmappedArray(mipmap), 2);
    assertThrows(IllegalArgumentException.class, () -> JCudaHandles.array(mipmap));
    assertThrows(IllegalArgumentException.class, () -> JCudaHandles.mipmappedArray(safe));
  }
}
