//! The copies that have a host side.

use std::mem::offset_of;

use ferrogpu_cuda::sys::{
    CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUDA_MEMCPY3D_PEER, CUarray, CUcontext, CUdeviceptr, CUgraph, CUgraphExec,
    CUgraphNode, CUstream,
};
use ferrogpu_transfer::Direction::{Download, Upload};

use crate::copies::{Route, flat, with_array};
use crate::outcome::{Outcome, check, driver};
use crate::pointers::{Destination, Hosts, Memory, Source};

/// Copies from the host to device memory.
pub unsafe fn cuMemcpyHtoD(dstDevice: CUdeviceptr, srcHost: Source, ByteCount: usize) -> Outcome {
    // SAFETY: native host memory holds the bytes.
    unsafe { flat(Route::HostToDevice, Memory::native(dstDevice), srcHost, ByteCount, None) }
}

/// Copies from device memory to the host.
pub unsafe fn cuMemcpyDtoH(dstHost: Destination, srcDevice: CUdeviceptr, ByteCount: usize) -> Outcome {
    // SAFETY: native host memory holds the bytes.
    unsafe { flat(Route::DeviceToHost, dstHost, Memory::native(srcDevice), ByteCount, None) }
}

/// Queues an upload. A Java array has been read when the call returns.
pub unsafe fn cuMemcpyHtoDAsync(
    dstDevice: CUdeviceptr,
    srcHost: Source,
    ByteCount: usize,
    hStream: CUstream,
) -> Outcome {
    // SAFETY: the stream is live, and native host memory holds the bytes.
    unsafe { flat(Route::HostToDevice, Memory::native(dstDevice), srcHost, ByteCount, Some(hStream)) }
}

/// Queues a download. A Java array has been filled when the call returns.
pub unsafe fn cuMemcpyDtoHAsync(
    dstHost: Destination,
    srcDevice: CUdeviceptr,
    ByteCount: usize,
    hStream: CUstream,
) -> Outcome {
    // SAFETY: the stream is live, and native host memory holds the bytes.
    unsafe { flat(Route::DeviceToHost, dstHost, Memory::native(srcDevice), ByteCount, Some(hStream)) }
}

/// Copies from the host to a 1D CUDA array.
pub unsafe fn cuMemcpyHtoA(dstArray: CUarray, dstOffset: usize, srcHost: Source, ByteCount: usize) -> Outcome {
    // SAFETY: the array is live, and the host's address has the bytes.
    unsafe {
        with_array(Upload, srcHost, ByteCount, None, |d, host| d.cuMemcpyHtoA(dstArray, dstOffset, host, ByteCount))
    }
}

/// Copies from a 1D CUDA array to the host.
pub unsafe fn cuMemcpyAtoH(dstHost: Destination, srcArray: CUarray, srcOffset: usize, ByteCount: usize) -> Outcome {
    // SAFETY: the array is live, and the host's address has the bytes.
    unsafe {
        with_array(Download, dstHost, ByteCount, None, |d, host| d.cuMemcpyAtoH(host, srcArray, srcOffset, ByteCount))
    }
}

/// Queues an upload to a 1D CUDA array. With a Java array, the call waits for it.
pub unsafe fn cuMemcpyHtoAAsync(
    dstArray: CUarray,
    dstOffset: usize,
    srcHost: Source,
    ByteCount: usize,
    hStream: CUstream,
) -> Outcome {
    // SAFETY: the array and the stream are live, and the host's address has the bytes.
    unsafe {
        with_array(Upload, srcHost, ByteCount, Some(hStream), |d, host| {
            d.cuMemcpyHtoAAsync(dstArray, dstOffset, host, ByteCount, hStream)
        })
    }
}

/// Queues a download from a 1D CUDA array. With a Java array, the call waits for it.
pub unsafe fn cuMemcpyAtoHAsync(
    dstHost: Destination,
    srcArray: CUarray,
    srcOffset: usize,
    ByteCount: usize,
    hStream: CUstream,
) -> Outcome {
    // SAFETY: the array and the stream are live, and the host's address has the bytes.
    unsafe {
        with_array(Download, dstHost, ByteCount, Some(hStream), |d, host| {
            d.cuMemcpyAtoHAsync(host, srcArray, srcOffset, ByteCount, hStream)
        })
    }
}

/// Copies rows.
pub unsafe fn cuMemcpy2D(pCopy: Hosts<CUDA_MEMCPY2D>) -> Outcome {
    // SAFETY: the description's handles are live, and its host pointers have been checked.
    unsafe { pCopy.copy(true, None, |d, copy| d.cuMemcpy2D(copy)) }
}

/// Copies rows, whatever their pitch.
pub unsafe fn cuMemcpy2DUnaligned(pCopy: Hosts<CUDA_MEMCPY2D>) -> Outcome {
    // SAFETY: as in `cuMemcpy2D`.
    unsafe { pCopy.copy(true, None, |d, copy| d.cuMemcpy2DUnaligned(copy)) }
}

