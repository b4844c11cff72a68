//! The struct classes. Each takes its size and offsets from cudarc's struct of the same name.
//!
//! A field reads `name: kind`, or `name = path: kind` where cudarc names it otherwise. A member of a union adds
//! `, if field is values`.

use std::mem::offset_of;
use std::sync::LazyLock;

use cudarc::driver::sys::CUarraySparseSubresourceType::*;
use cudarc::driver::sys::CUlaunchAttributeID::*;
use cudarc::driver::sys::CUresourcetype::*;
use cudarc::driver::sys::{CUDA_KERNEL_NODE_PARAMS_v1 as CUDA_KERNEL_NODE_PARAMS, *};

use crate::jcuda::natives::{BYTE, FLOAT, INT, LONG, SHORT};
use crate::jcuda::structs::Kind::{self, *};
use crate::jcuda::structs::{Field, Struct};

const I8: Kind = Number(BYTE);
const I16: Kind = Number(SHORT);
const I32: Kind = Number(INT);
const I64: Kind = Number(LONG);
const F32: Kind = Number(FLOAT);
const DEVICE: Kind = Handle("CUdeviceptr");
const ARRAY: Kind = Handle("CUarray");
const FORMAT: Kind = Named("CUarray_format");
const MEMORY_TYPE: Kind = Named("CUmemorytype");
const LOCATION: Kind = Nested("CUmemLocation");
const WINDOW: Kind = Nested("CUaccessPolicyWindow");

fn size_of_field<S, F>(_: fn(&S) -> *const F) -> usize {
    size_of::<F>()
}

macro_rules! field {
    ($struct:ty, $name:ident, $kind:expr, $when:expr) => {
        field!($struct, $name $name, $kind, $when)
    };
    ($struct:ty, $name:ident $($path:ident).+, $kind:expr, $when:expr) => {
        Field {
            name: stringify!($name).trim_start_matches("r#"),
            kind: $kind,
            offset: offset_of!($struct, $($path).+),
            #[allow(unused_unsafe)]
            // SAFETY: the closure gives a type and is never called, so no union is read.
            size: size_of_field(|value: &$struct| unsafe { &raw const value.$($path).+ }),
            when: $when,
        }
    };
}

macro_rules! layout {
    ($class:ident { $($fields:tt)* }) => {
        layout!($class = $class { $($fields)* })
    };
    ($class:ident = $struct:ty {$(
        $name:ident $(= $($path:ident).+)?: $kind:expr $(, if $selector:ident is $($value:ident)|+)?;
    )*}) => {
        Struct {
            class: stringify!($class),
            size: size_of::<$struct>(),
            constructor: false,
            fields: vec![$(field!(
                $struct,
                $name $($($path).+)?,
                $kind,
                None $(.or(Some((stringify!($selector), vec![$($value as u32),+]))))?
            )),*],
        }
    };
}

fn with_constructor(declared: Struct) -> Struct {
    Struct { constructor: true, ..declared }
}

pub fn all() -> &'static [Struct] {
    static ALL: LazyLock<Vec<Struct>> = LazyLock::new(|| {
        let own = super::runtime::own_structs().into_iter().map(|(_, declared)| declared).collect();
        [arrays(), copies(), textures(), memory(), launches(), others(), twins(), own].into_iter().flatten().collect()
    });
    &ALL
}

fn arrays() -> Vec<Struct> {
    vec![
        layout!(CUDA_ARRAY_DESCRIPTOR { Width: I64; Height: I64; Format: FORMAT; NumChannels: I32; }),
        layout!(CUDA_ARRAY3D_DESCRIPTOR {
            Width: I64; Height: I64; Depth: I64; Format: FORMAT; NumChannels: I32; Flags: I32;
        }),
        layout!(CUDA_ARRAY_MEMORY_REQUIREMENTS { size: I64; alignment: I64; }),
        layout!(CUDA_ARRAY_SPARSE_PROPERTIES {
            tileExtent: Nested("CUDA_ARRAY_SPARSE_PROPERTIES_tileExtent");
            miptailFirstLevel: I32; miptailSize: I64; flags: I32;
        }),
        layout!(CUDA_ARRAY_SPARSE_PROPERTIES_tileExtent = CUDA_ARRAY_SPARSE_PROPERTIES_st__bindgen_ty_1 {
            width: I32; height: I32; depth: I32;
        }),
        layout!(CUarrayMapInfo {
            resourceType: Named("CUresourcetype");
            resource_array = resource.array: ARRAY, if resourceType is CU_RESOURCE_TYPE_ARRAY;
            resource_mipmap = resource.mipmap: Handle("CUmipmappedArray"),
                if resourceType is CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
            subresourceType: Named("CUarraySparseSubresourceType");
            sparseLevel = subresource.sparseLevel: Nested("CUarrayMapInfo_sparseLevel"),
                if subresourceType is CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_SPARSE_LEVEL;
            miptail = subresource.miptail: Nested("CUarrayMapInfo_miptail"),
                if subresourceType is CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_MIPTAIL;
            memOperationType: Named("CUmemOperationType");
            memHandleType: Named("CUmemHandleType");
            memHandle: Handle("CUmemGenericAllocationHandle");
            offset: I64; deviceBitMask: I32; flags: I32;
        }),
        layout!(CUarrayMapInfo_sparseLevel = CUarrayMapInfo_st__bindgen_ty_2__bindgen_ty_1 {
            level: I32; layer: I32; offsetX: I32; offsetY: I32; offsetZ: I32;
            extentWidth: I32; extentHeight: I32; extentDepth: I32;
        }),
        layout!(CUarrayMapInfo_miptail = CUarrayMapInfo_st__bindgen_ty_2__bindgen_ty_2 {
            layer: I32; offset: I64; size: I64;
        }),
    ]
}

