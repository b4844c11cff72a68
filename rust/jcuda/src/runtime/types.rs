//! The runtime API's handles and plain structs. A struct's fields are those of JCuda's class.

use std::mem::MaybeUninit;

use ferrogpu_cuda::sys::*;

/// A `Pointer` to device memory.
pub type Pointer = CUdeviceptr;
/// A `Pointer` in a struct that may point into Java memory. A copy gets that memory through [`Hosts`](crate::Hosts).
pub type AnyPointer = CUdeviceptr;

pub type cudaArray = CUarray;
pub type cudaEvent_t = CUevent;
pub type cudaMipmappedArray = CUmipmappedArray;
pub type cudaStream_t = CUstream;
pub type cudaSurfaceObject = CUsurfObject;
pub type cudaTextureObject = CUtexObject;
pub type cudaUUID = CUuuid;
/// Its enum may hold any integer.
pub type cudaResourceViewDesc = MaybeUninit<CUDA_RESOURCE_VIEW_DESC>;

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct cudaChannelFormatDesc {
    pub x: i32,
    pub y: i32,
    pub z: i32,
    pub w: i32,
    pub f: i32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaExtent {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaPos {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaPitchedPtr {
    pub ptr: AnyPointer,
    pub pitch: usize,
    pub xsize: usize,
    pub ysize: usize,
}

#[repr(C)]
pub struct cudaMemcpy3DParms {
    pub srcArray: cudaArray,
    pub srcPos: cudaPos,
    pub srcPtr: cudaPitchedPtr,
    pub dstArray: cudaArray,
    pub dstPos: cudaPos,
    pub dstPtr: cudaPitchedPtr,
    pub extent: cudaExtent,
    pub kind: i32,
}

#[repr(C)]
pub struct cudaMemcpy3DPeerParms {
    pub srcArray: cudaArray,
    pub srcPos: cudaPos,
    pub srcPtr: cudaPitchedPtr,
    pub srcDevice: i32,
    pub dstArray: cudaArray,
    pub dstPos: cudaPos,
    pub dstPtr: cudaPitchedPtr,
    pub dstDevice: i32,
    pub extent: cudaExtent,
}

#[repr(C)]
pub struct cudaPointerAttributes {
    pub memoryType: i32,
    pub r#type: i32,
    pub device: i32,
    pub devicePointer: Pointer,
    pub hostPointer: Pointer,
    pub isManaged: i32,
}

#[repr(C)]
pub struct cudaResourceDesc {
    pub resType: i32,
    pub array_array: cudaArray,
    pub mipmap_mipmap: cudaMipmappedArray,
    pub linear_devPtr: Pointer,
    pub linear_desc: cudaChannelFormatDesc,
    pub linear_sizeInBytes: usize,
    pub pitch2D_devPtr: Pointer,
    pub pitch2D_desc: cudaChannelFormatDesc,
    pub pitch2D_width: usize,
    pub pitch2D_height: usize,
    pub pitch2D_pitchInBytes: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaTextureDesc {
    pub addressMode: [i32; 3],
    pub filterMode: i32,
    pub readMode: i32,
    pub sRGB: i32,
    pub borderColor: [f32; 4],
    pub normalizedCoords: i32,
    pub maxAnisotropy: i32,
    pub mipmapFilterMode: i32,
    pub mipmapLevelBias: f32,
    pub minMipmapLevelClamp: f32,
    pub maxMipmapLevelClamp: f32,
    pub disableTrilinearOptimization: i32,
    pub seamlessCubemap: i32,
}

/// No call fills this in. It is here so that programs that name it still link.
#[repr(C)]
pub struct cudaFuncAttributes {
    pub sharedSizeBytes: usize,
    pub constSizeBytes: usize,
    pub localSizeBytes: usize,
    pub maxThreadsPerBlock: i32,
    pub numRegs: i32,
    pub ptxVersion: i32,
    pub binaryVersion: i32,
    pub cacheModeCA: i32,
    pub maxDynamicSharedSizeBytes: i32,
    pub preferredShmemCarveout: i32,
    pub clusterDimMustBeSet: i32,
    pub requiredClusterWidth: i32,
    pub requiredClusterHeight: i32,
    pub requiredClusterDepth: i32,
    pub clusterSchedulingPolicyPreference: i32,
    pub nonPortableClusterSizeAllowed: i32,
}
