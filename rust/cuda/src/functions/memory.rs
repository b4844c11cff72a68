//! Allocation, pools, virtual memory and sharing between processes.

functions! {
    memory:

    #[internal]
    cuDeviceGetDefaultMemPool(pool_out: *mut CUmemoryPool, dev: CUdevice), since 11.2;
    #[internal]
    cuDeviceGetMemPool(pool: *mut CUmemoryPool, dev: CUdevice), since 11.2;
    #[internal]
    cuDeviceSetMemPool(dev: CUdevice, pool: CUmemoryPool), since 11.2;
    cuIpcCloseMemHandle(dptr: CUdeviceptr), since 4.1;
    cuIpcGetEventHandle(pHandle: *mut CUipcEventHandle, event: CUevent), since 4.1;
    cuIpcGetMemHandle(pHandle: *mut CUipcMemHandle, dptr: CUdeviceptr), since 4.1;
    cuIpcOpenEventHandle(phEvent: *mut CUevent, handle: CUipcEventHandle), since 4.1;
    cuIpcOpenMemHandle(pdptr: *mut CUdeviceptr, handle: CUipcMemHandle, Flags: u32) = cuIpcOpenMemHandle_v2, since 11.0;
    cuMemAddressFree(ptr: CUdeviceptr, size: usize), since 10.2;
    cuMemAddressReserve(
        ptr: *mut CUdeviceptr, size: usize, alignment: usize, #[nullable] addr: CUdeviceptr, flags: u64,
    ), since 10.2;
    cuMemAdvise(devPtr: CUdeviceptr, count: usize, advice: u32, #[nullable] device: CUdevice), since 8.0;
    cuMemAlloc(dptr: *mut CUdeviceptr, bytesize: usize) = cuMemAlloc_v2, since 3.2;
    cuMemAllocAsync(dptr: *mut CUdeviceptr, bytesize: usize, hStream: CUstream), since 11.2;
    cuMemAllocFromPoolAsync(dptr: *mut CUdeviceptr, bytesize: usize, pool: CUmemoryPool, hStream: CUstream), since 11.2;
    cuMemAllocHost(pp: *mut *mut c_void, bytesize: usize) = cuMemAllocHost_v2, since 3.2;
    cuMemAllocManaged(dptr: *mut CUdeviceptr, bytesize: usize, flags: u32), since 6.0;
    cuMemAllocPitch(
        dptr: *mut CUdeviceptr, pPitch: *mut usize, WidthInBytes: usize, Height: usize, ElementSizeBytes: u32,
    ) = cuMemAllocPitch_v2, since 3.2;
    cuMemCreate(
        handle: *mut CUmemGenericAllocationHandle, size: usize, #[nullable] prop: *const CUmemAllocationProp,
        flags: u64,
    ), since 10.2;
    /// Exports memory as a handle of the operating system. It is written to the array or buffer that `shareableHandle`
    /// points to; a plain `new Pointer()` takes it as its own value.
    #[by_hand(MemoryCalls)]
    cuMemExportToShareableHandle(
        #[java = "Pointer"] shareableHandle: *mut c_void, handle: CUmemGenericAllocationHandle, handleType: u32,
        flags: u64,
    ), since 10.2;
    cuMemFree(dptr: CUdeviceptr) = cuMemFree_v2, since 3.2;
    cuMemFreeAsync(dptr: CUdeviceptr, hStream: CUstream), since 11.2;
    cuMemFreeHost(p: *mut c_void), since 2.0;
    cuMemGetAccess(flags: *mut u64, location: *const CUmemLocation, ptr: CUdeviceptr), since 10.2;
    cuMemGetAddressRange(
        #[nullable] pbase: *mut CUdeviceptr, #[nullable] psize: *mut usize, dptr: CUdeviceptr,
    ) = cuMemGetAddressRange_v2, since 3.2;
    cuMemGetAllocationGranularity(granularity: *mut usize, prop: *const CUmemAllocationProp, option: u32), since 10.2;
    cuMemGetAllocationPropertiesFromHandle(
        prop: *mut CUmemAllocationProp, handle: CUmemGenericAllocationHandle,
    ), since 10.2;
    cuMemGetInfo(free: *mut usize, total: *mut usize) = cuMemGetInfo_v2, since 3.2;
    cuMemHostAlloc(pp: *mut *mut c_void, bytesize: usize, Flags: u32), since 2.2;
    cuMemHostGetDevicePointer(
        pdptr: *mut CUdeviceptr, p: *mut c_void, Flags: u32,
    ) = cuMemHostGetDevicePointer_v2, since 3.2;
    cuMemHostGetFlags(pFlags: *mut u32, p: *mut c_void), since 2.3;
    cuMemHostRegister(p: *mut c_void, bytesize: usize, Flags: u32) = cuMemHostRegister_v2, since 6.5;
    cuMemHostUnregister(p: *mut c_void), since 4.0;
    /// Imports memory from a handle in either form that `cuMemExportToShareableHandle` gives.
    #[by_hand(MemoryCalls)]
    cuMemImportFromShareableHandle(
        handle: *mut CUmemGenericAllocationHandle, #[java = "Pointer"] osHandle: *mut c_void, shHandleType: u32,
    ), since 10.2;
    cuMemMap(
        ptr: CUdeviceptr, size: usize, offset: usize, handle: CUmemGenericAllocationHandle, flags: u64,
    ), since 10.2;
    cuMemPoolCreate(pool: *mut CUmemoryPool, poolProps: *const CUmemPoolProps), since 11.2;
    cuMemPoolDestroy(pool: CUmemoryPool), since 11.2;
    #[internal]
    cuMemPoolGetAttribute(pool: CUmemoryPool, attr: u32, value: *mut c_void), since 11.2;
    #[internal]
    cuMemPoolSetAccess(pool: CUmemoryPool, map: *const CUmemAccessDesc, count: usize), since 11.2;
    #[internal]
    cuMemPoolSetAttribute(pool: CUmemoryPool, attr: u32, value: *mut c_void), since 11.2;
    cuMemPoolTrimTo(pool: CUmemoryPool, minBytesToKeep: usize), since 11.2;
    cuMemPrefetchAsync(devPtr: CUdeviceptr, count: usize, dstDevice: CUdevice, hStream: CUstream), since 8.0;
    cuMemRangeGetAttribute(
        #[len(dataSize)] data: *mut c_void, dataSize: usize, attribute: u32, devPtr: CUdeviceptr, count: usize,
    ), since 8.0;
    /// Writes `dataSizes[i]` bytes of each `CUmem_range_attribute` to `data[i]`.
    #[by_hand(MemoryCalls)]
    cuMemRangeGetAttributes(
        #[java = "Pointer[]"] data: *mut *mut c_void, #[len(numAttributes)] dataSizes: *mut usize,
        #[len(numAttributes)] attributes: *mut u32, numAttributes: usize, devPtr: CUdeviceptr, count: usize,
    ), since 8.0;
    cuMemRelease(handle: CUmemGenericAllocationHandle), since 10.2;
    cuMemRetainAllocationHandle(handle: *mut CUmemGenericAllocationHandle, addr: *mut c_void), since 11.0;
    cuMemSetAccess(ptr: CUdeviceptr, size: usize, #[len(count)] desc: *const CUmemAccessDesc, count: usize), since 10.2;
    cuMemUnmap(ptr: CUdeviceptr, size: usize), since 10.2;
    /// Writes a `CUpointer_attribute` to `data`, such as `Pointer.to(context)`.
    #[by_hand(MemoryCalls)]
    cuPointerGetAttribute(#[java = "Pointer"] data: *mut c_void, attribute: u32, ptr: CUdeviceptr), since 4.0;
    /// Writes each `CUpointer_attribute` through the matching pointer that `data` lists.
    #[by_hand(MemoryCalls)]
    cuPointerGetAttributes(
        numAttributes: u32, #[len(numAttributes)] attributes: *mut u32, #[java = "Pointer"] data: *mut *mut c_void,
        ptr: CUdeviceptr,
    ), since 7.0;
    #[by_hand(MemoryCalls)]
    cuPointerSetAttribute(#[java = "Pointer"] value: *const c_void, attribute: u32, ptr: CUdeviceptr), since 6.0;
}
