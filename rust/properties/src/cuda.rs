//! The attributes of `cuDeviceGetAttribute`. Ids above 1000 are facts that other calls give.

use crate::Unit::{self, Bits, Bytes, Choice, CudaVersion, Flags, Hex, Kilohertz, Pixels};

pub(crate) const COMPUTE_MODES: Unit =
    Choice(&[(0, "shared"), (1, "one thread"), (2, "prohibited"), (3, "one process")]);

crate::table! {
    prefix Some("CU_DEVICE_ATTRIBUTE_");

    "Identity" {
        NAME = 1001, Text, "Name", key("name");
        UUID = 1002, Uuid, "UUID", key("uuid");
        DRIVER_VERSION = 1003, Int, "Newest CUDA version of the driver", unit(CudaVersion), key("driverVersion");
        COMPUTE_CAPABILITY_MAJOR = 75, Int, "Compute capability, major";
        COMPUTE_CAPABILITY_MINOR = 76, Int, "Compute capability, minor";
        PCI_DOMAIN_ID = 50, Int, "PCI domain";
        PCI_BUS_ID = 33, Int, "PCI bus";
        PCI_DEVICE_ID = 34, Int, "PCI slot";
        GPU_PCI_DEVICE_ID = 139, Int, "PCI device and vendor ids", unit(Hex);
        GPU_PCI_SUBSYSTEM_ID = 140, Int, "PCI subsystem and vendor ids", unit(Hex);
        INTEGRATED = 18, Bool, "Shares the host's memory";
        MULTI_GPU_BOARD = 84, Bool, "On a board with several GPUs";
        MULTI_GPU_BOARD_GROUP_ID = 85, Int, "Id of the board's group";
        TCC_DRIVER = 35, Bool, "Windows TCC driver";
        COMPUTE_MODE = 20, Int, "Compute mode", unit(COMPUTE_MODES), live();
        MPS_ENABLED = 133, Bool, "Shared through MPS";
    }
    "Execution" {
        MULTIPROCESSOR_COUNT = 16, Int, "Multiprocessors";
        CORES_PER_MULTIPROCESSOR = 1004, Int, "Single-precision cores in a multiprocessor", key("coresPerMultiprocessor");
        CLOCK_RATE = 13, Int, "Peak clock", unit(Kilohertz);
        WARP_SIZE = 10, Int, "Threads in a warp";
        MAX_THREADS_PER_BLOCK = 1, Int, "Max threads in a block";
        MAX_BLOCK_DIM_X = 2, Int, "Max threads of a block along x";
        MAX_BLOCK_DIM_Y = 3, Int, "Max threads of a block along y";
        MAX_BLOCK_DIM_Z = 4, Int, "Max threads of a block along z";
        MAX_GRID_DIM_X = 5, Int, "Max blocks of a grid along x";
        MAX_GRID_DIM_Y = 6, Int, "Max blocks of a grid along y";
        MAX_GRID_DIM_Z = 7, Int, "Max blocks of a grid along z";
        MAX_THREADS_PER_MULTIPROCESSOR = 39, Int, "Max threads on a multiprocessor";
        MAX_BLOCKS_PER_MULTIPROCESSOR = 106, Int, "Max blocks on a multiprocessor";
        MAX_REGISTERS_PER_BLOCK = 12, Int, "32-bit registers in a block";
        MAX_REGISTERS_PER_MULTIPROCESSOR = 82, Int, "32-bit registers in a multiprocessor";
        SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO = 87, Int, "Speed of float over that of double";
        KERNEL_EXEC_TIMEOUT = 17, Bool, "Kernels have a time limit", live();
        CONCURRENT_KERNELS = 31, Bool, "Runs several kernels at once";
        COMPUTE_PREEMPTION_SUPPORTED = 90, Bool, "Kernels can be preempted";
        COOPERATIVE_LAUNCH = 95, Bool, "Cooperative launches";
        COOPERATIVE_MULTI_DEVICE_LAUNCH = 96, Bool, "Cooperative launches across devices";
        CLUSTER_LAUNCH = 120, Bool, "Cluster launches";
        UNIFIED_FUNCTION_POINTERS = 129, Bool, "Unified function pointers";
        LOCALITY_DOMAIN_COUNT = 149, Int, "Locality domains";
        LOCALITY_DOMAIN_MULTIPROCESSOR_COUNT = 157, Int, "Multiprocessors in a locality domain";
    }
    "Memory" {
        TOTAL_MEMORY = 1005, Long, "Global memory", unit(Bytes), key("totalMemory");
        FREE_MEMORY = 1006, Long, "Free global memory", unit(Bytes), key("freeMemory"), live();
        MEMORY_CLOCK_RATE = 36, Int, "Peak memory clock", unit(Kilohertz);
        GLOBAL_MEMORY_BUS_WIDTH = 37, Int, "Memory bus width", unit(Bits);
        ECC_ENABLED = 32, Bool, "Error correction is on";
        L2_CACHE_SIZE = 38, Int, "L2 cache", unit(Bytes);
        MAX_PERSISTING_L2_CACHE_SIZE = 108, Int, "Max persisting part of the L2 cache", unit(Bytes);
        MAX_ACCESS_POLICY_WINDOW_SIZE = 109, Int, "Max access policy window", unit(Bytes);
        GLOBAL_L1_CACHE_SUPPORTED = 79, Bool, "L1 caches global memory";
        LOCAL_L1_CACHE_SUPPORTED = 80, Bool, "L1 caches local memory";
        TOTAL_CONSTANT_MEMORY = 9, Int, "Constant memory", unit(Bytes);
        MAX_SHARED_MEMORY_PER_BLOCK = 8, Int, "Shared memory of a block", unit(Bytes);
        MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97, Int, "Shared memory of a block, on request", unit(Bytes);
        MAX_OVERSIZED_SHARED_MEMORY_PER_BLOCK = 150, Int, "Oversized shared memory of a block", unit(Bytes);
        RESERVED_SHARED_MEMORY_PER_BLOCK = 111, Int, "Shared memory that the driver takes from a block", unit(Bytes);
        MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81, Int, "Shared memory of a multiprocessor", unit(Bytes);
        MAX_PITCH = 11, Int, "Max row pitch in a copy", unit(Bytes);
        MEMORY_POOLS_SUPPORTED = 115, Bool, "Stream-ordered memory pools";
        VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 102, Bool, "Virtual memory management";
        GENERIC_COMPRESSION_SUPPORTED = 107, Bool, "Compressible memory";
        MEM_DECOMPRESS_ALGORITHM_MASK = 136, Int, "Hardware decompression", unit(Flags(&["Deflate", "Snappy", "LZ4"]));
        MEM_DECOMPRESS_MAXIMUM_LENGTH = 137, Int, "Max length of one decompression", unit(Bytes);
        MEM_SYNC_DOMAIN_COUNT = 126, Int, "Memory synchronization domains";
        TENSOR_MAP_ACCESS_SUPPORTED = 127, Bool, "Tensor maps";
        ATOMIC_REDUCTION_SUPPORTED = 148, Bool, "Atomic reductions";
        NUMA_CONFIG = 130, Int, "NUMA role of the memory", unit(Choice(&[(0, "none"), (1, "a NUMA node")]));
        NUMA_ID = 131, Int, "NUMA node of the memory, or -1";
    }
    "Host memory" {
        UNIFIED_ADDRESSING = 41, Bool, "One address space with the host";
        CAN_MAP_HOST_MEMORY = 19, Bool, "Maps host memory";
        HOST_REGISTER_SUPPORTED = 99, Bool, "Registers host memory";
        READ_ONLY_HOST_REGISTER_SUPPORTED = 113, Bool, "Registers read-only host memory";
        CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM = 91, Bool, "Registered memory keeps its address";
        MANAGED_MEMORY = 83, Bool, "Managed memory";
        CONCURRENT_MANAGED_ACCESS = 89, Bool, "Uses managed memory while the host does";
        DIRECT_MANAGED_MEM_ACCESS_FROM_HOST = 101, Bool, "The host reaches managed memory in place";
        PAGEABLE_MEMORY_ACCESS = 88, Bool, "Reaches pageable memory";
        PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES = 100, Bool, "Uses the host's page tables";
        HOST_NATIVE_ATOMIC_SUPPORTED = 86, Bool, "All atomics work over the host link";
        ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED = 147, Bool, "Only some atomics work over the host link";
        HOST_NUMA_ID = 134, Int, "Nearest host NUMA node, or -1";
        HOST_MEMORY_POOLS_SUPPORTED = 144, Bool, "Pools of host memory";
        HOST_NUMA_MEMORY_POOLS_SUPPORTED = 142, Bool, "Pools on a host NUMA node";
        HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 145, Bool, "Virtual memory management on the host";
        HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 141, Bool, "Virtual memory management on a host NUMA node";
    }
    "Streams" {
        GPU_OVERLAP = 15, Bool, "Copies while kernels run";
        ASYNC_ENGINE_COUNT = 40, Int, "Copy engines";
        STREAM_PRIORITIES_SUPPORTED = 78, Bool, "Stream priorities";
        CAN_USE_64_BIT_STREAM_MEM_OPS = 122, Bool, "64-bit stream memory operations";
        CAN_USE_STREAM_WAIT_VALUE_NOR = 123, Bool, "Streams can wait on NOR";
        CAN_FLUSH_REMOTE_WRITES = 98, Bool, "Streams can flush remote writes";
        CAN_USE_STREAM_MEM_OPS_V1 = 92, Bool, "Stream memory operations, first version";
        CAN_USE_64_BIT_STREAM_MEM_OPS_V1 = 93, Bool, "64-bit stream memory operations, first version";
        CAN_USE_STREAM_WAIT_VALUE_NOR_V1 = 94, Bool, "Streams can wait on NOR, first version";
    }
    "Textures and surfaces" {
        TEXTURE_ALIGNMENT = 14, Int, "Alignment of a texture's start", unit(Bytes);
        TEXTURE_PITCH_ALIGNMENT = 51, Int, "Alignment of a texture's rows", unit(Bytes);
        SURFACE_ALIGNMENT = 30, Int, "Alignment of a surface's start", unit(Bytes);
        CAN_TEX2D_GATHER = 44, Bool, "2D texture gather";
        SPARSE_CUDA_ARRAY_SUPPORTED = 112, Bool, "Sparse arrays";
        DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED = 121, Bool, "Arrays that are mapped later";
        MAXIMUM_TEXTURE1D_WIDTH = 21, Int, "Max 1D texture width", unit(Pixels);
        MAXIMUM_TEXTURE1D_LAYERED_WIDTH = 42, Int, "Max 1D layered texture width", unit(Pixels);
        MAXIMUM_TEXTURE1D_LAYERED_LAYERS = 43, Int, "Max 1D layered texture layers";
        MAXIMUM_TEXTURE1D_LINEAR_WIDTH = 69, Int, "Max 1D linear texture width", unit(Pixels);
        MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH = 77, Int, "Max 1D mipmapped texture width", unit(Pixels);
        MAXIMUM_TEXTURE2D_WIDTH = 22, Int, "Max 2D texture width", unit(Pixels);
        MAXIMUM_TEXTURE2D_HEIGHT = 23, Int, "Max 2D texture height", unit(Pixels);
        MAXIMUM_TEXTURE2D_LAYERED_WIDTH = 27, Int, "Max 2D layered texture width", unit(Pixels);
        MAXIMUM_TEXTURE2D_LAYERED_HEIGHT = 28, Int, "Max 2D layered texture height", unit(Pixels);
        MAXIMUM_TEXTURE2D_LAYERED_LAYERS = 29, Int, "Max 2D layered texture layers";
        MAXIMUM_TEXTURE2D_GATHER_WIDTH = 45, Int, "Max 2D gather texture width", unit(Pixels);
        MAXIMUM_TEXTURE2D_GATHER_HEIGHT = 46, Int, "Max 2D gather texture height", unit(Pixels);
        MAXIMUM_TEXTURE2D_LINEAR_WIDTH = 70, Int, "Max 2D linear texture width", unit(Pixels);
        MAXIMUM_TEXTURE2D_LINEAR_HEIGHT = 71, Int, "Max 2D linear texture height", unit(Pixels);
        MAXIMUM_TEXTURE2D_LINEAR_PITCH = 72, Int, "Max 2D linear texture pitch", unit(Bytes);
        MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH = 73, Int, "Max 2D mipmapped texture width", unit(Pixels);
        MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT = 74, Int, "Max 2D mipmapped texture height", unit(Pixels);
        MAXIMUM_TEXTURE3D_WIDTH = 24, Int, "Max 3D texture width", unit(Pixels);
        MAXIMUM_TEXTURE3D_HEIGHT = 25, Int, "Max 3D texture height", unit(Pixels);
        MAXIMUM_TEXTURE3D_DEPTH = 26, Int, "Max 3D texture depth", unit(Pixels);
        MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE = 47, Int, "Max alternate 3D texture width", unit(Pixels);
        MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE = 48, Int, "Max alternate 3D texture height", unit(Pixels);
        MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE = 49, Int, "Max alternate 3D texture depth", unit(Pixels);
        MAXIMUM_TEXTURECUBEMAP_WIDTH = 52, Int, "Max cubemap texture width", unit(Pixels);
        MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH = 53, Int, "Max cubemap layered texture width", unit(Pixels);
        MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS = 54, Int, "Max cubemap layered texture layers";
        MAXIMUM_SURFACE1D_WIDTH = 55, Int, "Max 1D surface width", unit(Pixels);
        MAXIMUM_SURFACE1D_LAYERED_WIDTH = 61, Int, "Max 1D layered surface width", unit(Pixels);
        MAXIMUM_SURFACE1D_LAYERED_LAYERS = 62, Int, "Max 1D layered surface layers";
        MAXIMUM_SURFACE2D_WIDTH = 56, Int, "Max 2D surface width", unit(Pixels);
        MAXIMUM_SURFACE2D_HEIGHT = 57, Int, "Max 2D surface height", unit(Pixels);
        MAXIMUM_SURFACE2D_LAYERED_WIDTH = 63, Int, "Max 2D layered surface width", unit(Pixels);
        MAXIMUM_SURFACE2D_LAYERED_HEIGHT = 64, Int, "Max 2D layered surface height", unit(Pixels);
        MAXIMUM_SURFACE2D_LAYERED_LAYERS = 65, Int, "Max 2D layered surface layers";
        MAXIMUM_SURFACE3D_WIDTH = 58, Int, "Max 3D surface width", unit(Pixels);
        MAXIMUM_SURFACE3D_HEIGHT = 59, Int, "Max 3D surface height", unit(Pixels);
        MAXIMUM_SURFACE3D_DEPTH = 60, Int, "Max 3D surface depth", unit(Pixels);
        MAXIMUM_SURFACECUBEMAP_WIDTH = 66, Int, "Max cubemap surface width", unit(Pixels);
        MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH = 67, Int, "Max cubemap layered surface width", unit(Pixels);
        MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS = 68, Int, "Max cubemap layered surface layers";
    }
    "Sharing" {
        PEERS = 1007, Ints, "Devices whose memory this one can reach", key("peers");
        IPC_EVENT_SUPPORTED = 125, Bool, "Events shared between processes";
        HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED = 103, Bool, "Exports memory as a file descriptor";
        HANDLE_TYPE_WIN32_HANDLE_SUPPORTED = 104, Bool, "Exports memory as a Win32 handle";
        HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED = 105, Bool, "Exports memory as a Win32 KMT handle";
        HANDLE_TYPE_FABRIC_SUPPORTED = 128, Bool, "Exports memory as a fabric handle";
        MEMPOOL_SUPPORTED_HANDLE_TYPES = 119, Int, "Handles that share a pool", unit(Flags(&["file descriptor", "Win32", "Win32 KMT", "fabric"]));
        HOST_NUMA_MULTINODE_IPC_SUPPORTED = 143, Bool, "Host NUMA memory shared between machines";
        DMA_BUF_SUPPORTED = 124, Bool, "Device memory as dma-buf";
        DMA_BUF_MMAP_SUPPORTED = 152, Bool, "A dma-buf can be mapped";
        HOST_ALLOC_DMA_BUF_SUPPORTED = 146, Bool, "Pinned memory as dma-buf";
        MULTICAST_SUPPORTED = 132, Bool, "Multicast through a switch";
        TIMELINE_SEMAPHORE_INTEROP_SUPPORTED = 114, Bool, "External timeline semaphores";
        D3D12_CIG_SUPPORTED = 135, Bool, "CUDA in a D3D12 context", named("d3d12CigSupported");
        D3D12_CIG_STREAMS_SUPPORTED = 151, Bool, "CUDA streams in a D3D12 context", named("d3d12CigStreamsSupported");
        VULKAN_CIG_SUPPORTED = 138, Bool, "CUDA in a Vulkan context";
        GPU_DIRECT_RDMA_SUPPORTED = 116, Bool, "GPUDirect RDMA";
        GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED = 110, Bool, "GPUDirect RDMA on virtual memory";
        GPU_DIRECT_RDMA_WITH_LOCALIZED_MEMORY_SUPPORTED = 161, Bool, "GPUDirect RDMA on localized memory";
        GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS = 117, Int, "Ways to flush RDMA writes", unit(Flags(&["from the host", "by stream operations"]));
        GPU_DIRECT_RDMA_WRITES_ORDERING = 118, Int, "RDMA writes are ordered for", unit(Choice(&[(0, "no device"), (100, "this device"), (200, "all devices")]));
        LOGICAL_ENDPOINT_UNICAST_SUPPORTED = 153, Bool, "Unicast logical endpoints";
        LOGICAL_ENDPOINT_MULTICAST_SUPPORTED = 154, Bool, "Multicast logical endpoints";
        LOGICAL_ENDPOINT_COUNTED_OPS_SUPPORTED = 155, Bool, "Counted operations on logical endpoints";
        LOGICAL_ENDPOINT_UNICAST_ACCESS_ON_OWNER_DEVICE_SUPPORTED = 156, Bool, "The owner reaches its unicast endpoints";
        LOGICAL_ENDPOINT_SUPPORTED_HANDLE_TYPES = 158, Int, "Handles that share a logical endpoint", unit(Hex);
    }
}
