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

template <int Dimensions> struct ferrogpu_image { cudaTextureObject_t object; };
#define IMAGE1D(name) ferrogpu_image<1> name
#define IMAGE2D(name) ferrogpu_image<2> name
#define IMAGE3D(name) ferrogpu_image<3> name
#define PASS_IMAGE(name) name
#define READ_IMAGE1D(name, x) tex1D<float4>(ferrogpu_image<1>(name).object, x)
#define READ_IMAGE2D(name, x, y) tex2D<float4>(ferrogpu_image<2>(name).object, x, y)
#define READ_IMAGE3D(name, x, y, z) tex3D<float4>(ferrogpu_image<3>(name).object, x, y, z)

#define FLOAT2(x, y) make_float2(x, y)
#define FLOAT4(x, y, z, w) make_float4(x, y, z, w)
#define INT2(x, y) make_int2(x, y)
#define INT4(x, y, z, w) make_int4(x, y, z, w)

// OpenCL C has these built in. operator.h adds the arithmetic.
template <class V> struct ferrogpu_vector;
template <> struct ferrogpu_vector<float2> { typedef float lane; };
template <> struct ferrogpu_vector<float4> { typedef float lane; };
template <> struct ferrogpu_vector<int2> { typedef int lane; };
template <> struct ferrogpu_vector<int4> { typedef int lane; };
#define FERROGPU_VECTOR template <class V, class Lane = typename ferrogpu_vector<V>::lane> FUNCTION
#define FERROGPU_EACH_LANE for (int i = 0; i < (int)(sizeof(V) / sizeof(Lane)); i++)
#define FERROGPU_LANE(v) ((Lane *)&v)[i]

FERROGPU_VECTOR V ferrogpu_widen(V v) { return v; }

FERROGPU_VECTOR V ferrogpu_widen(typename ferrogpu_vector<V>::lane value) {
  V v;
  FERROGPU_EACH_LANE FERROGPU_LANE(v) = value;
  return v;
}

FERROGPU_VECTOR V operator-(V v) {
  FERROGPU_EACH_LANE FERROGPU_LANE(v) = -FERROGPU_LANE(v);
  return v;
}

FERROGPU_VECTOR Lane dot(V a, V b) {
  Lane sum = 0;
  FERROGPU_EACH_LANE sum += FERROGPU_LANE(a) * FERROGPU_LANE(b);
  return sum;
}

template <class T> FUNCTION T clamp(T value, T low, T high) { return min(max(value, low), high); }

template <class V, class Bound, class Lane = typename ferrogpu_vector<V>::lane>
FUNCTION V clamp(V v, Bound low, Bound high) {
  FERROGPU_EACH_LANE FERROGPU_LANE(v) = clamp<Lane>(FERROGPU_LANE(v), low, high);
  return v;
}

template <class T, class Share> FUNCTION T mix(T a, T b, Share share) { return a + (b - a) * share; }
