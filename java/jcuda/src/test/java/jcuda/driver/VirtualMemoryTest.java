package jcuda.driver;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED;
import static jcuda.driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
import static jcuda.driver.CUmemAllocationGranularity_flags.CU_MEM_ALLOC_GRANULARITY_MINIMUM;
import static jcuda.driver.CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
import static jcuda.driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
import static jcuda.driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE;
import static jcuda.driver.CUmemOperationType.CU_MEM_OPERATION_TYPE_MAP;
import static jcuda.driver.CUresourcetype.CU_RESOURCE_TYPE_ARRAY;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_DEFERRED_MAPPING;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_SPARSE;
import static jcuda.driver.JCudaDriver.CU_MEM_CREATE_USAGE_TILE_POOL;
import static jcuda.driver.JCudaDriver.cuArrayDestroy;
import static jcuda.driver.JCudaDriver.cuArrayGetMemoryRequirements;
import static jcuda.driver.JCudaDriver.cuArrayGetSparseProperties;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAddressFree;
import static jcuda.driver.JCudaDriver.cuMemAddressReserve;
import static jcuda.driver.JCudaDriver.cuMemCreate;
import static jcuda.driver.JCudaDriver.cuMemExportToShareableHandle;
import static jcuda.driver.JCudaDriver.cuMemGetAccess;
import static jcuda.driver.JCudaDriver.cuMemGetAllocationGranularity;
import static jcuda.driver.JCudaDriver.cuMemGetAllocationPropertiesFromHandle;
import static jcuda.driver.JCudaDriver.cuMemImportFromShareableHandle;
import static jcuda.driver.JCudaDriver.cuMemMap;
import static jcuda.driver.JCudaDriver.cuMemMapArrayAsync;
import static jcuda.driver.JCudaDriver.cuMemRelease;
import static jcuda.driver.JCudaDriver.cuMemRetainAllocationHandle;
import static jcuda.driver.JCudaDriver.cuMemSetAccess;
import static jcuda.driver.JCudaDriver.cuMemUnmap;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayCreate;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetMemoryRequirements;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetSparseProperties;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import jcuda.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VirtualMemoryTest extends OnCuda {
  private static final CUmemLocation HERE = new CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0);

  private static CUmemAllocationProp properties(int handleTypes) {
    CUmemAllocationProp properties = new CUmemAllocationProp();
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = HERE;
    properties.requestedHandleTypes = handleTypes;
    return properties;
  }

  private static long page() {
    return longOf(
        out -> cuMemGetAllocationGranularity(out, properties(0), CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  }

  private static CUmemGenericAllocationHandle create(long bytes, CUmemAllocationProp properties) {
    return made(new CUmemGenericAllocationHandle(), out -> cuMemCreate(out, bytes, properties, 0));
  }

  private static CUdeviceptr map(CUmemGenericAllocationHandle memory) {
    CUdeviceptr range =
        made(new CUdeviceptr(), out -> cuMemAddressReserve(out, page(), 0, new CUdeviceptr(), 0));
    cuMemMap(range, page(), 0, memory, 0);
    cuMemSetAccess(
        range,
        page(),
        new CUmemAccessDesc[] {new CUmemAccessDesc(HERE, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)},
        1);
    return range;
  }

  private static void unmap(CUdeviceptr... ranges) {
    cuCtxSynchronize();
    for (CUdeviceptr range : ranges) {
      cuMemUnmap(range, page());
      assertNotEquals(CUDA_SUCCESS, codeOf(() -> cuMemsetD32(range, 0, 1)));
      cuMemAddressFree(range, page());
    }
  }

  @Test
  void twoRangesShareOneAllocation() {
    CUmemGenericAllocationHandle memory = create(page(), properties(0));
    CUdeviceptr first = map(memory);
    CUdeviceptr second = map(memory);
    cuMemsetD32(first, 42, 1);
    assertHolds(second, 42);
    assertEquals(
        CU_MEM_ACCESS_FLAGS_PROT_READWRITE, longOf(out -> cuMemGetAccess(out, HERE, first)));
    CUmemGenericAllocationHandle again =
        made(new CUmemGenericAllocationHandle(), out -> cuMemRetainAllocationHandle(out, second));
    assertEquals(memory, again);
    CUmemAllocationProp read =
        made(new CUmemAllocationProp(), out -> cuMemGetAllocationPropertiesFromHandle(out, again));
    assertEquals(CU_MEM_ALLOCATION_TYPE_PINNED, read.type);
    assertEquals(HERE.toString(), read.location.toString());
    unmap(first, second);
    cuMemRelease(again);
    cuMemRelease(memory);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFileDescriptorCarriesAnAllocation(boolean inArray) {
    int type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    CUmemGenericAllocationHandle memory = create(page(), properties(type));
    Pointer descriptor = inArray ? of(-1) : new Pointer();
    cuMemExportToShareableHandle(descriptor, memory, type, 0);
    CUmemGenericAllocationHandle imported =
        made(
            new CUmemGenericAllocationHandle(),
            out -> cuMemImportFromShareableHandle(out, descriptor, type));
    CUdeviceptr first = map(memory);
    CUdeviceptr second = map(imported);
    cuMemsetD32(first, 42, 1);
    assertHolds(second, 42);
    unmap(first, second);
    cuMemRelease(imported);
    cuMemRelease(memory);
  }

  @Test
  void aSparseArrayHoldsWhatIsMappedIntoIt() {
    assumeTrue(attribute(CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED) != 0, "no sparse arrays");
    CUarray array = array(floats(1024, 1024, 0, CUDA_ARRAY3D_SPARSE));
    CUDA_ARRAY_SPARSE_PROPERTIES_tileExtent tile =
        made(new CUDA_ARRAY_SPARSE_PROPERTIES(), out -> cuArrayGetSparseProperties(out, array))
            .tileExtent;
    assertEquals(64 << 10, 4 * tile.width * tile.height * tile.depth);
    CUmemAllocationProp pool = properties(0);
    pool.allocFlags.usage = CU_MEM_CREATE_USAGE_TILE_POOL;
    CUarrayMapInfo mapping = new CUarrayMapInfo();
    mapping.resourceType = CU_RESOURCE_TYPE_ARRAY;
    mapping.resource_array = array;
    mapping.sparseLevel.extentWidth = tile.width;
    mapping.sparseLevel.extentHeight = tile.height;
    mapping.sparseLevel.extentDepth = 1;
    mapping.memOperationType = CU_MEM_OPERATION_TYPE_MAP;
    mapping.memHandle = create(page(), pool);
    mapping.deviceBitMask = 1;
    cuMemMapArrayAsync(new CUarrayMapInfo[] {mapping}, 1, stream());
    cuCtxSynchronize();
    cuMemcpy2D(toArray(Pointer.to(ramp(4)), array, 16, 1));
    assertArrayEquals(ramp(4), firstRow(array, 4));
    cuArrayDestroy(array);
    cuMemRelease(mapping.memHandle);
  }

  @Test
  void aSparseMipmapHasATail() {
    assumeTrue(attribute(CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED) != 0, "no sparse arrays");
    CUmipmappedArray mipmap =
        made(
            new CUmipmappedArray(),
            out -> cuMipmappedArrayCreate(out, floats(1024, 1024, 0, CUDA_ARRAY3D_SPARSE), 11));
    CUDA_ARRAY_SPARSE_PROPERTIES read =
        made(
            new CUDA_ARRAY_SPARSE_PROPERTIES(),
            out -> cuMipmappedArrayGetSparseProperties(out, mipmap));
    assertTrue(
        read.miptailFirstLevel > 0 && read.miptailFirstLevel < 11 && read.miptailSize > 0,
        read.toString());
  }

  @Test
  void deferredArraysStateTheirNeeds() {
    assumeTrue(
        attribute(CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED) != 0,
        "no deferred mapping");
    CUDA_ARRAY3D_DESCRIPTOR shape = floats(1024, 1024, 0, CUDA_ARRAY3D_DEFERRED_MAPPING);
    CUmipmappedArray mipmap =
        made(new CUmipmappedArray(), out -> cuMipmappedArrayCreate(out, shape, 3));
    CUDA_ARRAY_MEMORY_REQUIREMENTS one =
        made(
            new CUDA_ARRAY_MEMORY_REQUIREMENTS(),
            out -> cuArrayGetMemoryRequirements(out, array(shape), device));
    CUDA_ARRAY_MEMORY_REQUIREMENTS all =
        made(
            new CUDA_ARRAY_MEMORY_REQUIREMENTS(),
            out -> cuMipmappedArrayGetMemoryRequirements(out, mipmap, device));
    assertTrue(
        one.size >= 4 << 20 && all.size > one.size && Long.bitCount(one.alignment) == 1,
        one + " " + all);
  }
}
