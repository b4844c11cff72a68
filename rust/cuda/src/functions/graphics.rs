//! Sharing buffers and images with OpenGL. Its object names and enums are `u32`s.

functions! {
    graphics:

    #[obsolete]
    cuGLCtxCreate(pCtx: *mut CUcontext, Flags: u32, device: CUdevice) = cuGLCtxCreate_v2, since 3.2;
    /// Lists the devices behind this thread's OpenGL context, as far as `cudaDeviceCount` allows, and counts them.
    #[by_hand(DeviceCalls)]
    cuGLGetDevices(
        pCudaDeviceCount: *mut u32, #[len(cudaDeviceCount)] pCudaDevices: *mut CUdevice, cudaDeviceCount: u32,
        deviceList: u32,
    ) = cuGLGetDevices_v2, since 6.5;
    #[obsolete]
    cuGLInit(), since 2.0;
    #[obsolete]
    cuGLMapBufferObject(dptr: *mut CUdeviceptr, size: *mut usize, buffer: u32) = cuGLMapBufferObject_v2, since 3.2;
    #[obsolete]
    cuGLMapBufferObjectAsync(
        dptr: *mut CUdeviceptr, size: *mut usize, buffer: u32, hStream: CUstream,
    ) = cuGLMapBufferObjectAsync_v2, since 3.2;
    #[obsolete]
    cuGLRegisterBufferObject(buffer: u32), since 2.0;
    #[obsolete]
    cuGLSetBufferObjectMapFlags(buffer: u32, Flags: u32), since 2.3;
    #[obsolete]
    cuGLUnmapBufferObject(buffer: u32), since 2.0;
    #[obsolete]
    cuGLUnmapBufferObjectAsync(buffer: u32, hStream: CUstream), since 2.3;
    #[obsolete]
    cuGLUnregisterBufferObject(buffer: u32), since 2.0;
    cuGraphicsGLRegisterBuffer(pCudaResource: *mut CUgraphicsResource, buffer: u32, Flags: u32), since 3.0;
    cuGraphicsGLRegisterImage(pCudaResource: *mut CUgraphicsResource, image: u32, target: u32, Flags: u32), since 3.0;
    cuGraphicsMapResources(
        count: u32, #[len(count)] resources: *const CUgraphicsResource, hStream: CUstream,
    ), since 3.0;
    cuGraphicsResourceGetMappedMipmappedArray(
        pMipmappedArray: *mut CUmipmappedArray, resource: CUgraphicsResource,
    ), since 5.0;
    cuGraphicsResourceGetMappedPointer(
        pDevPtr: *mut CUdeviceptr, #[nullable] pSize: *mut usize, resource: CUgraphicsResource,
    ) = cuGraphicsResourceGetMappedPointer_v2, since 3.2;
    cuGraphicsResourceSetMapFlags(
        resource: CUgraphicsResource, flags: u32,
    ) = cuGraphicsResourceSetMapFlags_v2, since 6.5;
    cuGraphicsSubResourceGetMappedArray(
        pArray: *mut CUarray, resource: CUgraphicsResource, arrayIndex: u32, mipLevel: u32,
    ), since 3.0;
    cuGraphicsUnmapResources(
        count: u32, #[len(count)] resources: *const CUgraphicsResource, hStream: CUstream,
    ), since 3.0;
    cuGraphicsUnregisterResource(resource: CUgraphicsResource), since 3.0;
}
