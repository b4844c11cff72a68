//! `cudaDeviceProp`, which is put together from the driver's attributes.

use std::ffi::c_char;

use ferrogpu_cuda::Driver;
use ferrogpu_cuda::status::INVALID_VALUE;
use ferrogpu_cuda::sys::CUdevice_attribute::{self, *};

use super::context::{self, initialized};
use super::types::cudaUUID;
use crate::outcome::{Outcome, check};

/// A field that holds one attribute, or one for each dimension.
trait FromAttributes<const N: usize> {
    fn of(values: [i32; N]) -> Self;
}

impl FromAttributes<1> for i32 {
    fn of([value]: [i32; 1]) -> Self {
        value
    }
}

impl FromAttributes<1> for usize {
    fn of([value]: [i32; 1]) -> Self {
        value as u32 as usize
    }
}

impl<const N: usize> FromAttributes<N> for [i32; N] {
    fn of(values: Self) -> Self {
        values
    }
}

/// Declares a struct, and `read_attributes`, which fills each field that has a `#[from(...)]`.
macro_rules! with_attributes {
    (#[repr(C)] pub struct $struct:ident { $($(#[from($($attribute:ident),+)])? pub $field:ident: $type:ty,)* }) => {
        #[repr(C)]
        pub struct $struct {
            $(pub $field: $type,)*
        }

        impl $struct {
            fn read_attributes(&mut self, driver: &Driver, device: i32) -> Outcome {
                $($(self.$field = FromAttributes::of([$(attribute(driver, $attribute, device)?),+]);)?)*
                Ok(())
            }
        }
    };
}

with_attributes! {
    #[repr(C)]
    pub struct cudaDeviceProp {
        pub name: [c_char; 256],
        pub uuid: cudaUUID,
        pub luid: [u8; 8],
        pub luidDeviceNodeMask: u32,
        pub totalGlobalMem: usize,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)] pub sharedMemPerBlock: usize,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)] pub regsPerBlock: i32,
        #[from(CU_DEVICE_ATTRIBUTE_WARP_SIZE)] pub warpSize: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_PITCH)] pub memPitch: usize,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)] pub maxThreadsPerBlock: i32,
        #[from(
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z
        )]
        pub maxThreadsDim: [i32; 3],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z
        )]
        pub maxGridSize: [i32; 3],
        #[from(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)] pub clockRate: i32,
        #[from(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY)] pub totalConstMem: usize,
        #[from(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)] pub major: i32,
        #[from(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)] pub minor: i32,
        #[from(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)] pub textureAlignment: usize,
        #[from(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT)] pub texturePitchAlignment: usize,
        #[from(CU_DEVICE_ATTRIBUTE_GPU_OVERLAP)] pub deviceOverlap: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)] pub multiProcessorCount: i32,
        #[from(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)] pub kernelExecTimeoutEnabled: i32,
        #[from(CU_DEVICE_ATTRIBUTE_INTEGRATED)] pub integrated: i32,
        #[from(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY)] pub canMapHostMemory: i32,
        #[from(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)] pub computeMode: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH)] pub maxTexture1D: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH)] pub maxTexture1DMipmap: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH)] pub maxTexture1DLinear: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT)]
        pub maxTexture2D: [i32; 2],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT
        )]
        pub maxTexture2DMipmap: [i32; 2],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH
        )]
        pub maxTexture2DLinear: [i32; 3],
        #[from(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT)]
        pub maxTexture2DGather: [i32; 2],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH
        )]
        pub maxTexture3D: [i32; 3],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE
        )]
        pub maxTexture3DAlt: [i32; 3],
        #[from(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH)] pub maxTextureCubemap: i32,
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS
        )]
        pub maxTexture1DLayered: [i32; 2],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS
        )]
        pub maxTexture2DLayered: [i32; 3],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS
        )]
        pub maxTextureCubemapLayered: [i32; 2],
        #[from(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH)] pub maxSurface1D: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT)]
        pub maxSurface2D: [i32; 2],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH
        )]
        pub maxSurface3D: [i32; 3],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS
        )]
        pub maxSurface1DLayered: [i32; 2],
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS
        )]
        pub maxSurface2DLayered: [i32; 3],
        #[from(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH)] pub maxSurfaceCubemap: i32,
        #[from(
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS
        )]
        pub maxSurfaceCubemapLayered: [i32; 2],
        #[from(CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT)] pub surfaceAlignment: usize,
        #[from(CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS)] pub concurrentKernels: i32,
        #[from(CU_DEVICE_ATTRIBUTE_ECC_ENABLED)] pub ECCEnabled: i32,
        #[from(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)] pub pciBusID: i32,
        #[from(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)] pub pciDeviceID: i32,
        #[from(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID)] pub pciDomainID: i32,
        #[from(CU_DEVICE_ATTRIBUTE_TCC_DRIVER)] pub tccDriver: i32,
        #[from(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT)] pub asyncEngineCount: i32,
        #[from(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING)] pub unifiedAddressing: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)] pub memoryClockRate: i32,
        #[from(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)] pub memoryBusWidth: i32,
        #[from(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)] pub l2CacheSize: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE)] pub persistingL2CacheMaxSize: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)] pub maxThreadsPerMultiProcessor: i32,
        #[from(CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED)] pub streamPrioritiesSupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED)] pub globalL1CacheSupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED)] pub localL1CacheSupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)] pub sharedMemPerMultiprocessor: usize,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)] pub regsPerMultiprocessor: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)] pub managedMemory: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD)] pub isMultiGpuBoard: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID)] pub multiGpuBoardGroupID: i32,
        #[from(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED)] pub hostNativeAtomicSupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)] pub singleToDoublePrecisionPerfRatio: i32,
        #[from(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)] pub pageableMemoryAccess: i32,
        #[from(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)] pub concurrentManagedAccess: i32,
        #[from(CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED)] pub computePreemptionSupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM)] pub canUseHostPointerForRegisteredMem: i32,
        #[from(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)] pub cooperativeLaunch: i32,
        #[from(CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH)] pub cooperativeMultiDeviceLaunch: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)] pub sharedMemPerBlockOptin: usize,
        #[from(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES)]
        pub pageableMemoryAccessUsesHostPageTables: i32,
        #[from(CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST)] pub directManagedMemAccessFromHost: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)] pub maxBlocksPerMultiProcessor: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE)] pub accessPolicyMaxWindowSize: i32,
        #[from(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)] pub reservedSharedMemPerBlock: usize,
        #[from(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED)] pub hostRegisterSupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED)] pub sparseCudaArraySupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED)] pub hostRegisterReadOnlySupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED)] pub timelineSemaphoreInteropSupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)] pub memoryPoolsSupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED)] pub gpuDirectRDMASupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS)] pub gpuDirectRDMAFlushWritesOptions: i32,
        #[from(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING)] pub gpuDirectRDMAWritesOrdering: i32,
        #[from(CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES)] pub memoryPoolSupportedHandleTypes: i32,
        #[from(CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED)] pub deferredMappingCudaArraySupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED)] pub ipcEventSupported: i32,
        #[from(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH)] pub clusterLaunch: i32,
        #[from(CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS)] pub unifiedFunctionPointers: i32,
    }
}

