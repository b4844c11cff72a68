package jcuda.driver;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
import static jcuda.driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
import static jcuda.driver.CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL;
import static jcuda.driver.CUmemAttach_flags.CU_MEM_ATTACH_HOST;
import static jcuda.driver.CUmemAttach_flags.CU_MEM_ATTACH_SINGLE;
import static jcuda.driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE;
import static jcuda.driver.CUmem_advise.CU_MEM_ADVISE_SET_PREFERRED_LOCATION;
import static jcuda.driver.CUmem_advise.CU_MEM_ADVISE_SET_READ_MOSTLY;
import static jcuda.driver.CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION;
import static jcuda.driver.CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION;
import static jcuda.driver.CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_CONTEXT;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS;
import static jcuda.driver.CUresult.CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
import static jcuda.driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.JCudaDriver.CU_DEVICE_CPU;
import static jcuda.driver.JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;
import static jcuda.driver.JCudaDriver.CU_MEMHOSTALLOC_PORTABLE;
import static jcuda.driver.JCudaDriver.CU_MEMHOSTREGISTER_DEVICEMAP;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAdvise;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocAsync;
import static jcuda.driver.JCudaDriver.cuMemAllocFromPoolAsync;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemAllocManaged;
import static jcuda.driver.JCudaDriver.cuMemAllocPitch;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemFreeAsync;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemGetAddressRange;
import static jcuda.driver.JCudaDriver.cuMemHostAlloc;
import static jcuda.driver.JCudaDriver.cuMemHostGetDevicePointer;
import static jcuda.driver.JCudaDriver.cuMemHostGetFlags;
import static jcuda.driver.JCudaDriver.cuMemHostRegister;
import static jcuda.driver.JCudaDriver.cuMemHostUnregister;
import static jcuda.driver.JCudaDriver.cuMemPoolCreate;
import static jcuda.driver.JCudaDriver.cuMemPoolDestroy;
import static jcuda.driver.JCudaDriver.cuMemPoolTrimTo;
import static jcuda.driver.JCudaDriver.cuMemPrefetchAsync;
import static jcuda.driver.JCudaDriver.cuMemRangeGetAttribute;
import static jcuda.driver.JCudaDriver.cuMemRangeGetAttributes;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuPointerGetAttribute;
import static jcuda.driver.JCudaDriver.cuPointerGetAttributes;
import static jcuda.driver.JCudaDriver.cuPointerSetAttribute;
import static jcuda.driver.JCudaDriver.cuStreamAttachMemAsync;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;

class MemoryTest extends OnCuda {
  private static final int PAGE = 64 << 10;

  @Test
  void allocatesAndFrees() {
    CUdeviceptr memory = allocate(1000);
    CUdeviceptr base = new CUdeviceptr();
    assertEquals(
        1000, longOf(size -> cuMemGetAddressRange(base, size, memory.withByteOffset(500))));
    assertEquals(memory, base);
    cuMemFree(memory);
    assertNotEquals(CUDA_SUCCESS, codeOf(() -> cuMemGetAddressRange(base, null, memory)));
    assertCode(CUDA_ERROR_OUT_OF_MEMORY, () -> cuMemAlloc(memory, 1L << 50));
    assertTrue(isNull(memory));
  }

  @Test
  void padsRows() {
    CUdeviceptr memory = new CUdeviceptr();
    long pitch = longOf(out -> cuMemAllocPitch(memory, out, 100, 3, 4));
    assertTrue(pitch > 100 && pitch % 32 == 0);
    assertTrue(longOf(size -> cuMemGetAddressRange(null, size, memory)) >= 3 * pitch);
  }

  @Test
  void pinnedMemoryIsSeenByBothSides() {
    Pointer host =
        made(
            new Pointer(),
            p -> cuMemHostAlloc(p, 64, CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_PORTABLE));
    assertEquals(
        CU_MEMHOSTALLOC_PORTABLE,
        intOf(out -> cuMemHostGetFlags(out, host)) & CU_MEMHOSTALLOC_PORTABLE);
    host.getByteBuffer(8, 4).putInt(10);
    CUdeviceptr mapped =
        made(new CUdeviceptr(), out -> cuMemHostGetDevicePointer(out, host.withByteOffset(8), 0));
    launch(kernel("mix"), null, mixArguments(mapped, 2));
    cuCtxSynchronize();
    assertEquals(42, host.getByteBuffer().getInt(8));
    cuMemFreeHost(host);
    assertNotEquals(CUDA_SUCCESS, codeOf(() -> cuMemHostGetFlags(new int[1], host)));
  }

  @Test
  void pinnedMemoryMayExceedTwoGibibytes() {
    long last = (1L << 31) + 4;
    Pointer host = made(new Pointer(), p -> cuMemAllocHost(p, last + 4));
    cuMemcpyDtoH(host.withByteOffset(last), upload(42), 4);
    assertEquals(42, host.getByteBuffer(last, 4).getInt());
    assertThrows(IllegalArgumentException.class, () -> host.getByteBuffer(last, 5));
    assertThrows(IllegalStateException.class, host::getByteBuffer);
    cuMemFreeHost(host);
  }

