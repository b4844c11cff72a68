// What every portable source gets on OpenCL. cuda.h is its twin.
#define FERROGPU_OPENCL 1

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FERROGPU_DOUBLE 1
typedef double ferrogpu_widest;
#else
typedef float ferrogpu_widest;
#endif

#define KERNEL __kernel
#ifdef POCL_DEVICE_ADDRESS_BITS
// PoCL 3 loses what a function that it didn't inline writes to a LOCAL array, or crashes on it.
#define FUNCTION static inline __attribute__((always_inline))
#else
#define FUNCTION static inline
#endif
#define GLOBAL __global
#define CONSTANT __constant
#define LOCAL __local
#define LOCAL_POINTER(T) __local T *
#define LOCAL_PARAM(T) __local T *
// Overloading is an extension of Clang, which the drivers are built on.
#define FERROGPU_OVERLOAD __attribute__((overloadable, unused)) FUNCTION
#define FERROGPU_NOTHING
#define FERROGPU_ASM __asm__

#define LOCAL_ID(d) get_local_id(d)
#define LOCAL_SIZE(d) get_local_size(d)
#define NUM_GROUPS(d) get_num_groups(d)
#define GLOBAL_ID(d) get_global_id(d)
#define GLOBAL_SIZE(d) get_global_size(d)
#ifdef POCL_DEVICE_ADDRESS_BITS
// PoCL 7.1 can't link a kernel that asks for this along a variable axis.
FERROGPU_OVERLOAD size_t ferrogpu_group_id(uint d) {
  return (d == 0) * get_group_id(0) + (d == 1) * get_group_id(1) + (d == 2) * get_group_id(2);
}
#define GROUP_ID(d) ferrogpu_group_id(d)
#else
#define GROUP_ID(d) get_group_id(d)
#endif
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#if defined(__NV_CL_C_VERSION)
// There, mem_fence reaches only the group.
FERROGPU_OVERLOAD void ferrogpu_fence(void) { __asm__ volatile("membar.gl;" ::: "memory"); }
#define GLOBAL_FENCE() ferrogpu_fence()
#elif defined(POCL_DEVICE_ADDRESS_BITS)
#define GLOBAL_FENCE() __sync_synchronize()
#else
#define GLOBAL_FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

#define FERROGPU_AS(T, value) as_##T(value)

// An error in our own words, where the source uses what the device lacks.
#define FERROGPU_PRAGMA(text) _Pragma(#text)
#define FERROGPU_LACKS(message) FERROGPU_PRAGMA(GCC error message)