/// 0 for an attribute that is newer than the driver.
fn attribute(driver: &Driver, attribute: CUdevice_attribute, device: i32) -> Outcome<i32> {
    let mut value = 0;
    // SAFETY: writes one integer.
    let status = unsafe { driver.cuDeviceGetAttribute(&mut value, attribute as u32, device) };
    if status.code() == INVALID_VALUE { Ok(0) } else { check(status).map(|()| value) }
}

/// Describes a device. A field that the driver is too old to know is 0.
pub fn cudaGetDeviceProperties(prop: &mut cudaDeviceProp, device: i32) -> Outcome {
    let driver = initialized()?;
    // SAFETY: each call writes a field that has the size which it expects or is told.
    unsafe {
        check(driver.cuDeviceGetName(prop.name.as_mut_ptr(), prop.name.len() as i32, device))?;
        check(driver.cuDeviceGetUuid(&mut prop.uuid, device))?;
        check(driver.cuDeviceTotalMem(&mut prop.totalGlobalMem, device))?;
        if cfg!(windows) {
            // A device that drives no display may have none.
            _ = driver.cuDeviceGetLuid(prop.luid.as_mut_ptr().cast(), &mut prop.luidDeviceNodeMask, device);
        }
    }
    prop.read_attributes(driver, device)
}

/// Finds the first device that meets most of the wishes in `prop`: its name, and the least compute capability and
/// memory.
pub fn cudaChooseDevice(device: &mut i32, prop: &cudaDeviceProp) -> Outcome {
    let mut best = None;
    for candidate in 0..context::count(initialized()?)? {
        // SAFETY: the struct holds numbers only.
        let mut found: cudaDeviceProp = unsafe { std::mem::zeroed() };
        cudaGetDeviceProperties(&mut found, candidate)?;
        let met = [
            found.name().eq(prop.name()),
            (found.major, found.minor) >= (prop.major, prop.minor),
            found.totalGlobalMem >= prop.totalGlobalMem,
        ];
        let score = Some(met.into_iter().filter(|&met| met).count());
        if score > best {
            (best, *device) = (score, candidate);
        }
    }
    Ok(())
}

impl cudaDeviceProp {
    fn name(&self) -> impl Iterator<Item = &c_char> {
        self.name.iter().take_while(|&&letter| letter != 0)
    }
}
