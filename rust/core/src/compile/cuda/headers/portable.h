// The portable language on CUDA. opencl/portable.h is its twin.
#include <ferrogpu/float.h>
#include <ferrogpu/limits.h>
#include <ferrogpu/math.h>
#include <ferrogpu/sys/types.h>

#define FERROGPU_CUDA 1

typedef unsigned char uchar;
#define M_PI_F 3.14159274101257324f
#define M_E_F 2.71828174591064453f
#define restrict __restrict__

#define KERNEL extern "C" __global__
#define FUNCTION static __device__ inline
#define GLOBAL
#define CONSTANT __constant__ const
#define LOCAL __shared__
#define LOCAL_POINTER(T) T *
#define LOCAL_PARAM(T) ferrogpu_local<T>

// CUDA has one block of dynamic shared memory, so each parameter is an offset into it.
extern __shared__ __align__(16) char ferrogpu_shared[];
template <class T> struct ferrogpu_local {
  unsigned int offset;
  __device__ operator T *() const { return (T *)(ferrogpu_shared + offset); }
  __device__ T *operator->() const { return *this; }
};

#define FERROGPU_AXIS(v, d, beyond) ((size_t)((d) == 0 ? v.x : (d) == 1 ? v.y : (d) == 2 ? v.z : beyond))
#define LOCAL_ID(d) FERROGPU_AXIS(threadIdx, d, 0)
#define GROUP_ID(d) FERROGPU_AXIS(blockIdx, d, 0)
#define LOCAL_SIZE(d) FERROGPU_AXIS(blockDim, d, 1)
#define NUM_GROUPS(d) FERROGPU_AXIS(gridDim, d, 1)
#define GLOBAL_ID(d) (GROUP_ID(d) * LOCAL_SIZE(d) + LOCAL_ID(d))
#define GLOBAL_SIZE(d) (NUM_GROUPS(d) * LOCAL_SIZE(d))
#define BARRIER() __syncthreads()

#define ATOMIC_ADD(p, value) atomicAdd(p, value)
#define ATOMIC_MIN(p, value) atomicMin(p, value)
#define ATOMIC_MAX(p, value) atomicMax(p, value)
#define ATOMIC_EXCHANGE(p, value) atomicExch(p, value)
#define ATOMIC_CAS(p, expected, value) atomicCAS(p, expected, value)

typedef cudaTextureObject_t ferrogpu_image1, ferrogpu_image2, ferrogpu_image3;
#define IMAGE1D(name) ferrogpu_image1 name
#define IMAGE2D(name) ferrogpu_image2 name
#define IMAGE3D(name) ferrogpu_image3 name
#define PASS_IMAGE(name) name
#define READ_IMAGE1D(name, x) tex1D<float4>(name, x)
#define READ_IMAGE2D(name, x, y) tex2D<float4>(name, x, y)
#define READ_IMAGE3D(name, x, y, z) tex3D<float4>(name, x, y, z)

#define FLOAT2(x, y) make_float2(x, y)
#define FLOAT4(x, y, z, w) make_float4(x, y, z, w)
#define INT2(x, y) make_int2(x, y)
#define INT4(x, y, z, w) make_int4(x, y, z, w)

// OpenCL C has these built in.
#define FERROGPU_LANES2(a, op, b) {a(x) op b(x), a(y) op b(y)}
#define FERROGPU_LANES4(a, op, b) {a(x) op b(x), a(y) op b(y), a(z) op b(z), a(w) op b(w)}
#define FERROGPU_A(lane) a.lane
#define FERROGPU_B(lane) b.lane
#define FERROGPU_S(lane) s
#define FERROGPU_OPERATOR(T, N, op)                                                                   \
  FUNCTION T##N operator op(T##N a, T##N b) { return FERROGPU_LANES##N(FERROGPU_A, op, FERROGPU_B); } \
  FUNCTION T##N operator op(T##N a, T s) { return FERROGPU_LANES##N(FERROGPU_A, op, FERROGPU_S); }    \
  FUNCTION T##N operator op(T s, T##N b) { return FERROGPU_LANES##N(FERROGPU_S, op, FERROGPU_B); }    \
  FUNCTION T##N &operator op##=(T##N &a, T##N b) { return a = a op b; }                               \
  FUNCTION T##N &operator op##=(T##N &a, T s) { return a = a op s; }
#define FERROGPU_VECTOR(T, N)                            \
  FERROGPU_OPERATOR(T, N, +) FERROGPU_OPERATOR(T, N, -)  \
  FERROGPU_OPERATOR(T, N, *) FERROGPU_OPERATOR(T, N, /)  \
  FUNCTION T##N operator-(T##N a) { return a * (T)-1; }
#pragma nv_diag_suppress 177
FERROGPU_VECTOR(float, 2)
FERROGPU_VECTOR(float, 4)
FERROGPU_VECTOR(int, 2)
FERROGPU_VECTOR(int, 4)

template <class T> FUNCTION T clamp(T value, T low, T high) { return min(max(value, low), high); }
template <class T, class Share> FUNCTION T mix(T a, T b, Share share) { return a + (b - a) * share; }
FUNCTION float dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }
FUNCTION float dot(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