fn copies() -> Vec<Struct> {
    macro_rules! copy {
        ($class:ident { $($more:tt)* }) => {
            layout!($class {
                srcXInBytes: I64; srcY: I64; srcMemoryType: MEMORY_TYPE;
                srcHost: Host; srcDevice: DEVICE; srcArray: ARRAY; srcPitch: I64;
                dstXInBytes: I64; dstY: I64; dstMemoryType: MEMORY_TYPE;
                dstHost: Host; dstDevice: DEVICE; dstArray: ARRAY; dstPitch: I64;
                WidthInBytes: I64; Height: I64; $($more)*
            })
        };
    }
    macro_rules! copy_3d {
        ($class:ident { $($more:tt)* }) => {
            copy!($class {
                Depth: I64; srcZ: I64; srcLOD: I64; srcHeight: I64; dstZ: I64; dstLOD: I64; dstHeight: I64; $($more)*
            })
        };
    }
    vec![
        copy!(CUDA_MEMCPY2D {}),
        copy_3d!(CUDA_MEMCPY3D {}),
        copy_3d!(CUDA_MEMCPY3D_PEER { srcContext: Handle("CUcontext"); dstContext: Handle("CUcontext"); }),
        layout!(CUDA_MEMSET_NODE_PARAMS {
            dst: DEVICE; pitch: I64; value: I32; elementSize: I32; width: I64; height: I64;
        }),
    ]
}

fn textures() -> Vec<Struct> {
    vec![
        layout!(CUDA_RESOURCE_DESC {
            resType: Named("CUresourcetype");
            array_hArray = res.array.hArray: ARRAY, if resType is CU_RESOURCE_TYPE_ARRAY;
            mipmap_hMipmappedArray = res.mipmap.hMipmappedArray: Handle("CUmipmappedArray"),
                if resType is CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
            linear_devPtr = res.linear.devPtr: DEVICE, if resType is CU_RESOURCE_TYPE_LINEAR;
            linear_format = res.linear.format: FORMAT, if resType is CU_RESOURCE_TYPE_LINEAR;
            linear_numChannels = res.linear.numChannels: I32, if resType is CU_RESOURCE_TYPE_LINEAR;
            linear_sizeInBytes = res.linear.sizeInBytes: I64, if resType is CU_RESOURCE_TYPE_LINEAR;
            pitch2D_devPtr = res.pitch2D.devPtr: DEVICE, if resType is CU_RESOURCE_TYPE_PITCH2D;
            pitch2D_format = res.pitch2D.format: FORMAT, if resType is CU_RESOURCE_TYPE_PITCH2D;
            pitch2D_numChannels = res.pitch2D.numChannels: I32, if resType is CU_RESOURCE_TYPE_PITCH2D;
            pitch2D_width = res.pitch2D.width: I64, if resType is CU_RESOURCE_TYPE_PITCH2D;
            pitch2D_height = res.pitch2D.height: I64, if resType is CU_RESOURCE_TYPE_PITCH2D;
            pitch2D_pitchInBytes = res.pitch2D.pitchInBytes: I64, if resType is CU_RESOURCE_TYPE_PITCH2D;
            flags: I32;
        }),
        layout!(CUDA_RESOURCE_VIEW_DESC {
            format: Named("CUresourceViewFormat"); width: I64; height: I64; depth: I64;
            firstMipmapLevel: I32; lastMipmapLevel: I32; firstLayer: I32; lastLayer: I32;
        }),
        layout!(CUDA_TEXTURE_DESC {
            addressMode: Numbers(INT, 3); filterMode: Named("CUfilter_mode"); flags: I32; maxAnisotropy: I32;
            mipmapFilterMode: Named("CUfilter_mode"); mipmapLevelBias: F32;
            minMipmapLevelClamp: F32; maxMipmapLevelClamp: F32; borderColor: Numbers(FLOAT, 4);
        }),
    ]
}

