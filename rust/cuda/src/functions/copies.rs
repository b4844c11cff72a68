//! Copies and fills.

functions! {
    copies:

    cuMemcpy(dst: CUdeviceptr, src: CUdeviceptr, ByteCount: usize), since 4.0;
    cuMemcpy2D(pCopy: *const CUDA_MEMCPY2D) = cuMemcpy2D_v2, since 3.2;
    cuMemcpy2DAsync(pCopy: *const CUDA_MEMCPY2D, hStream: CUstream) = cuMemcpy2DAsync_v2, since 3.2;
    cuMemcpy2DUnaligned(pCopy: *const CUDA_MEMCPY2D) = cuMemcpy2DUnaligned_v2, since 3.2;
    cuMemcpy3D(pCopy: *const CUDA_MEMCPY3D) = cuMemcpy3D_v2, since 3.2;
    cuMemcpy3DAsync(pCopy: *const CUDA_MEMCPY3D, hStream: CUstream) = cuMemcpy3DAsync_v2, since 3.2;
    cuMemcpy3DPeer(pCopy: *const CUDA_MEMCPY3D_PEER), since 4.0;
    cuMemcpy3DPeerAsync(pCopy: *const CUDA_MEMCPY3D_PEER, hStream: CUstream), since 4.0;
    cuMemcpyAsync(dst: CUdeviceptr, src: CUdeviceptr, ByteCount: usize, hStream: CUstream), since 4.0;
    cuMemcpyAtoA(
        dstArray: CUarray, dstOffset: usize, srcArray: CUarray, srcOffset: usize, ByteCount: usize,
    ) = cuMemcpyAtoA_v2, since 3.2;
    cuMemcpyAtoD(
        dstDevice: CUdeviceptr, srcArray: CUarray, srcOffset: usize, ByteCount: usize,
    ) = cuMemcpyAtoD_v2, since 3.2;
    cuMemcpyAtoH(
        dstHost: *mut c_void, srcArray: CUarray, srcOffset: usize, ByteCount: usize,
    ) = cuMemcpyAtoH_v2, since 3.2;
    cuMemcpyAtoHAsync(
        dstHost: *mut c_void, srcArray: CUarray, srcOffset: usize, ByteCount: usize, hStream: CUstream,
    ) = cuMemcpyAtoHAsync_v2, since 3.2;
    cuMemcpyDtoA(
        dstArray: CUarray, dstOffset: usize, srcDevice: CUdeviceptr, ByteCount: usize,
    ) = cuMemcpyDtoA_v2, since 3.2;
    cuMemcpyDtoD(dstDevice: CUdeviceptr, srcDevice: CUdeviceptr, ByteCount: usize) = cuMemcpyDtoD_v2, since 3.2;
    cuMemcpyDtoDAsync(
        dstDevice: CUdeviceptr, srcDevice: CUdeviceptr, ByteCount: usize, hStream: CUstream,
    ) = cuMemcpyDtoDAsync_v2, since 3.2;
    cuMemcpyDtoH(dstHost: *mut c_void, srcDevice: CUdeviceptr, ByteCount: usize) = cuMemcpyDtoH_v2, since 3.2;
    cuMemcpyDtoHAsync(
        dstHost: *mut c_void, srcDevice: CUdeviceptr, ByteCount: usize, hStream: CUstream,
    ) = cuMemcpyDtoHAsync_v2, since 3.2;
    cuMemcpyHtoA(
        dstArray: CUarray, dstOffset: usize, srcHost: *const c_void, ByteCount: usize,
    ) = cuMemcpyHtoA_v2, since 3.2;
    cuMemcpyHtoAAsync(
        dstArray: CUarray, dstOffset: usize, srcHost: *const c_void, ByteCount: usize, hStream: CUstream,
    ) = cuMemcpyHtoAAsync_v2, since 3.2;
    cuMemcpyHtoD(dstDevice: CUdeviceptr, srcHost: *const c_void, ByteCount: usize) = cuMemcpyHtoD_v2, since 3.2;
    cuMemcpyHtoDAsync(
        dstDevice: CUdeviceptr, srcHost: *const c_void, ByteCount: usize, hStream: CUstream,
    ) = cuMemcpyHtoDAsync_v2, since 3.2;
    cuMemcpyPeer(
        dstDevice: CUdeviceptr, dstContext: CUcontext, srcDevice: CUdeviceptr, srcContext: CUcontext, ByteCount: usize,
    ), since 4.0;
    cuMemcpyPeerAsync(
        dstDevice: CUdeviceptr, dstContext: CUcontext, srcDevice: CUdeviceptr, srcContext: CUcontext, ByteCount: usize,
        hStream: CUstream,
    ), since 4.0;
    cuMemsetD16(dstDevice: CUdeviceptr, us: u16, N: usize) = cuMemsetD16_v2, since 3.2;
    cuMemsetD16Async(dstDevice: CUdeviceptr, us: u16, N: usize, hStream: CUstream), since 3.2;
    cuMemsetD2D16(
        dstDevice: CUdeviceptr, dstPitch: usize, us: u16, Width: usize, Height: usize,
    ) = cuMemsetD2D16_v2, since 3.2;
    cuMemsetD2D16Async(
        dstDevice: CUdeviceptr, dstPitch: usize, us: u16, Width: usize, Height: usize, hStream: CUstream,
    ), since 3.2;
    cuMemsetD2D32(
        dstDevice: CUdeviceptr, dstPitch: usize, ui: u32, Width: usize, Height: usize,
    ) = cuMemsetD2D32_v2, since 3.2;
    cuMemsetD2D32Async(
        dstDevice: CUdeviceptr, dstPitch: usize, ui: u32, Width: usize, Height: usize, hStream: CUstream,
    ), since 3.2;
    cuMemsetD2D8(
        dstDevice: CUdeviceptr, dstPitch: usize, uc: u8, Width: usize, Height: usize,
    ) = cuMemsetD2D8_v2, since 3.2;
    cuMemsetD2D8Async(
        dstDevice: CUdeviceptr, dstPitch: usize, uc: u8, Width: usize, Height: usize, hStream: CUstream,
    ), since 3.2;
    cuMemsetD32(dstDevice: CUdeviceptr, ui: u32, N: usize) = cuMemsetD32_v2, since 3.2;
    cuMemsetD32Async(dstDevice: CUdeviceptr, ui: u32, N: usize, hStream: CUstream), since 3.2;
    cuMemsetD8(dstDevice: CUdeviceptr, uc: u8, N: usize) = cuMemsetD8_v2, since 3.2;
    cuMemsetD8Async(dstDevice: CUdeviceptr, uc: u8, N: usize, hStream: CUstream), since 3.2;
}
