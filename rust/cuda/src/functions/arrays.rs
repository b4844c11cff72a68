//! CUDA arrays and mipmapped arrays.

functions! {
    arrays:

    cuArray3DCreate(
        pHandle: *mut CUarray, pAllocateArray: *const CUDA_ARRAY3D_DESCRIPTOR,
    ) = cuArray3DCreate_v2, since 3.2;
    cuArray3DGetDescriptor(
        pArrayDescriptor: *mut CUDA_ARRAY3D_DESCRIPTOR, hArray: CUarray,
    ) = cuArray3DGetDescriptor_v2, since 3.2;
    cuArrayCreate(pHandle: *mut CUarray, pAllocateArray: *const CUDA_ARRAY_DESCRIPTOR) = cuArrayCreate_v2, since 3.2;
    cuArrayDestroy(hArray: CUarray), since 2.0;
    cuArrayGetDescriptor(
        pArrayDescriptor: *mut CUDA_ARRAY_DESCRIPTOR, hArray: CUarray,
    ) = cuArrayGetDescriptor_v2, since 3.2;
    cuArrayGetMemoryRequirements(
        memoryRequirements: *mut CUDA_ARRAY_MEMORY_REQUIREMENTS, array: CUarray, device: CUdevice,
    ), since 11.6;
    cuArrayGetPlane(pPlaneArray: *mut CUarray, hArray: CUarray, planeIdx: u32), since 11.2;
    cuArrayGetSparseProperties(sparseProperties: *mut CUDA_ARRAY_SPARSE_PROPERTIES, array: CUarray), since 11.1;
    cuMemMapArrayAsync(#[len(count)] mapInfoList: *const CUarrayMapInfo, count: u32, hStream: CUstream), since 11.1;
    cuMipmappedArrayCreate(
        pHandle: *mut CUmipmappedArray, pMipmappedArrayDesc: *const CUDA_ARRAY3D_DESCRIPTOR, numMipmapLevels: u32,
    ), since 5.0;
    cuMipmappedArrayDestroy(hMipmappedArray: CUmipmappedArray), since 5.0;
    cuMipmappedArrayGetLevel(pLevelArray: *mut CUarray, hMipmappedArray: CUmipmappedArray, level: u32), since 5.0;
    cuMipmappedArrayGetMemoryRequirements(
        memoryRequirements: *mut CUDA_ARRAY_MEMORY_REQUIREMENTS, mipmap: CUmipmappedArray, device: CUdevice,
    ), since 11.6;
    cuMipmappedArrayGetSparseProperties(
        sparseProperties: *mut CUDA_ARRAY_SPARSE_PROPERTIES, mipmap: CUmipmappedArray,
    ), since 11.1;
}
