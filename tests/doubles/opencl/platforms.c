// The platforms that the double can play.

#include "double.h"

#ifdef HAVE_HEADERS
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

#define ARRAY(query, type, ...) {query, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})}
#define UINT(query, ...) ARRAY(query, cl_uint, __VA_ARGS__)
#define ULONG(query, ...) ARRAY(query, cl_ulong, __VA_ARGS__)
#define SIZE(query, ...) ARRAY(query, size_t, __VA_ARGS__)
#define TEXT(query, text) {query, text, sizeof text}
#define FAILS(query, code) {query, NULL, 0, code}
// Asking for it ends the process.
#define FORBIDDEN(query) {query}
#define DEVICE(type, ...) {NULL, CL_DEVICE_TYPE_##type, (const answer[]){__VA_ARGS__, {0}}}

#define TEN(text) text text text text text text text text text text
#define ROUNDING (CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST)
#define GIB ((cl_ulong)1 << 30)

const answer usual[] = {
    TEXT(CL_DEVICE_VENDOR, "Doubles"),
    TEXT(CL_DEVICE_VERSION, "OpenCL 1.2"),
    TEXT(CL_DRIVER_VERSION, "1.0"),
    TEXT(CL_DEVICE_PROFILE, "FULL_PROFILE"),
    TEXT(CL_DEVICE_EXTENSIONS, ""),
    UINT(CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE),
    UINT(CL_DEVICE_MAX_COMPUTE_UNITS, 4),
    UINT(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3),
    UINT(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE),
    SIZE(CL_DEVICE_MAX_WORK_ITEM_SIZES, 256, 128, 64),
    SIZE(CL_DEVICE_MAX_WORK_GROUP_SIZE, 256),
    ULONG(CL_DEVICE_GLOBAL_MEM_SIZE, 6 * GIB),
    ULONG(CL_DEVICE_SINGLE_FP_CONFIG, ROUNDING),
    ULONG(CL_DEVICE_DOUBLE_FP_CONFIG, 0),
    FORBIDDEN(CL_DEVICE_HALF_FP_CONFIG),
    FORBIDDEN(CL_DEVICE_SVM_CAPABILITIES),
    FORBIDDEN(CL_DEVICE_SVM_CAPABILITIES_ARM),
    FORBIDDEN(CL_DEVICE_NUMERIC_VERSION),
    FORBIDDEN(CL_DEVICE_UUID_KHR),
    FORBIDDEN(CL_DEVICE_PCI_BUS_INFO_KHR),
    FORBIDDEN(CL_DEVICE_WARP_SIZE_NV),
    FORBIDDEN(CL_DEVICE_TOPOLOGY_AMD),
    FORBIDDEN(CL_DEVICE_SUB_GROUP_SIZES_INTEL),
    {0},
};

static void give_up(int signal) { _exit(71); }

static void take_signals(void) {
  const int signals[] = {SIGSEGV, SIGFPE, SIGBUS, SIGTERM, SIGQUIT};
  for (int i = 0; i < 5; i++) signal(signals[i], give_up);
}

struct _cl_platform_id platforms[] = {
    {NULL, "mali", "OpenCL 2.0 v1.r16p0", .error_for_all_types = CL_INVALID_DEVICE_TYPE,
     .devices = {DEVICE(GPU,
         TEXT(CL_DEVICE_NAME, "Mali-G76"),
         TEXT(CL_DEVICE_VENDOR, "ARM"),
         TEXT(CL_DEVICE_VERSION, "OpenCL 2.0 v1.r16p0"),
         TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_fp16  cl_khr_image2d_from_buffer cl_arm_shared_virtual_memory "),
         UINT(CL_DEVICE_VENDOR_ID, 0x72110000),
         UINT(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_TRUE),
         UINT(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE),
         UINT(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 64),
         UINT(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 32),
         UINT(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, 128),
         SIZE(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 65536),
         ULONG(CL_DEVICE_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE),
         ULONG(CL_DEVICE_HALF_FP_CONFIG, ROUNDING | CL_FP_FMA),
         ULONG(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER),
         ULONG(CL_DEVICE_SVM_CAPABILITIES_ARM, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER_ARM | CL_DEVICE_SVM_ATOMICS_ARM))}},

    {NULL, "cpu", "OpenCL 1.2",
     .devices = {DEVICE(CPU,
         TEXT(CL_DEVICE_NAME, "Cortex-A76"),
         TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_fp64 cl_intel_subgroups_short"),
         ULONG(CL_DEVICE_DOUBLE_FP_CONFIG, ROUNDING),
         FORBIDDEN(CL_DEVICE_IMAGE_PITCH_ALIGNMENT))}},