  @Test
  void registersADirectBuffer() {
    ByteBuffer buffer =
        direct(2 * PAGE).alignedSlice(4096).order(ByteOrder.nativeOrder()).putInt(0, 42);
    Pointer host = Pointer.to(buffer);
    cuMemHostRegister(host, PAGE, CU_MEMHOSTREGISTER_DEVICEMAP);
    assertHolds(made(new CUdeviceptr(), out -> cuMemHostGetDevicePointer(out, host, 0)), 42);
    cuMemHostUnregister(host);
    assertCode(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, () -> cuMemHostUnregister(host));
  }

  @Test
  void managedMemoryIsSeenByBothSides() {
    CUdeviceptr memory =
        made(new CUdeviceptr(), out -> cuMemAllocManaged(out, PAGE, CU_MEM_ATTACH_HOST));
    memory.getByteBuffer().putInt(10);
    CUstream stream = stream();
    cuStreamAttachMemAsync(stream, memory, 0, CU_MEM_ATTACH_SINGLE);
    launch(kernel("mix"), stream, mixArguments(memory, 2));
    cuStreamSynchronize(stream);
    assertEquals(42, memory.getByteBuffer().getInt());
    cuMemFree(memory);
  }

  @Test
  void managedMemoryRemembersAdvice() {
    assumeTrue(
        attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0,
        "the device takes no advice");
    CUdeviceptr memory =
        made(new CUdeviceptr(), out -> cuMemAllocManaged(out, PAGE, CU_MEM_ATTACH_GLOBAL));
    cuMemAdvise(memory, PAGE, CU_MEM_ADVISE_SET_READ_MOSTLY, null);
    cuMemAdvise(memory, PAGE, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU);
    cuMemPrefetchAsync(memory, PAGE, device, null);
    cuCtxSynchronize();
    assertEquals(
        1,
        intOf(
            out ->
                cuMemRangeGetAttribute(
                    Pointer.to(out), 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, memory, PAGE)));
    int[] places = {7, 7};
    Pointer[] targets = {Pointer.to(places), Pointer.to(places).withByteOffset(4)};
    int[] asked = {
      CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION
    };
    cuMemRangeGetAttributes(targets, new long[] {4, 4}, asked, 2, memory, PAGE);
    assertArrayEquals(new int[] {-1, 0}, places);
    cuMemFree(memory);
  }

  @Test
  void anAddressHasAttributes() {
    CUdeviceptr memory = allocate(256);
    assertEquals(
        context,
        made(
            new CUcontext(),
            out -> cuPointerGetAttribute(Pointer.to(out), CU_POINTER_ATTRIBUTE_CONTEXT, memory)));
    assertThrows(
        IllegalArgumentException.class,
        () -> cuPointerGetAttribute(of(0), CU_POINTER_ATTRIBUTE_DEVICE_POINTER, memory));
    CUdeviceptr start = new CUdeviceptr();
    int[] type = {0};
    int[] asked = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR};
    cuPointerGetAttributes(
        2, asked, Pointer.to(Pointer.to(type), Pointer.to(start)), memory.withByteOffset(16));
    assertEquals(CU_MEMORYTYPE_DEVICE, type[0]);
    assertEquals(memory, start);
  }

  @Test
  void anAttributeCanBeSet() {
    CUdeviceptr memory = allocate(256);
    cuPointerSetAttribute(of(1), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory);
    assertEquals(
        1,
        made(
            new int[1],
            out ->
                cuPointerGetAttribute(Pointer.to(out), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory))[
            0]);
  }

  @Test
  void allocatesInStreamOrder() {
    CUstream stream = stream();
    CUdeviceptr memory = made(new CUdeviceptr(), out -> cuMemAllocAsync(out, 64, stream));
    cuMemsetD32Async(memory, 42, 1, stream);
    assertHolds(memory, 42);
    cuMemFreeAsync(memory, stream);
    cuStreamSynchronize(stream);
  }

  @Test
  void allocatesFromAPool() {
    CUmemLocation here = new CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0);
    CUmemoryPool pool =
        made(
            new CUmemoryPool(),
            out ->
                cuMemPoolCreate(
                    out, new CUmemPoolProps(CU_MEM_ALLOCATION_TYPE_PINNED, 0, here, null)));
    CUdeviceptr memory =
        made(new CUdeviceptr(), out -> cuMemAllocFromPoolAsync(out, 64, pool, null));
    assertEquals(
        pool,
        made(
            new CUmemoryPool(),
            out ->
                cuPointerGetAttribute(
                    Pointer.to(out), CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, memory)));
    cuMemFreeAsync(memory, null);
    cuCtxSynchronize();
    cuMemPoolTrimTo(pool, 0);
    cuMemPoolDestroy(pool);
  }
}