fn memory() -> Vec<Struct> {
    vec![
        with_constructor(layout!(CUmemLocation { r#type = type_: Named("CUmemLocationType"); id: I32; })),
        with_constructor(layout!(CUmemAccessDesc { location: LOCATION; flags: Named("CUmemAccess_flags"); })),
        layout!(CUmemAllocationProp {
            r#type = type_: Named("CUmemAllocationType"); requestedHandleTypes: I32; location: LOCATION;
            win32HandleMetaData: Address; allocFlags: Nested("CUmemAllocationProp_allocFlags");
        }),
        layout!(CUmemAllocationProp_allocFlags = CUmemAllocationProp_st__bindgen_ty_1 {
            compressionType: I8; gpuDirectRDMACapable: I8; usage: I16;
        }),
        with_constructor(layout!(CUmemPoolProps {
            allocType: Named("CUmemAllocationType"); handleTypes: I32; location: LOCATION;
            win32SecurityAttributes: Address;
        })),
        layout!(CUipcEventHandle { reserved: Hidden(64); }),
        layout!(CUipcMemHandle { reserved: Hidden(64); }),
        layout!(CUDA_POINTER_ATTRIBUTE_P2P_TOKENS { p2pToken: I64; vaSpaceToken: I32; }),
        with_constructor(layout!(CUaccessPolicyWindow {
            base_ptr: Address; num_bytes: I64; hitRatio: F32;
            hitProp: Named("CUaccessProperty"); missProp: Named("CUaccessProperty");
        })),
    ]
}

fn launches() -> Vec<Struct> {
    macro_rules! launch {
        ($class:ident { $($more:tt)* }) => {
            layout!($class {
                gridDimX: I32; gridDimY: I32; gridDimZ: I32; blockDimX: I32; blockDimY: I32; blockDimZ: I32;
                sharedMemBytes: I32; $($more)*
            })
        };
    }
    vec![
        launch!(CUDA_KERNEL_NODE_PARAMS {
            func: Handle("CUfunction"); kernelParams: ArgumentsOf("func"); extra: PackedArguments;
        }),
        launch!(CUDA_LAUNCH_PARAMS {
            function: Handle("CUfunction"); hStream: Handle("CUstream"); kernelParams: ArgumentsOf("function");
        }),
        launch!(CUlaunchConfig {
            hStream: Handle("CUstream"); attrs: List("CUlaunchAttribute", "numAttrs"); numAttrs: I32;
        }),
        layout!(CUlaunchAttribute { id: Named("CUlaunchAttributeID"); value: Union("CUlaunchAttributeValue", "id"); }),
        layout!(CUlaunchAttributeValue {
            accessPolicyWindow: WINDOW, if selector is CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
            cooperative: I32, if selector is CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
            syncPolicy: I32, if selector is CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY;
            clusterDim_x = clusterDim.x: I32, if selector is CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
            clusterDim_y = clusterDim.y: I32, if selector is CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
            clusterDim_z = clusterDim.z: I32, if selector is CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
            clusterSchedulingPolicyPreference: I32,
                if selector is CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE;
            programmaticStreamSerializationAllowed: I32,
                if selector is CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
            programmaticEvent_event = programmaticEvent.event: Handle("CUevent"),
                if selector is CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT;
            programmaticEvent_flags = programmaticEvent.flags: I32,
                if selector is CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT;
            programmaticEvent_triggerAtBlockStart = programmaticEvent.triggerAtBlockStart: I32,
                if selector is CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT;
            launchCompletionEvent_event = launchCompletionEvent.event: Handle("CUevent"),
                if selector is CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT;
            launchCompletionEvent_flags = launchCompletionEvent.flags: I32,
                if selector is CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT;
            priority: I32, if selector is CU_LAUNCH_ATTRIBUTE_PRIORITY;
            memSyncDomainMap_default = memSyncDomainMap.default_: I8,
                if selector is CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP;
            memSyncDomainMap_remote = memSyncDomainMap.remote: I8,
                if selector is CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP;
            memSyncDomain: I32, if selector is CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN;
            sharedMemCarveout: I32, if selector is CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
        }),
        with_constructor(layout!(CUkernelNodeAttrValue {
            accessPolicyWindow: WINDOW, if selector is CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
            cooperative: I32, if selector is CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
        })),
        with_constructor(layout!(CUstreamAttrValue {
            accessPolicyWindow: WINDOW, if selector is CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
            syncPolicy: Named("CUsynchronizationPolicy"), if selector is CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY;
        })),
        layout!(CUDA_HOST_NODE_PARAMS { r#fn = fn_: Java("CUhostFn"); userData: Java("Object"); }),
        // Waits and writes have one layout, and so do barriers and flushes. A 32-bit value is the low half.
        layout!(CUstreamBatchMemOpParams {
            operation: Named("CUstreamBatchMemOpType");
            address = waitValue.address: DEVICE;
            value = waitValue.__bindgen_anon_1.value64: I64;
            flags = waitValue.flags: I32;
            barrierFlags = memoryBarrier.flags: I32;
        }),
    ]
}

/// The runtime API's structs that have the layout of one of the driver's. Its others are in `ferrogpu-jcuda`.
pub fn twins() -> Vec<Struct> {
    const WINDOW: Kind = Nested("cudaAccessPolicyWindow");
    vec![
        with_constructor(layout!(cudaAccessPolicyWindow = CUaccessPolicyWindow {
            base_ptr: Address; num_bytes: I64; hitRatio: F32;
            hitProp: Named("cudaAccessProperty"); missProp: Named("cudaAccessProperty");
        })),
        layout!(cudaArrayMemoryRequirements = CUDA_ARRAY_MEMORY_REQUIREMENTS { size: I64; alignment: I64; }),
        layout!(cudaArraySparseProperties = CUDA_ARRAY_SPARSE_PROPERTIES {
            tileExtent: Nested("cudaArraySparseProperties_tileExtent");
            miptailFirstLevel: I32; miptailSize: I64; flags: I32;
        }),
        layout!(cudaArraySparseProperties_tileExtent = CUDA_ARRAY_SPARSE_PROPERTIES_st__bindgen_ty_1 {
            width: I32; height: I32; depth: I32;
        }),
        layout!(cudaIpcEventHandle = CUipcEventHandle { reserved: Hidden(64); }),
        layout!(cudaIpcMemHandle = CUipcMemHandle { reserved: Hidden(64); }),
        layout!(cudaKernelNodeAttrValue = CUkernelNodeAttrValue {
            accessPolicyWindow: WINDOW, if selector is CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
            cooperative: I32, if selector is CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
        }),
        layout!(cudaResourceViewDesc = CUDA_RESOURCE_VIEW_DESC {
            format: Named("cudaResourceViewFormat"); width: I64; height: I64; depth: I64;
            firstMipmapLevel: I32; lastMipmapLevel: I32; firstLayer: I32; lastLayer: I32;
        }),
        layout!(cudaStreamAttrValue = CUstreamAttrValue {
            accessPolicyWindow: WINDOW, if selector is CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
            syncPolicy: Named("cudaSynchronizationPolicy"), if selector is CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY;
        }),
        layout!(cudaUUID = CUuuid { bytes: Numbers(BYTE, 16); }),
    ]
}

fn others() -> Vec<Struct> {
    vec![
        layout!(CUuuid { bytes: Numbers(BYTE, 16); }),
        layout!(CUdevprop {
            maxThreadsPerBlock: I32; maxThreadsDim: Numbers(INT, 3); maxGridSize: Numbers(INT, 3);
            sharedMemPerBlock: I32; totalConstantMemory: I32; SIMDWidth: I32; memPitch: I32; regsPerBlock: I32;
            clockRate: I32; textureAlign: I32;
        }),
        // No call takes the rest. They are here so that programs that name them still link.
        with_constructor(layout!(CUlibraryHostUniversalFunctionAndDataTable {
            functionTable: Address; functionWindowSize: I64; dataTable: Address; dataWindowSize: I64;
        })),
        with_constructor(layout!(CUDA_EXT_SEM_SIGNAL_NODE_PARAMS {
            extSemArray: Java("CUexternalSemaphore");
            paramsArray: Java("CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS[]");
            numExtSems: I32;
        })),
        with_constructor(layout!(CUDA_EXT_SEM_WAIT_NODE_PARAMS {
            extSemArray: Java("CUexternalSemaphore");
            paramsArray: Java("CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS[]");
            numExtSems: I32;
        })),
        layout!(CUDA_EXTERNAL_MEMORY_BUFFER_DESC {}),
        layout!(CUDA_EXTERNAL_MEMORY_HANDLE_DESC {}),
        layout!(CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC {}),
        layout!(CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC {}),
        layout!(CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS {}),
        layout!(CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS {}),
    ]
}
