// What every portable source gets on CUDA. opencl.h is its twin.
#include <ferrogpu/float.h>
#include <ferrogpu/limits.h>
#include <ferrogpu/math.h>

#define FERROGPU_CUDA 1
#define FERROGPU_DOUBLE 1

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

// limits.h gives these as the host has them.
#undef CHAR_MIN
#undef CHAR_MAX
#undef LONG_MAX
#undef ULONG_MAX
#define CHAR_MIN SCHAR_MIN
#define CHAR_MAX SCHAR_MAX
#define LONG_MAX LLONG_MAX
#define ULONG_MAX ULLONG_MAX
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
#define FERROGPU_OVERLOAD FUNCTION
#define FERROGPU_NOTHING
#define FERROGPU_ASM asm

// CUDA has one block of dynamic shared memory, so each parameter is an offset into it.
extern __shared__ __align__(16) uchar ferrogpu_shared[];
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
#define GLOBAL_FENCE() __threadfence()

#define FERROGPU_AS(T, value) ferrogpu_as<T>(value)
template <class To, class From> FUNCTION To ferrogpu_as(From value) {
  static_assert(sizeof(To) == sizeof(From), "a cast of bits needs two types of one size");
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}

// Functions work lane by lane, and take a number for a vector of one lane.
template <class V> struct ferrogpu_lanes { typedef V type; enum { count = 1 }; };
#define FERROGPU_EACH_LANE(V) for (int i = 0; i < ferrogpu_lanes<V>::count; i++)
template <class V> FUNCTION typename ferrogpu_lanes<V>::type &ferrogpu_lane(V &v, int i) {
  return ((typename ferrogpu_lanes<V>::type *)&v)[ferrogpu_lanes<V>::count > 1 ? i : 0];
}

// The type in which a function of real numbers, or of integers alone, takes a T.
template <class T> struct ferrogpu_real { typedef double type; };
template <> struct ferrogpu_real<float> { typedef float type; };
template <class T, class = decltype(typename ferrogpu_lanes<T>::type() % 1)> struct ferrogpu_integer { typedef T type; };