    {NULL, "embedded", "OpenCL 1.0 ",
     .devices = {DEVICE(ACCELERATOR,
         TEXT(CL_DEVICE_NAME, "DSP"),
         TEXT(CL_DEVICE_VERSION, "OpenCL 1.0 "),
         TEXT(CL_DEVICE_PROFILE, "EMBEDDED_PROFILE"),
         UINT(CL_DEVICE_COMPILER_AVAILABLE, CL_FALSE),
         FORBIDDEN(CL_DEVICE_OPENCL_C_VERSION),
         FORBIDDEN(CL_DEVICE_HOST_UNIFIED_MEMORY),
         FORBIDDEN(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT),
         FORBIDDEN(CL_DEVICE_DOUBLE_FP_CONFIG),
         FORBIDDEN(CL_DEVICE_LINKER_AVAILABLE),
         FORBIDDEN(CL_DEVICE_PARENT_DEVICE))}},

    {NULL, "wordy", "OpenCL 1.2",
     .devices = {DEVICE(GPU,
         TEXT(CL_DEVICE_NAME, "Wordy"),
         TEXT(CL_DEVICE_EXTENSIONS, TEN(TEN(TEN("cl_filler "))) "cl_khr_fp16 cl_intel_subgroups"),
         ULONG(CL_DEVICE_HALF_FP_CONFIG, 0))}},

    {NULL, "empty", "OpenCL 1.2"},

    {NULL, "broken", "OpenCL 1.2", .error_for_any_type = CL_OUT_OF_HOST_MEMORY},

    {NULL, "liar", "OpenCL 1.2",
     .devices = {DEVICE(GPU,
         TEXT(CL_DEVICE_NAME, "\"Liar\" \\ \x1b[2J\n\t</b> caf\xc3\xa9 \xf0\x9f\x8e\xae \xff\xfe"),
         {CL_DEVICE_VENDOR, "Unterminated!", 12},
         {CL_DRIVER_VERSION, "", 0},
         TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_fp16 cl_khr_device_uuid"),
         FAILS(CL_DEVICE_HALF_FP_CONFIG, CL_INVALID_VALUE),
         FAILS(CL_DEVICE_PLATFORM, -12345),
         {CL_DEVICE_BUILT_IN_KERNELS, "", SIZE_MAX},
         {CL_DEVICE_LOCAL_MEM_SIZE, "", (size_t)1 << 40},
         TEXT(CL_DEVICE_UUID_KHR, "short"),
         ARRAY(CL_DEVICE_MAX_WORK_ITEM_SIZES, char, 1, 2, 3),
         ULONG(CL_DEVICE_MAX_MEM_ALLOC_SIZE, UINT64_MAX))}},

    {NULL, "vendors", "OpenCL 1.2",
     .devices = {
         DEVICE(GPU,
             TEXT(CL_DEVICE_NAME, "Arc"),
             TEXT(CL_DEVICE_VENDOR, "Intel(R) Corporation"),
             TEXT(CL_DEVICE_EXTENSIONS, "cl_intel_required_subgroup_size cl_khr_device_uuid cl_khr_pci_bus_info"),
             UINT(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_TRUE),
             SIZE(CL_DEVICE_SUB_GROUP_SIZES_INTEL, 8, 16, 32),
             ARRAY(CL_DEVICE_UUID_KHR, cl_uchar, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 255),
             ARRAY(CL_DEVICE_PCI_BUS_INFO_KHR, cl_device_pci_bus_info_khr, {1, 0xaf, 2, 3})),
         DEVICE(GPU,
             TEXT(CL_DEVICE_NAME, "gfx1100"),
             TEXT(CL_DEVICE_VENDOR, "Advanced Micro Devices, Inc."),
             TEXT(CL_DEVICE_EXTENSIONS, "cl_amd_device_attribute_query"),
             TEXT(CL_DEVICE_BOARD_NAME_AMD, "Radeon RX 7900"),
             SIZE(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, 2048, 1024),
             ARRAY(CL_DEVICE_TOPOLOGY_AMD, cl_uchar, 1, [21] = 0xc3, 4, 0)),
         DEVICE(CUSTOM, TEXT(CL_DEVICE_NAME, "Scaler"))}},

    // The second card is at the address that the tests give to the CUDA double.
    {NULL, "nvidia", "OpenCL 1.2",
     .devices = {
         DEVICE(GPU, TEXT(CL_DEVICE_NAME, "Another card")),
         DEVICE(GPU,
             TEXT(CL_DEVICE_NAME, "The same card"),
             TEXT(CL_DEVICE_VENDOR, "NVIDIA Corporation"),
             TEXT(CL_DEVICE_EXTENSIONS, "cl_nv_device_attribute_query"),
             UINT(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 9),
             UINT(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0),
             UINT(CL_DEVICE_WARP_SIZE_NV, 32),
             // Domain, bus and slot, which Khronos's header lacks.
             UINT(0x400A, 0), UINT(0x4008, 0x3b), UINT(0x4009, 6))}},

    {NULL, "rude", "OpenCL 1.2", .start = take_signals, .devices = {DEVICE(CPU, TEXT(CL_DEVICE_NAME, "Rude"))}},

    {0},
};
#endif
