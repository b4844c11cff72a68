//! The queries of `clGetDeviceInfo`. A row's `named` is the accessor of `cv::ocl::Device`.

use crate::Unit::{
    self, Bits, Bytes, Choice, Extent, Flags, Hex, Kibibytes, Megahertz, Nanoseconds, Pixels, Version, YesNo,
};

pub(crate) const VERSIONING: &[&str] = &["cl_khr_extended_versioning"];
const UUIDS: &[&str] = &["cl_khr_device_uuid"];
const IMAGE_FROM_BUFFER: &[&str] = &["cl_khr_image2d_from_buffer"];
const DOT_PRODUCT: &[&str] = &["cl_khr_integer_dot_product"];
const COMMAND_BUFFER: &[&str] = &["cl_khr_command_buffer"];
const FLOAT_ATOMICS: &[&str] = &["cl_ext_float_atomics"];
const NV: &[&str] = &["cl_nv_device_attribute_query"];
const AMD: &[&str] = &["cl_amd_device_attribute_query"];
const INTEL: &[&str] = &["cl_intel_device_attribute_query"];
const INTEL_USM: &[&str] = &["cl_intel_unified_shared_memory"];
const ARM_SCHEDULING: &[&str] = &["cl_arm_scheduling_controls"];

const TYPES: Unit = Flags(&["default", "CPU", "GPU", "accelerator", "custom"]);
const FLOATING_POINT: Unit = Flags(&[
    "denormals",
    "infinity and NaN",
    "round to nearest",
    "round to zero",
    "round to infinity",
    "fused multiply-add",
    "done in software",
    "correctly rounded divide and sqrt",
]);
const FLOAT_ATOMIC_OPERATIONS: Unit = Flags(&[
    "global load and store",
    "global add",
    "global min and max",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
    "local load and store",
    "local add",
    "local min and max",
]);
const SVM: Unit = Flags(&["coarse-grained buffers", "fine-grained buffers", "fine-grained system", "atomics"]);
const USM: Unit = Flags(&["access", "atomic access", "concurrent access", "concurrent atomic access"]);
const ATOMICS: Unit = Flags(&[
    "relaxed",
    "acquire-release",
    "sequentially consistent",
    "work-item scope",
    "work-group scope",
    "device scope",
    "all-devices scope",
]);
const QUEUES: Unit = Flags(&["out of order", "profiling", "on device", "default on device"]);
const PARTITIONS: Unit = Choice(&[
    (0, "none"),
    (0x1086, "equally"),
    (0x1087, "by counts"),
    (0x1088, "by affinity domain"),
    (0x4052, "by names"),
]);
const AFFINITY: Unit = Flags(&["NUMA", "L4 cache", "L3 cache", "L2 cache", "L1 cache", "next partitionable"]);
const SCHEDULING: Unit = Flags(&[
    "kernel batching",
    "work-group batch size",
    "batch size modifier",
    "deferred flush",
    "register allocation",
    "warp throttling",
    "batch queue size",
]);
pub(crate) const MEMORY_HANDLES: Unit = Choice(&[
    (0x2060, "file descriptor"),
    (0x2061, "Win32"),
    (0x2062, "Win32 KMT"),
    (0x2063, "D3D11 texture"),
    (0x2064, "D3D11 texture KMT"),
    (0x2065, "D3D12 heap"),
    (0x2066, "D3D12 resource"),
    (0x2067, "dma-buf"),
]);
pub(crate) const SEMAPHORE_HANDLES: Unit = Choice(&[
    (0x2055, "file descriptor"),
    (0x2056, "Win32"),
    (0x2057, "Win32 KMT"),
    (0x2058, "sync file"),
    (0x2059, "D3D12 fence"),
]);
pub(crate) const SEMAPHORE_KINDS: Unit = Choice(&[(1, "binary")]);

