// The portable language on OpenCL. cuda/headers/portable.h is its twin.
#define FERROGPU_OPENCL 1

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define KERNEL __kernel
#define FUNCTION static inline
#define GLOBAL __global
#define CONSTANT __constant
#define LOCAL __local
#define LOCAL_POINTER(T) __local T *
#define LOCAL_PARAM(T) __local T *

#define LOCAL_ID(d) get_local_id(d)
#define LOCAL_SIZE(d) get_local_size(d)
#define NUM_GROUPS(d) get_num_groups(d)
#define GLOBAL_ID(d) get_global_id(d)
#define GLOBAL_SIZE(d) get_global_size(d)
#ifdef POCL_DEVICE_ADDRESS_BITS
// PoCL 7.1 can't link a kernel that asks for this along a variable axis.
__attribute__((unused)) FUNCTION size_t ferrogpu_group_id(uint d) {
  return (d == 0) * get_group_id(0) + (d == 1) * get_group_id(1) + (d == 2) * get_group_id(2);
}
#define GROUP_ID(d) ferrogpu_group_id(d)
#else
#define GROUP_ID(d) get_group_id(d)
#endif
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// OpenCL has no atomic addition of floats. Overloading is an extension of Clang, which the drivers
// are built on; without it, only integers can be added.
#ifdef __clang__
#define FERROGPU_ADD(SPACE)                                                                         \
  __attribute__((overloadable, unused)) FUNCTION int ferrogpu_add(volatile SPACE int *p, int value) { \
    return atomic_add(p, value);                                                                    \
  }                                                                                                 \
  __attribute__((overloadable, unused)) FUNCTION uint ferrogpu_add(volatile SPACE uint *p, uint value) { \
    return atomic_add(p, value);                                                                    \
  }                                                                                                 \
  __attribute__((overloadable, unused)) FUNCTION float ferrogpu_add(volatile SPACE float *p, float value) { \
    uint expected, seen = as_uint(*p);                                                              \
    do {                                                                                            \
      expected = seen;                                                                              \
      seen = atomic_cmpxchg((volatile SPACE uint *)p, expected, as_uint(as_float(expected) + value)); \
    } while (seen != expected);                                                                     \
    return as_float(seen);                                                                          \
  }
FERROGPU_ADD(__global)
FERROGPU_ADD(__local)
#define ATOMIC_ADD(p, value) ferrogpu_add(p, value)
#else
#define ATOMIC_ADD(p, value) atomic_add(p, value)
#endif
#define ATOMIC_MIN(p, value) atomic_min(p, value)
#define ATOMIC_MAX(p, value) atomic_max(p, value)
#define ATOMIC_EXCHANGE(p, value) atomic_xchg(p, value)
#define ATOMIC_CAS(p, expected, value) atomic_cmpxchg(p, expected, value)

#define IMAGE1D(name) __read_only image1d_t name, sampler_t name##_sampler
#define IMAGE2D(name) __read_only image2d_t name, sampler_t name##_sampler
#define IMAGE3D(name) __read_only image3d_t name, sampler_t name##_sampler
#define PASS_IMAGE(name) name, name##_sampler
// A missing fourth channel is 0 on CUDA, and would be 1 here.
#define FERROGPU_READ(name, sampler, at) \
  (read_imagef(name, sampler, at) * FLOAT4(1, 1, 1, get_image_channel_order(name) == CLK_RGBA))
#define READ_IMAGE1D(name, x) FERROGPU_READ(name, name##_sampler, (float)(x))
#define READ_IMAGE2D(name, x, y) FERROGPU_READ(name, name##_sampler, FLOAT2(x, y))
#define READ_IMAGE3D(name, x, y, z) FERROGPU_READ(name, name##_sampler, FLOAT4(x, y, z, 0))

#define FLOAT2(x, y) ((float2)((float)(x), (float)(y)))
#define FLOAT4(x, y, z, w) ((float4)((float)(x), (float)(y), (float)(z), (float)(w)))
#define INT2(x, y) ((int2)((int)(x), (int)(y)))
#define INT4(x, y, z, w) ((int4)((int)(x), (int)(y), (int)(z), (int)(w)))