/// Queues a 2D copy. A Java array has been read or filled when the call returns.
pub unsafe fn cuMemcpy2DAsync(pCopy: Hosts<CUDA_MEMCPY2D>, hStream: CUstream) -> Outcome {
    // SAFETY: as in `cuMemcpy2D`, and the stream is live.
    unsafe { pCopy.copy(true, Some(hStream), |d, copy| d.cuMemcpy2DAsync(copy, hStream)) }
}

/// Copies a box.
pub unsafe fn cuMemcpy3D(pCopy: Hosts<CUDA_MEMCPY3D>) -> Outcome {
    // SAFETY: as in `cuMemcpy2D`.
    unsafe { pCopy.copy(true, None, |d, copy| d.cuMemcpy3D(copy)) }
}

/// Queues a 3D copy. A Java array has been read or filled when the call returns.
pub unsafe fn cuMemcpy3DAsync(pCopy: Hosts<CUDA_MEMCPY3D>, hStream: CUstream) -> Outcome {
    // SAFETY: as in `cuMemcpy2D`, and the stream is live.
    unsafe { pCopy.copy(true, Some(hStream), |d, copy| d.cuMemcpy3DAsync(copy, hStream)) }
}

impl<'a> Hosts<'a, CUDA_MEMCPY3D_PEER> {
    /// The peer struct is the plain one, with contexts in its reserved fields.
    fn plain(self) -> Hosts<'a, CUDA_MEMCPY3D> {
        const {
            assert!(size_of::<CUDA_MEMCPY3D_PEER>() == size_of::<CUDA_MEMCPY3D>());
            assert!(offset_of!(CUDA_MEMCPY3D_PEER, srcContext) == offset_of!(CUDA_MEMCPY3D, reserved0));
            assert!(offset_of!(CUDA_MEMCPY3D_PEER, dstContext) == offset_of!(CUDA_MEMCPY3D, reserved1));
        }
        Hosts { description: self.description.cast(), from: self.from, to: self.to }
    }
}

/// Copies a box between contexts.
pub unsafe fn cuMemcpy3DPeer(pCopy: Hosts<CUDA_MEMCPY3D_PEER>) -> Outcome {
    // SAFETY: as in `cuMemcpy2D`.
    unsafe { pCopy.plain().copy(false, None, |d, copy| d.cuMemcpy3DPeer(copy.cast())) }
}

/// Queues a 3D copy between contexts. With a Java array, the call waits for it.
pub unsafe fn cuMemcpy3DPeerAsync(pCopy: Hosts<CUDA_MEMCPY3D_PEER>, hStream: CUstream) -> Outcome {
    // SAFETY: as in `cuMemcpy2D`, and the stream is live.
    unsafe { pCopy.plain().copy(false, Some(hStream), |d, copy| d.cuMemcpy3DPeerAsync(copy.cast(), hStream)) }
}

/// Adds a copy. Its host side must be pinned memory or a direct buffer that outlives the graph.
pub unsafe fn cuGraphAddMemcpyNode(
    phGraphNode: &mut CUgraphNode,
    hGraph: CUgraph,
    dependencies: &[CUgraphNode],
    numDependencies: usize,
    copyParams: Hosts<CUDA_MEMCPY3D>,
    ctx: CUcontext,
) -> Outcome {
    let earlier = dependencies.first().map_or(std::ptr::null(), |_| dependencies.as_ptr());
    // SAFETY: the handles are live, the list has that many, and the host pointers have been checked.
    check(unsafe {
        driver()?.cuGraphAddMemcpyNode(phGraphNode, hGraph, earlier, numDependencies, copyParams.lasting()?, ctx)
    })
}

/// Changes a copy node, under the rules of `cuGraphAddMemcpyNode`.
pub unsafe fn cuGraphMemcpyNodeSetParams(hNode: CUgraphNode, nodeParams: Hosts<CUDA_MEMCPY3D>) -> Outcome {
    // SAFETY: the handles are live, and the host pointers have been checked.
    check(unsafe { driver()?.cuGraphMemcpyNodeSetParams(hNode, nodeParams.lasting()?) })
}

/// Changes a copy node in an executable graph, under the rules of `cuGraphAddMemcpyNode`.
pub unsafe fn cuGraphExecMemcpyNodeSetParams(
    hGraphExec: CUgraphExec,
    hNode: CUgraphNode,
    copyParams: Hosts<CUDA_MEMCPY3D>,
    ctx: Option<CUcontext>,
) -> Outcome {
    let context = ctx.unwrap_or_default();
    // SAFETY: the handles are live, and the host pointers have been checked.
    check(unsafe { driver()?.cuGraphExecMemcpyNodeSetParams(hGraphExec, hNode, copyParams.lasting()?, context) })
}
