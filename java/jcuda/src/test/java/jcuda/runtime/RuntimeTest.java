package jcuda.runtime;

import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaMemcpyKind.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.jcuda.JCudaHandles;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.Tags;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import jcuda.driver.OnCuda;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/**
 * What {@link DifferentialRuntimeCalls} can't compare with JCuda, or must hold without a GPU too.
 */
@Tag(Tags.UNCHECKED_JNI)
public class RuntimeTest extends OnCuda {
  private static final cudaChannelFormatDesc INTS = new cudaChannelFormatDesc(32, 0, 0, 0, 0);
  private static final cudaChannelFormatDesc FLOATS = new cudaChannelFormatDesc(32, 0, 0, 0, 2);

  @BeforeEach
  void enableExceptions() {
    setExceptionsEnabled(true);
  }

  private static Pointer malloc(long bytes) {
    return made(new Pointer(), p -> cudaMalloc(p, bytes));
  }

  private static void assertFails(String error, Executable call) {
    assertEquals(error, assertThrows(CudaException.class, call).getMessage());
    assertEquals(error, assertThrows(CudaException.class, JCuda::cudaGetLastError).getMessage());
  }

  private static void roundTrip(int[] values, int up, int down) {
    long bytes = 4L * values.length;
    Pointer memory = malloc(bytes);
    cudaMemcpy(memory, Pointer.to(values), bytes, up);
    assertArrayEquals(
        values,
        made(new int[values.length], back -> cudaMemcpy(Pointer.to(back), memory, bytes, down)));
    cudaFree(memory);
  }

  @Test
  void threadsWithoutAContextShareThePrimaryOne() {
    List<CompletableFuture<CUcontext>> threads = new ArrayList<>();
    for (int count : new int[] {1, 1000, 70_001, 3_000_001}) {
      threads.add(
          CompletableFuture.supplyAsync(
              () -> {
                roundTrip(ramp(count), cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost);
                roundTrip(ramp(count), cudaMemcpyDefault, cudaMemcpyDefault);
                return made(new CUcontext(), JCudaDriver::cuCtxGetCurrent);
              },
              task -> new Thread(task).start()));
    }
    List<CUcontext> used = threads.stream().map(CompletableFuture::join).distinct().toList();
    assertEquals(
        List.of(made(new CUcontext(), c -> JCudaDriver.cuDevicePrimaryCtxRetain(c, device))), used);
    JCudaDriver.cuDevicePrimaryCtxRelease(device);
  }

  @Test
  void aContextOfTheDriverApiIsUsedAndKept() {
    CUdeviceptr memory = upload(1, 2, 3);
    cudaMemsetAsync(memory.withByteOffset(4), 0, 4, null);
    cudaMemset2DAsync(memory.withByteOffset(9), 1, 1, 1, 1, null);
    assertHolds(memory, 1, 0, 0x103);
    assertEquals(context, made(new CUcontext(), JCudaDriver::cuCtxGetCurrent));
  }

  @Test
  void aDevicePointerListedWithoutPointerToIsRefused() {
    Pointer memory = malloc(64);
    Pointer arguments = Pointer.to(memory, Pointer.to(memory), of(1), of(1));
    assertThrows(IllegalArgumentException.class, () -> launch(kernel("mix"), null, arguments));
    assertThrows(IllegalArgumentException.class, () -> launch(kernel("mix"), null, memory));
  }

  @Test
  void memoryIsSharedWithTheSafeApi() {
    cudaSetDevice(0);
    Pointer raw = malloc(8);
    try (Gpu gpu = Gpu.open("cuda:0")) {
      cudaMemcpy(
          raw, JCudaHandles.pointer(gpu.upload(new int[] {1, 2})), 8, cudaMemcpyDeviceToDevice);
      assertArrayEquals(new int[] {1, 2}, JCudaHandles.borrow(gpu, raw, 8).asInts().download());
    }
  }

  @Test
  void stagedCopiesWorkAgainAfterAReset() {
    cudaSetDevice(0);
    for (int round = 0; round < 3; round++) {
      roundTrip(ramp(700_000 + round), cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost);
      cudaDeviceReset();
    }
  }

  @Test
  void theLastErrorIsEachThreadsOwn() {
    assertThrows(CudaException.class, () -> cudaSetDevice(99));
    assertEquals(
        0,
        CompletableFuture.supplyAsync(JCuda::cudaGetLastError, task -> new Thread(task).start())
            .join());
    cudaDeviceSynchronize();
    assertFails("cudaErrorInvalidDevice", JCuda::cudaPeekAtLastError);
    assertEquals(0, cudaGetLastError());
  }

