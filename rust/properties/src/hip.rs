//! The fields of `hipDeviceProp_t` by offset, in the layout that `hipGetDeviceProperties` has kept
//! since ROCm 4.1. ROCm 6 put its larger struct behind another symbol.

use crate::Unit::{Bits, Bytes, Extent, Flags, Hex, Kilohertz, Pixels, YesNo};
use crate::cuda as nv;

/// The bits of `hipDeviceArch_t`, lowest first.
pub const ARCH_FLAGS: &[&str] = &[
    "hasGlobalInt32Atomics",
    "hasGlobalFloatAtomicExch",
    "hasSharedInt32Atomics",
    "hasSharedFloatAtomicExch",
    "hasFloatAtomicAdd",
    "hasGlobalInt64Atomics",
    "hasSharedInt64Atomics",
    "hasDoubles",
    "hasWarpVote",
    "hasWarpBallot",
    "hasWarpShuffle",
    "hasFunnelShift",
    "hasThreadFenceSystem",
    "hasSyncThreadsExt",
    "hasSurfaceFuncs",
    "has3dGrid",
    "hasDynamicParallelism",
];

crate::table! {
    prefix None;

    "Identity" {
        NAME = 0, Text, "Name", count(256), cuda(&[nv::NAME]);
        GCN_ARCH_NAME = 396, Text, "AMD architecture", count(256);
        GCN_ARCH = 392, Int, "AMD architecture number";
        ASIC_REVISION = 768, Int, "Chip revision";
        MAJOR = 328, Int, "Compute capability, major", cuda(&[nv::COMPUTE_CAPABILITY_MAJOR]);
        MINOR = 332, Int, "Compute capability, minor", cuda(&[nv::COMPUTE_CAPABILITY_MINOR]);
        PCI_DOMAIN_ID = 364, Int, "PCI domain", named("pciDomainID"), cuda(&[nv::PCI_DOMAIN_ID]);
        PCI_BUS_ID = 368, Int, "PCI bus", named("pciBusID"), cuda(&[nv::PCI_BUS_ID]);
        PCI_DEVICE_ID = 372, Int, "PCI slot", named("pciDeviceID"), cuda(&[nv::PCI_DEVICE_ID]);
        INTEGRATED = 652, Int, "Shares the host's memory", unit(YesNo), cuda(&[nv::INTEGRATED]);
        IS_MULTI_GPU_BOARD = 384, Int, "On a board with several GPUs", unit(YesNo), cuda(&[nv::MULTI_GPU_BOARD]);
        TCC_DRIVER = 744, Int, "Windows TCC driver", unit(YesNo), cuda(&[nv::TCC_DRIVER]);
        COMPUTE_MODE = 348, Int, "Compute mode", unit(nv::COMPUTE_MODES), cuda(&[nv::COMPUTE_MODE]);
    }
    "Execution" {
        MULTI_PROCESSOR_COUNT = 336, Int, "Compute units", cuda(&[nv::MULTIPROCESSOR_COUNT]);
        CLOCK_RATE = 308, Int, "Peak clock", unit(Kilohertz), cuda(&[nv::CLOCK_RATE]);
        CLOCK_INSTRUCTION_RATE = 352, Int, "Rate of the clock that kernels read", unit(Kilohertz), cuda(&[nv::CLOCK_RATE]);
        WARP_SIZE = 276, Int, "Threads in a warp", cuda(&[nv::WARP_SIZE]);
        MAX_THREADS_PER_BLOCK = 280, Int, "Max threads in a block", cuda(&[nv::MAX_THREADS_PER_BLOCK]);
        MAX_THREADS_DIM = 284, Ints, "Max threads of a block along each axis", count(3), unit(Extent), cuda(&[nv::MAX_BLOCK_DIM_X, nv::MAX_BLOCK_DIM_Y, nv::MAX_BLOCK_DIM_Z]);
        MAX_GRID_SIZE = 296, Ints, "Max blocks of a grid along each axis", count(3), unit(Extent), cuda(&[nv::MAX_GRID_DIM_X, nv::MAX_GRID_DIM_Y, nv::MAX_GRID_DIM_Z]);
        MAX_THREADS_PER_MULTI_PROCESSOR = 344, Int, "Max threads on a compute unit", cuda(&[nv::MAX_THREADS_PER_MULTIPROCESSOR]);
        REGS_PER_BLOCK = 272, Int, "32-bit registers in a block", cuda(&[nv::MAX_REGISTERS_PER_BLOCK]);
        ARCH = 356, Int, "Features of the architecture", unit(Flags(ARCH_FLAGS)), record("HipDeviceArch");
        KERNEL_EXEC_TIMEOUT_ENABLED = 736, Int, "Kernels have a time limit", unit(YesNo), cuda(&[nv::KERNEL_EXEC_TIMEOUT]);
        CONCURRENT_KERNELS = 360, Int, "Runs several kernels at once", unit(YesNo), cuda(&[nv::CONCURRENT_KERNELS]);
        COOPERATIVE_LAUNCH = 656, Int, "Cooperative launches", unit(YesNo), cuda(&[nv::COOPERATIVE_LAUNCH]);
        COOPERATIVE_MULTI_DEVICE_LAUNCH = 660, Int, "Cooperative launches across devices", unit(YesNo), cuda(&[nv::COOPERATIVE_MULTI_DEVICE_LAUNCH]);
        COOPERATIVE_MULTI_DEVICE_UNMATCHED_FUNC = 748, Int, "Cooperating devices may differ in kernel", unit(YesNo);
        COOPERATIVE_MULTI_DEVICE_UNMATCHED_GRID_DIM = 752, Int, "Cooperating devices may differ in grid", unit(YesNo);
        COOPERATIVE_MULTI_DEVICE_UNMATCHED_BLOCK_DIM = 756, Int, "Cooperating devices may differ in block", unit(YesNo);
        COOPERATIVE_MULTI_DEVICE_UNMATCHED_SHARED_MEM = 760, Int, "Cooperating devices may differ in shared memory", unit(YesNo);
    }
    "Memory" {
        TOTAL_GLOBAL_MEM = 256, Long, "Global memory", unit(Bytes), cuda(&[nv::TOTAL_MEMORY]);
        MEMORY_CLOCK_RATE = 312, Int, "Peak memory clock", unit(Kilohertz), cuda(&[nv::MEMORY_CLOCK_RATE]);
        MEMORY_BUS_WIDTH = 316, Int, "Memory bus width", unit(Bits), cuda(&[nv::GLOBAL_MEMORY_BUS_WIDTH]);
        ECC_ENABLED = 740, Int, "Error correction is on", unit(YesNo), named("ECCEnabled"), cuda(&[nv::ECC_ENABLED]);
        L2_CACHE_SIZE = 340, Int, "L2 cache", unit(Bytes), cuda(&[nv::L2_CACHE_SIZE]);
        TOTAL_CONST_MEM = 320, Long, "Constant memory", unit(Bytes), cuda(&[nv::TOTAL_CONSTANT_MEMORY]);
        SHARED_MEM_PER_BLOCK = 264, Long, "Shared memory of a block", unit(Bytes), cuda(&[nv::MAX_SHARED_MEMORY_PER_BLOCK]);
        MAX_SHARED_MEMORY_PER_MULTI_PROCESSOR = 376, Long, "Shared memory of a compute unit", unit(Bytes), cuda(&[nv::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR]);
        MEM_PITCH = 712, Long, "Max row pitch in a copy", unit(Bytes), cuda(&[nv::MAX_PITCH]);
        HDP_MEM_FLUSH_CNTL = 696, Long, "Address of the HDP memory flush register", unit(Hex);
        HDP_REG_FLUSH_CNTL = 704, Long, "Address of the HDP register flush register", unit(Hex);
    }
    "Host memory" {
        IS_LARGE_BAR = 764, Int, "The host can map all device memory", unit(YesNo);
        CAN_MAP_HOST_MEMORY = 388, Int, "Maps host memory", unit(YesNo), cuda(&[nv::CAN_MAP_HOST_MEMORY]);
        MANAGED_MEMORY = 772, Int, "Managed memory", unit(YesNo), cuda(&[nv::MANAGED_MEMORY]);
        CONCURRENT_MANAGED_ACCESS = 780, Int, "Uses managed memory while the host does", unit(YesNo), cuda(&[nv::CONCURRENT_MANAGED_ACCESS]);
        DIRECT_MANAGED_MEM_ACCESS_FROM_HOST = 776, Int, "The host reaches managed memory in place", unit(YesNo), cuda(&[nv::DIRECT_MANAGED_MEM_ACCESS_FROM_HOST]);
        PAGEABLE_MEMORY_ACCESS = 784, Int, "Reaches pageable memory", unit(YesNo), cuda(&[nv::PAGEABLE_MEMORY_ACCESS]);
        PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES = 788, Int, "Uses the host's page tables", unit(YesNo), cuda(&[nv::PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES]);
    }
    "Textures" {
        TEXTURE_ALIGNMENT = 720, Long, "Alignment of a texture's start", unit(Bytes), cuda(&[nv::TEXTURE_ALIGNMENT]);
        TEXTURE_PITCH_ALIGNMENT = 728, Long, "Alignment of a texture's rows", unit(Bytes), cuda(&[nv::TEXTURE_PITCH_ALIGNMENT]);
        MAX_TEXTURE1D = 668, Int, "Max 1D texture", unit(Pixels), cuda(&[nv::MAXIMUM_TEXTURE1D_WIDTH]);
        MAX_TEXTURE1D_LINEAR = 664, Int, "Max 1D texture over linear memory", unit(Pixels), cuda(&[nv::MAXIMUM_TEXTURE1D_LINEAR_WIDTH]);
        MAX_TEXTURE2D = 672, Ints, "Max pixels of a 2D texture along each axis", count(2), unit(Extent), cuda(&[nv::MAXIMUM_TEXTURE2D_WIDTH, nv::MAXIMUM_TEXTURE2D_HEIGHT]);
        MAX_TEXTURE3D = 680, Ints, "Max pixels of a 3D texture along each axis", count(3), unit(Extent), cuda(&[nv::MAXIMUM_TEXTURE3D_WIDTH, nv::MAXIMUM_TEXTURE3D_HEIGHT, nv::MAXIMUM_TEXTURE3D_DEPTH]);
    }
}