crate::table! {
    prefix Some("CL_DEVICE_");

    "Identity" {
        NAME = 0x102B, Text, "Name";
        VENDOR = 0x102C, Text, "Vendor", named("vendorName");
        VENDOR_ID = 0x1001, Int, "PCI or Khronos vendor id", unit(Hex), named("pciVendorId");
        TYPE = 0x1000, Int, "Type", unit(TYPES);
        VERSION = 0x102F, Text, "Version";
        NUMERIC_VERSION = 0x105E, Int, "Numeric version", unit(Version), since(3, 0), with(VERSIONING);
        DRIVER_VERSION = 0x102D, Text, "Driver version", key("CL_DRIVER_VERSION");
        PROFILE = 0x102E, Text, "Profile";
        LATEST_CONFORMANCE_VERSION_PASSED = 0x1072, Text, "Latest conformance suite passed", since(3, 0);
        AVAILABLE = 0x1027, Bool, "Available", live();
        UUID_KHR = 0x106A, Uuid, "UUID", with(UUIDS);
        DRIVER_UUID_KHR = 0x106B, Uuid, "Driver UUID", with(UUIDS), key("CL_DRIVER_UUID_KHR");
        LUID_VALID_KHR = 0x106C, Bool, "LUID is valid", with(UUIDS);
        LUID_KHR = 0x106D, Opaque, "LUID", with(UUIDS);
        NODE_MASK_KHR = 0x106E, Int, "Node mask", unit(Hex), with(UUIDS);
        PCI_BUS_INFO_KHR = 0x410F, PciBusInfo, "PCI address", with(&["cl_khr_pci_bus_info"]);
        PLATFORM = 0x1031, Long, "Platform handle", unit(Hex), named("platformHandle");
    }
    "Compiler" {
        COMPILER_AVAILABLE = 0x1028, Bool, "Compiler available";
        LINKER_AVAILABLE = 0x103E, Bool, "Linker available", since(1, 2);
        OPENCL_C_VERSION = 0x103D, Text, "OpenCL C version", since(1, 1), named("OpenCL_C_Version");
        OPENCL_C_NUMERIC_VERSION_KHR = 0x105F, Int, "OpenCL C numeric version", unit(Version), with(VERSIONING);
        OPENCL_C_ALL_VERSIONS = 0x1066, NamedVersions, "All OpenCL C versions", since(3, 0);
        OPENCL_C_FEATURES = 0x106F, NamedVersions, "OpenCL C features", since(3, 0);
        CXX_FOR_OPENCL_NUMERIC_VERSION_EXT = 0x4230, Int, "C++ for OpenCL version", unit(Version), with(&["cl_ext_cxx_for_opencl"]);
        IL_VERSION = 0x105B, Text, "Intermediate languages", since(2, 1), with(&["cl_khr_il_program"]);
        ILS_WITH_VERSION = 0x1061, NamedVersions, "Intermediate language versions", since(3, 0), with(VERSIONING);
        SPIR_VERSIONS = 0x40E0, Text, "SPIR versions", with(&["cl_khr_spir"]);
        BUILT_IN_KERNELS = 0x103F, Text, "Built-in kernels", since(1, 2);
        BUILT_IN_KERNELS_WITH_VERSION = 0x1062, NamedVersions, "Built-in kernel versions", since(3, 0), with(VERSIONING);
    }
    "Execution" {
        MAX_COMPUTE_UNITS = 0x1002, Int, "Compute units";
        MAX_CLOCK_FREQUENCY = 0x100C, Int, "Max clock frequency", unit(Megahertz);
        MAX_WORK_ITEM_DIMENSIONS = 0x1003, Int, "Max work-item dimensions", named("maxWorkItemDims");
        MAX_WORK_ITEM_SIZES = 0x1005, Sizes, "Max work-items of a group along each axis", unit(Extent);
        MAX_WORK_GROUP_SIZE = 0x1004, Long, "Max work-items in a group";
        PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x1067, Long, "Preferred multiple of the group size", since(3, 0);
        NON_UNIFORM_WORK_GROUP_SUPPORT = 0x1065, Bool, "Non-uniform work-groups", since(3, 0);
        WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT = 0x1068, Bool, "Work-group collective functions", since(3, 0);
        MAX_NUM_SUB_GROUPS = 0x105C, Int, "Max sub-groups in a group", since(2, 1);
        SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 0x105D, Bool, "Sub-groups progress independently", since(2, 1);
        MAX_NAMED_BARRIER_COUNT_KHR = 0x2035, Int, "Max named barriers", with(&["cl_khr_subgroup_named_barrier"]);
        EXECUTION_CAPABILITIES = 0x1029, Int, "Runs", unit(Flags(&["OpenCL kernels", "native kernels"]));
        MAX_PARAMETER_SIZE = 0x1017, Long, "Max size of a kernel's arguments", unit(Bytes);
        PRINTF_BUFFER_SIZE = 0x1049, Long, "Buffer for printf", unit(Bytes), since(1, 2);
        PROFILING_TIMER_RESOLUTION = 0x1025, Long, "Profiling timer resolution", unit(Nanoseconds);
        KERNEL_CLOCK_CAPABILITIES_KHR = 0x1076, Long, "Scopes of the kernel clock", unit(Flags(&["device", "work-group", "sub-group"])), with(&["cl_khr_kernel_clock"]);
        TERMINATE_CAPABILITY_KHR = 0x2031, Long, "Can terminate", unit(Flags(&["contexts"])), with(&["cl_khr_terminate_context"]);
    }
    "Arithmetic" {
        HALF_FP_CONFIG = 0x1033, Int, "Half precision", unit(FLOATING_POINT), with(&["cl_khr_fp16"]), named("halfFPConfig");
        SINGLE_FP_CONFIG = 0x101B, Int, "Single precision", unit(FLOATING_POINT), named("singleFPConfig");
        DOUBLE_FP_CONFIG = 0x1032, Int, "Double precision", unit(FLOATING_POINT), since(1, 2), with(&["cl_khr_fp64", "cl_amd_fp64"]), named("doubleFPConfig");
        PREFERRED_VECTOR_WIDTH_CHAR = 0x1006, Int, "Preferred vector width of char";
        PREFERRED_VECTOR_WIDTH_SHORT = 0x1007, Int, "Preferred vector width of short";
        PREFERRED_VECTOR_WIDTH_INT = 0x1008, Int, "Preferred vector width of int";
        PREFERRED_VECTOR_WIDTH_LONG = 0x1009, Int, "Preferred vector width of long";
        PREFERRED_VECTOR_WIDTH_HALF = 0x1034, Int, "Preferred vector width of half", since(1, 1);
        PREFERRED_VECTOR_WIDTH_FLOAT = 0x100A, Int, "Preferred vector width of float";
        PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100B, Int, "Preferred vector width of double";
        NATIVE_VECTOR_WIDTH_CHAR = 0x1036, Int, "Native vector width of char", since(1, 1);
        NATIVE_VECTOR_WIDTH_SHORT = 0x1037, Int, "Native vector width of short", since(1, 1);
        NATIVE_VECTOR_WIDTH_INT = 0x1038, Int, "Native vector width of int", since(1, 1);
        NATIVE_VECTOR_WIDTH_LONG = 0x1039, Int, "Native vector width of long", since(1, 1);
        NATIVE_VECTOR_WIDTH_HALF = 0x103C, Int, "Native vector width of half", since(1, 1);
        NATIVE_VECTOR_WIDTH_FLOAT = 0x103A, Int, "Native vector width of float", since(1, 1);
        NATIVE_VECTOR_WIDTH_DOUBLE = 0x103B, Int, "Native vector width of double", since(1, 1);
        INTEGER_DOT_PRODUCT_CAPABILITIES_KHR = 0x1073, Long, "Integer dot product inputs", unit(Flags(&["4x8-bit packed", "4x8-bit"])), with(DOT_PRODUCT);
        INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR = 0x1074, Ints, "Fast 8-bit dot products (signed, unsigned, mixed; then saturating)", unit(YesNo), with(DOT_PRODUCT);
        INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4X8BIT_PACKED_KHR = 0x1075, Ints, "Fast packed dot products (signed, unsigned, mixed; then saturating)", unit(YesNo), with(DOT_PRODUCT), key("CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR");
    }
    "Memory" {
        GLOBAL_MEM_SIZE = 0x101F, Long, "Global memory", unit(Bytes);
        MAX_MEM_ALLOC_SIZE = 0x1010, Long, "Max allocation", unit(Bytes);
        HOST_UNIFIED_MEMORY = 0x1035, Bool, "Shares the host's memory", since(1, 1);
        ERROR_CORRECTION_SUPPORT = 0x1024, Bool, "Error correction";
        ADDRESS_BITS = 0x100D, Int, "Address width", unit(Bits);
        ENDIAN_LITTLE = 0x1026, Bool, "Little-endian";
        MEM_BASE_ADDR_ALIGN = 0x1019, Int, "Alignment of a buffer's start", unit(Bits);
        MIN_DATA_TYPE_ALIGN_SIZE = 0x101A, Int, "Alignment that suits any type", unit(Bytes);
        GLOBAL_MEM_CACHE_TYPE = 0x101C, Int, "Global cache type", unit(Choice(&[(0, "none"), (1, "read-only"), (2, "read-write")]));
        GLOBAL_MEM_CACHE_SIZE = 0x101E, Long, "Global cache", unit(Bytes);
        GLOBAL_MEM_CACHELINE_SIZE = 0x101D, Int, "Global cache line", unit(Bytes), named("globalMemCacheLineSize");
        LOCAL_MEM_TYPE = 0x1022, Int, "Local memory type", unit(Choice(&[(0, "none"), (1, "dedicated"), (2, "part of global memory")]));
        LOCAL_MEM_SIZE = 0x1023, Long, "Local memory", unit(Bytes);
        MAX_CONSTANT_BUFFER_SIZE = 0x1020, Long, "Max constant buffer", unit(Bytes);
        MAX_CONSTANT_ARGS = 0x1021, Int, "Max constant arguments";
        MAX_GLOBAL_VARIABLE_SIZE = 0x104D, Long, "Max global variable", unit(Bytes), since(2, 0);
        GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE = 0x1054, Long, "Preferred total of global variables", unit(Bytes), since(2, 0);
        GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069, Bool, "Generic address space", since(3, 0);
        SVM_CAPABILITIES = 0x1053, Long, "Shared virtual memory", unit(SVM), since(2, 0);
        EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR = 0x204F, Ints, "Importable memory handles", unit(MEMORY_HANDLES), with(&["cl_khr_external_memory"]);
    }
    "Atomics" {
        ATOMIC_MEMORY_CAPABILITIES = 0x1063, Long, "Atomic operations", unit(ATOMICS), since(3, 0);
        ATOMIC_FENCE_CAPABILITIES = 0x1064, Long, "Atomic fences", unit(ATOMICS), since(3, 0);
        PREFERRED_PLATFORM_ATOMIC_ALIGNMENT = 0x1058, Int, "Preferred alignment of shared virtual atomics", unit(Bytes), since(2, 0);
        PREFERRED_GLOBAL_ATOMIC_ALIGNMENT = 0x1059, Int, "Preferred alignment of global atomics", unit(Bytes), since(2, 0);
        PREFERRED_LOCAL_ATOMIC_ALIGNMENT = 0x105A, Int, "Preferred alignment of local atomics", unit(Bytes), since(2, 0);
        HALF_FP_ATOMIC_CAPABILITIES_EXT = 0x4233, Long, "Atomics on half", unit(FLOAT_ATOMIC_OPERATIONS), with(FLOAT_ATOMICS);
        SINGLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4231, Long, "Atomics on float", unit(FLOAT_ATOMIC_OPERATIONS), with(FLOAT_ATOMICS);
        DOUBLE_FP_ATOMIC_CAPABILITIES_EXT = 0x4232, Long, "Atomics on double", unit(FLOAT_ATOMIC_OPERATIONS), with(FLOAT_ATOMICS);
        MAX_ATOMIC_COUNTERS_EXT = 0x4032, Int, "Max atomic counters", with(&["cl_ext_atomic_counters_32", "cl_ext_atomic_counters_64"]);
    }
    "Images" {
        IMAGE_SUPPORT = 0x1016, Bool, "Image support";
        IMAGE2D_MAX_WIDTH = 0x1011, Long, "Max 2D image width", unit(Pixels);
        IMAGE2D_MAX_HEIGHT = 0x1012, Long, "Max 2D image height", unit(Pixels);
        IMAGE3D_MAX_WIDTH = 0x1013, Long, "Max 3D image width", unit(Pixels);
        IMAGE3D_MAX_HEIGHT = 0x1014, Long, "Max 3D image height", unit(Pixels);
        IMAGE3D_MAX_DEPTH = 0x1015, Long, "Max 3D image depth", unit(Pixels);
        IMAGE_MAX_BUFFER_SIZE = 0x1040, Long, "Max 1D image over a buffer", unit(Pixels), since(1, 2);
        IMAGE_MAX_ARRAY_SIZE = 0x1041, Long, "Max images in an array", since(1, 2);
        IMAGE_PITCH_ALIGNMENT = 0x104A, Int, "Row alignment of an image over a buffer", unit(Pixels), since(2, 0), with(IMAGE_FROM_BUFFER);
        IMAGE_BASE_ADDRESS_ALIGNMENT = 0x104B, Int, "Start alignment of an image over a buffer", unit(Pixels), since(2, 0), with(IMAGE_FROM_BUFFER);
        MAX_SAMPLERS = 0x1018, Int, "Max samplers in a kernel";
        MAX_READ_IMAGE_ARGS = 0x100E, Int, "Max read-only image arguments";
        MAX_WRITE_IMAGE_ARGS = 0x100F, Int, "Max write-only image arguments";
        MAX_READ_WRITE_IMAGE_ARGS = 0x104C, Int, "Max read-write image arguments", since(2, 0);
    }
    "Queues and pipes" {
        QUEUE_ON_HOST_PROPERTIES = 0x102A, Long, "Host queues", unit(QUEUES), named("queueProperties");
        DEVICE_ENQUEUE_CAPABILITIES = 0x1070, Long, "Enqueueing from kernels", unit(Flags(&["supported", "replaceable default queue"])), since(3, 0);
        QUEUE_ON_DEVICE_PROPERTIES = 0x104E, Long, "Device queues", unit(QUEUES), since(2, 0);
        QUEUE_ON_DEVICE_PREFERRED_SIZE = 0x104F, Long, "Preferred device queue size", unit(Bytes), since(2, 0);
        QUEUE_ON_DEVICE_MAX_SIZE = 0x1050, Long, "Max device queue size", unit(Bytes), since(2, 0);
        MAX_ON_DEVICE_QUEUES = 0x1051, Int, "Max device queues", since(2, 0);
        MAX_ON_DEVICE_EVENTS = 0x1052, Long, "Max events in a device queue", since(2, 0);
        PIPE_SUPPORT = 0x1071, Bool, "Pipe support", since(3, 0);
        MAX_PIPE_ARGS = 0x1055, Int, "Max pipe arguments", since(2, 0);
        PIPE_MAX_ACTIVE_RESERVATIONS = 0x1056, Int, "Max pipe reservations of a work-item", since(2, 0);
        PIPE_MAX_PACKET_SIZE = 0x1057, Long, "Max pipe packet", unit(Bytes), since(2, 0);
        PREFERRED_INTEROP_USER_SYNC = 0x1048, Bool, "Prefers that users synchronize shared objects", since(1, 2);
        COMMAND_BUFFER_CAPABILITIES_KHR = 0x12A9, Long, "Command buffers", unit(Flags(&["printf", "enqueueing from kernels", "simultaneous use", "out of order", "several queues"])), with(COMMAND_BUFFER);
        COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR = 0x12AA, Long, "Queue properties that command buffers need", unit(QUEUES), with(COMMAND_BUFFER);
        MUTABLE_DISPATCH_CAPABILITIES_KHR = 0x12B0, Long, "Mutable in a recorded launch", unit(Flags(&["global offset", "global size", "local size", "arguments", "execution info"])), with(&["cl_khr_command_buffer_mutable_dispatch"]);
        SEMAPHORE_TYPES_KHR = 0x204C, Ints, "Semaphore types", unit(SEMAPHORE_KINDS), with(&["cl_khr_semaphore"]);
        SEMAPHORE_IMPORT_HANDLE_TYPES_KHR = 0x204D, Ints, "Importable semaphore handles", unit(SEMAPHORE_HANDLES), with(&["cl_khr_external_semaphore"]);
        SEMAPHORE_EXPORT_HANDLE_TYPES_KHR = 0x204E, Ints, "Exportable semaphore handles", unit(SEMAPHORE_HANDLES), with(&["cl_khr_external_semaphore"]);
    }
    "Partitioning" {
        PARTITION_MAX_SUB_DEVICES = 0x1043, Int, "Max sub-devices", since(1, 2);
        PARTITION_PROPERTIES = 0x1044, Sizes, "Ways to partition", unit(PARTITIONS), since(1, 2);
        PARTITION_AFFINITY_DOMAIN = 0x1045, Long, "Affinity domains", unit(AFFINITY), since(1, 2);
        PARTITION_TYPE = 0x1046, Sizes, "Partition that made this device", unit(Hex), since(1, 2);
        PARENT_DEVICE = 0x1042, Long, "Parent device handle", unit(Hex), since(1, 2);
        REFERENCE_COUNT = 0x1047, Int, "Reference count when first read", since(1, 2);
    }
    "NVIDIA" {
        COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, Int, "Compute capability, major", with(NV);
        COMPUTE_CAPABILITY_MINOR_NV = 0x4001, Int, "Compute capability, minor", with(NV);
        REGISTERS_PER_BLOCK_NV = 0x4002, Int, "32-bit registers in a block", with(NV);
        WARP_SIZE_NV = 0x4003, Int, "Threads in a warp", with(NV);
        GPU_OVERLAP_NV = 0x4004, Bool, "Copies while kernels run", with(NV);
        KERNEL_EXEC_TIMEOUT_NV = 0x4005, Bool, "Kernels have a time limit", with(NV), live();
        INTEGRATED_MEMORY_NV = 0x4006, Bool, "Integrated memory", with(NV);
        ATTRIBUTE_ASYNC_ENGINE_COUNT_NV = 0x4007, Int, "Copy engines", with(NV);
        PCI_DOMAIN_ID_NV = 0x400A, Int, "PCI domain", with(NV);
        PCI_BUS_ID_NV = 0x4008, Int, "PCI bus", with(NV);
        PCI_SLOT_ID_NV = 0x4009, Int, "PCI slot", with(NV);
    }
    "AMD" {
        BOARD_NAME_AMD = 0x4038, Text, "Board name", with(AMD);
        PCIE_ID_AMD = 0x4034, Int, "PCIe id", unit(Hex), with(AMD);
        TOPOLOGY_AMD = 0x4037, PciTopology, "PCI topology", with(AMD);
        GFXIP_MAJOR_AMD = 0x404A, Int, "Graphics IP, major", with(AMD);
        GFXIP_MINOR_AMD = 0x404B, Int, "Graphics IP, minor", with(AMD);
        GLOBAL_FREE_MEMORY_AMD = 0x4039, Sizes, "Free memory (total, largest block)", unit(Kibibytes), with(AMD), live();
        SIMD_PER_COMPUTE_UNIT_AMD = 0x4040, Int, "SIMD units in a compute unit", with(AMD);
        SIMD_WIDTH_AMD = 0x4041, Int, "SIMD width", with(AMD);
        SIMD_INSTRUCTION_WIDTH_AMD = 0x4042, Int, "SIMD instruction width", with(AMD);
        WAVEFRONT_WIDTH_AMD = 0x4043, Int, "Work-items in a wavefront", with(AMD);
        PREFERRED_WORK_GROUP_SIZE_AMD = 0x4030, Long, "Preferred group size", with(AMD);
        MAX_WORK_GROUP_SIZE_AMD = 0x4031, Long, "Max group size of the hardware", with(AMD);
        PREFERRED_CONSTANT_BUFFER_SIZE_AMD = 0x4033, Long, "Preferred constant buffer", unit(Bytes), with(AMD);
        GLOBAL_MEM_CHANNELS_AMD = 0x4044, Int, "Memory channels", with(AMD);
        GLOBAL_MEM_CHANNEL_BANKS_AMD = 0x4045, Int, "Banks in a memory channel", with(AMD);
        GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD = 0x4046, Int, "Memory bank width", unit(Bytes), with(AMD);
        LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD = 0x4047, Int, "Local memory of a compute unit", unit(Bytes), with(AMD);
        LOCAL_MEM_BANKS_AMD = 0x4048, Int, "Local memory banks", with(AMD);
        THREAD_TRACE_SUPPORTED_AMD = 0x4049, Bool, "Thread tracing", with(AMD);
        AVAILABLE_ASYNC_QUEUES_AMD = 0x404C, Int, "Asynchronous queues", with(AMD);
        PROFILING_TIMER_OFFSET_AMD = 0x4036, Long, "Profiling timer offset from 1970", unit(Nanoseconds), with(AMD);
    }
    "Intel" {
        IP_VERSION_INTEL = 0x4250, Int, "IP version", unit(Hex), with(INTEL);
        ID_INTEL = 0x4251, Int, "Device id", unit(Hex), with(INTEL);
        NUM_SLICES_INTEL = 0x4252, Int, "Slices", with(INTEL);
        NUM_SUB_SLICES_PER_SLICE_INTEL = 0x4253, Int, "Sub-slices in a slice", with(INTEL);
        NUM_EUS_PER_SUB_SLICE_INTEL = 0x4254, Int, "Execution units in a sub-slice", with(INTEL);
        NUM_THREADS_PER_EU_INTEL = 0x4255, Int, "Threads of an execution unit", with(INTEL);
        FEATURE_CAPABILITIES_INTEL = 0x4256, Long, "Features", unit(Flags(&["DP4A", "DPAS"])), with(INTEL);
        SUB_GROUP_SIZES_INTEL = 0x4108, Sizes, "Sub-group sizes", with(&["cl_intel_required_subgroup_size"]);
        HOST_MEM_CAPABILITIES_INTEL = 0x4190, Long, "Unified host memory", unit(USM), with(INTEL_USM);
        DEVICE_MEM_CAPABILITIES_INTEL = 0x4191, Long, "Unified device memory", unit(USM), with(INTEL_USM);
        SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4192, Long, "Unified memory shared with one device", unit(USM), with(INTEL_USM);
        CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4193, Long, "Unified memory shared across devices", unit(USM), with(INTEL_USM);
        SHARED_SYSTEM_MEM_CAPABILITIES_INTEL = 0x4194, Long, "Unified system memory", unit(USM), with(INTEL_USM);
        PLANAR_YUV_MAX_WIDTH_INTEL = 0x417E, Long, "Max planar YUV width", unit(Pixels), with(&["cl_intel_planar_yuv"]);
        PLANAR_YUV_MAX_HEIGHT_INTEL = 0x417F, Long, "Max planar YUV height", unit(Pixels), with(&["cl_intel_planar_yuv"]);
    }
    "Arm" {
        SVM_CAPABILITIES_ARM = 0x40B6, Long, "Arm shared virtual memory", unit(SVM), with(&["cl_arm_shared_virtual_memory"]);
        COMPUTE_UNITS_BITFIELD_ARM = 0x40BF, Long, "Mask of core ids", unit(Hex), with(&["cl_arm_core_id", "cl_arm_get_core_id"]);
        JOB_SLOTS_ARM = 0x41E0, Int, "Mask of job slots", unit(Hex), with(&["cl_arm_job_slot_selection"]);
        SCHEDULING_CONTROLS_CAPABILITIES_ARM = 0x41E4, Long, "Scheduling controls", unit(SCHEDULING), with(ARM_SCHEDULING);
        SUPPORTED_REGISTER_ALLOCATIONS_ARM = 0x41EB, Ints, "Register allocations", with(ARM_SCHEDULING);
        MAX_WARP_COUNT_ARM = 0x41EA, Int, "Max warps in a compute unit", with(ARM_SCHEDULING);
        CONTROLLED_TERMINATION_CAPABILITIES_ARM = 0x41EE, Long, "Controlled termination", unit(Flags(&["success", "failure", "query"])), with(&["cl_arm_controlled_kernel_termination"]);
    }
    "Qualcomm" {
        PAGE_SIZE_QCOM = 0x40A1, Long, "Page size", unit(Bytes), with(&["cl_qcom_ext_host_ptr"]);
        EXT_MEM_PADDING_IN_BYTES_QCOM = 0x40A0, Long, "Padding after external memory", unit(Bytes), with(&["cl_qcom_ext_host_ptr"]);
    }
    "Extensions" {
        EXTENSIONS = 0x1030, Text, "Extensions";
        EXTENSIONS_WITH_VERSION = 0x1060, NamedVersions, "Extension versions", since(3, 0), with(VERSIONING);
    }
}