  @Test
  void noCopyPassesTheEndOfJavaMemory() {
    Pointer memory = malloc(4096);
    cudaArray array = made(new cudaArray(), a -> cudaMallocArray(a, INTS, 4, 4));
    Pointer host = Pointer.to(new int[7]);
    cudaMemcpy3DParms box = new cudaMemcpy3DParms();
    box.srcArray = array;
    box.dstPtr.ptr = host;
    box.dstPtr.pitch = 16;
    box.dstPtr.ysize = 2;
    box.extent = new cudaExtent(4, 2, 1);
    box.kind = cudaMemcpyDeviceToHost;
    List<Executable> copies =
        List.of(
            () -> cudaMemcpy(memory, host, 29, cudaMemcpyHostToDevice),
            () -> cudaMemcpy(memory, host, -1, cudaMemcpyDefault),
            () -> cudaMemcpyAsync(host.withByteOffset(-4), memory, 4, cudaMemcpyDeviceToHost, null),
            () -> cudaMemcpy(host, Pointer.to(new int[8]), 32, cudaMemcpyHostToHost),
            () ->
                cudaMemcpy(Pointer.to(direct(8).asReadOnlyBuffer()), memory, 4, cudaMemcpyDefault),
            () -> cudaMemcpy2D(host, 16, memory, 16, 16, 2, cudaMemcpyDeviceToHost),
            () -> cudaMemcpy2D(memory, 16, host, 1L << 62, 16, 9, cudaMemcpyHostToDevice),
            () -> cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 2, cudaMemcpyHostToDevice),
            () -> cudaMemcpyFromArray(host, array, 8, 0, 32, cudaMemcpyDeviceToHost),
            () -> cudaMemcpy3D(box),
            () -> cudaHostRegister(host, 4, 0),
            () -> cudaSetValidDevices(new int[1], 2));
    for (int i = 0; i < copies.size(); i++) {
      assertThrows(IllegalArgumentException.class, copies.get(i), "copy " + i);
    }
  }

  @Test
  void largeCopiesWrapAroundAnArraysRows() {
    int width = 1001;
    cudaArray array = made(new cudaArray(), a -> cudaMallocArray(a, INTS, width, 700));
    int[] values = ramp(600_000);
    cudaMemcpyToArray(
        array, 4 * 5, 2, Pointer.to(values), 4L * values.length, cudaMemcpyHostToDevice);
    int[] rows = new int[width * 500];
    long pitch = 4L * width;
    cudaMemcpy2DFromArray(Pointer.to(rows), pitch, array, 0, 3, pitch, 500, cudaMemcpyDefault);
    assertArrayEquals(Arrays.copyOfRange(values, width - 5, width - 5 + rows.length), rows);
  }

  @Test
  void aMipmapHasTheLevelsThatWereAskedFor() {
    cudaMipmappedArray levels = new cudaMipmappedArray();
    cudaMallocMipmappedArray(levels, INTS, new cudaExtent(8, 8, 0), 3, 0);
    cudaArray last = made(new cudaArray(), a -> cudaGetMipmappedArrayLevel(a, levels, 2));
    assertEquals(2, made(new cudaExtent(), e -> cudaArrayGetInfo(null, e, null, last)).width);
  }

  private static cudaResourceDesc texels(cudaChannelFormatDesc format, Pointer values) {
    cudaResourceDesc resource = new cudaResourceDesc();
    cudaMallocArray(resource.array_array, format, 4, 1);
    cudaMemcpyToArray(resource.array_array, 0, 0, values, format.x / 2, cudaMemcpyHostToDevice);
    return resource;
  }

  private static float sample(cudaResourceDesc resource, cudaTextureDesc sampling, float x) {
    cudaTextureObject texture =
        made(new cudaTextureObject(), t -> cudaCreateTextureObject(t, resource, sampling, null));
    Pointer out = malloc(16);
    launch(
        kernel("sample_object"),
        null,
        Pointer.to(Pointer.to(out), Pointer.to(texture), ofFloat(x), ofFloat(0.5f)));
    float[] value =
        made(new float[1], v -> cudaMemcpy(Pointer.to(v), out, 4, cudaMemcpyDeviceToHost));
    cudaDestroyTextureObject(texture);
    return value[0];
  }

  @Test
  void textureObjectsSampleAsDescribed() {
    assumeFalse(CudaDouble.isInstalled(), "the double samples nothing");
    cudaResourceDesc floats = texels(FLOATS, Pointer.to(new float[] {0, 10, 20, 40}));
    cudaTextureDesc sampling = new cudaTextureDesc();
    Arrays.fill(sampling.addressMode, cudaTextureAddressMode.cudaAddressModeClamp);
    assertEquals(40, sample(floats, sampling, 3));
    sampling.filterMode = cudaTextureFilterMode.cudaFilterModeLinear;
    assertEquals(30, sample(floats, sampling, 3));
    sampling.addressMode[0] = cudaTextureAddressMode.cudaAddressModeBorder;
    sampling.borderColor[0] = 100;
    sampling.normalizedCoords = 1;
    assertEquals(70, sample(floats, sampling, 1));
    sampling.readMode = cudaTextureReadMode.cudaReadModeNormalizedFloat;
    cudaChannelFormatDesc bytes = new cudaChannelFormatDesc(8, 0, 0, 0, 1);
    assertEquals(1, sample(texels(bytes, Pointer.to(new byte[] {0, -1, 0, 0})), sampling, 0.375f));

    cudaResourceViewDesc view = new cudaResourceViewDesc();
    view.format = cudaResourceViewFormat.cudaResViewFormatFloat1;
    view.width = 4;
    view.height = 1;
    cudaTextureObject texture =
        made(new cudaTextureObject(), t -> cudaCreateTextureObject(t, floats, sampling, view));
    assertEquals(
        view.toString(),
        made(new cudaResourceViewDesc(), v -> cudaGetTextureObjectResourceViewDesc(v, texture))
            .toString());
  }

  @Test
  void textureObjectsGiveTheirDescriptionsBack() {
    cudaResourceDesc linear = new cudaResourceDesc();
    linear.resType = cudaResourceType.cudaResourceTypeLinear;
    linear.linear_devPtr = malloc(64);
    linear.linear_desc = new cudaChannelFormatDesc(16, 16, 0, 0, 1);
    linear.linear_sizeInBytes = 64;
    cudaResourceDesc pitched = new cudaResourceDesc();
    pitched.resType = cudaResourceType.cudaResourceTypePitch2D;
    pitched.pitch2D_pitchInBytes =
        longOf(pitch -> cudaMallocPitch(pitched.pitch2D_devPtr, pitch, 12, 2));
    pitched.pitch2D_desc = INTS;
    pitched.pitch2D_width = 3;
    pitched.pitch2D_height = 2;
    for (cudaResourceDesc resource :
        List.of(linear, pitched, texels(FLOATS, Pointer.to(new float[4])))) {
      cudaTextureDesc sampling = new cudaTextureDesc();
      Arrays.fill(sampling.addressMode, cudaTextureAddressMode.cudaAddressModeClamp);
      sampling.readMode =
          resource.linear_sizeInBytes == 0 ? 0 : cudaTextureReadMode.cudaReadModeNormalizedFloat;
      cudaTextureObject texture =
          made(new cudaTextureObject(), t -> cudaCreateTextureObject(t, resource, sampling, null));
      assertEquals(
          resource.toString(),
          made(new cudaResourceDesc(), r -> cudaGetTextureObjectResourceDesc(r, texture))
              .toString());
      assertEquals(
          sampling.toString(),
          made(new cudaTextureDesc(), t -> cudaGetTextureObjectTextureDesc(t, texture)).toString());
    }
    cudaTextureDesc bad = new cudaTextureDesc();
    bad.filterMode = cudaTextureFilterMode.cudaFilterModeLinear;
    assertFails(
        "cudaErrorInvalidFilterSetting",
        () -> cudaCreateTextureObject(new cudaTextureObject(), pitched, bad, null));
    bad.readMode = cudaTextureReadMode.cudaReadModeNormalizedFloat;
    assertFails(
        "cudaErrorInvalidNormSetting",
        () -> cudaCreateTextureObject(new cudaTextureObject(), pitched, bad, null));
  }

  @Test
  void callbacksRunInTheirStreamsOrder() {
    cudaStream_t stream = made(new cudaStream_t(), JCuda::cudaStreamCreate);
    StringBuilder calls = new StringBuilder();
    IntStream.range(0, 3).forEach(i -> cudaLaunchHostFunc(stream, calls::append, i));
    cudaStreamAddCallback(
        stream, (on, status, data) -> calls.append(data).append(status), "done ", 0);
    cudaStreamSynchronize(stream);
    assertEquals("012done 0", calls.toString());
  }

  @Test
  void propertiesAreTheDriversAttributes() {
    cudaDeviceProp properties = made(new cudaDeviceProp(), p -> cudaGetDeviceProperties(p, 0));
    assertEquals(
        longOf(bytes -> JCudaDriver.cuDeviceTotalMem(bytes, device)), properties.totalGlobalMem);
    assertEquals(attribute(cudaDeviceAttr.cudaDevAttrMaxGridDimY), properties.maxGridSize[1]);
    assertTrue(properties.toFormattedString().contains("name=" + properties.getName() + "\n"));
    assertEquals(0, PointerAccess.value(malloc(0)));
  }
}
