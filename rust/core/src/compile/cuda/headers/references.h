// Restores texture<> and surface<>, which CUDA 12 removed.
//
// Each variable is an ordinary device variable that holds a handle, and each fetch passes that
// handle to the texture-object intrinsic. references.rs then makes the variable a real reference.
#pragma once

#if __CUDACC_VER_MAJOR__ < 12
// These compilers have their own templates, whose arguments reach neither PTX nor debug information.
#define texture ferrogpu_texture
#define surface ferrogpu_surface
#endif

#define FERROGPU_INLINE static __device__ __forceinline__

namespace ferrogpu {

template <int IsSurface, int Dimension> struct reference {
  // Mutable, so that the value of a const variable is loaded too.
  mutable unsigned long long value = FERROGPU_UNRESOLVED;

  reference() = default;
  reference(const reference &) = default;
  reference &operator=(const reference &) = delete;

  __device__ __forceinline__ unsigned long long handle() const {
    unsigned long long resolved;
    asm("ferrogpu_handle %0, %1, %2, %3;" : "=l"(resolved) : "l"(value), "n"(IsSurface), "n"(Dimension));
    return resolved;
  }
};

// What a fetch and a gather return for each texel type. Other combinations don't compile.
template <class Texel, cudaTextureReadMode Mode> struct result;

#define FERROGPU_RESULT(TEXEL, MODE, FETCHED, GATHERED) \
  template <> struct result<TEXEL, cudaReadMode##MODE> { typedef FETCHED fetched; typedef GATHERED gathered; };
#define FERROGPU_RESULTS(SCALAR, STEM, MODE, READ_SCALAR, READ_STEM) \
  FERROGPU_RESULT(SCALAR, MODE, READ_SCALAR, READ_STEM##4)           \
  FERROGPU_RESULT(STEM##1, MODE, READ_STEM##1, READ_STEM##4)         \
  FERROGPU_RESULT(STEM##2, MODE, READ_STEM##2, READ_STEM##4)         \
  FERROGPU_RESULT(STEM##4, MODE, READ_STEM##4, READ_STEM##4)
#define FERROGPU_WIDE(SCALAR, STEM) FERROGPU_RESULTS(SCALAR, STEM, ElementType, SCALAR, STEM)
#define FERROGPU_NARROW(SCALAR, STEM) \
  FERROGPU_WIDE(SCALAR, STEM) FERROGPU_RESULTS(SCALAR, STEM, NormalizedFloat, float, float)

FERROGPU_RESULT(char, ElementType, char, char4)
FERROGPU_RESULT(char, NormalizedFloat, float, float4)
FERROGPU_NARROW(signed char, char)
FERROGPU_NARROW(unsigned char, uchar)
FERROGPU_NARROW(short, short)
FERROGPU_NARROW(unsigned short, ushort)
FERROGPU_WIDE(int, int)
FERROGPU_WIDE(unsigned int, uint)
FERROGPU_WIDE(float, float)

// Surfaces move raw bytes, so any type of a texel's size will do.
template <int Size> struct bits;
template <> struct bits<1> { typedef unsigned char type; };
template <> struct bits<2> { typedef unsigned short type; };
template <> struct bits<4> { typedef unsigned int type; };
template <> struct bits<8> { typedef uint2 type; };
template <> struct bits<16> { typedef uint4 type; };

}  // namespace ferrogpu

template <class Texel, int Dimension = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct texture : ferrogpu::reference<0, Dimension> {
  texture() = default;

  // Only the runtime API ever applied these settings, so accepting them would drop them.
  template <class... Settings> texture(int, Settings...) {
    static_assert(sizeof(Texel) == 0, "a texture's settings can't stand in its declaration; set them from Java");
  }
};

template <class Texel, int Dimension = cudaSurfaceType1D> struct surface : ferrogpu::reference<1, Dimension> {};

#define FERROGPU_LIST(...) __VA_ARGS__

#define FERROGPU_FETCH(NAME, DIMENSION, RESULT, PARAMS, ARGUMENTS)                                 \
  template <class Texel, cudaTextureReadMode Mode>                                                 \
  FERROGPU_INLINE typename ferrogpu::result<Texel, Mode>::RESULT NAME(                             \
      texture<Texel, cudaTextureType##DIMENSION, Mode> t, FERROGPU_LIST PARAMS) {                  \
    return NAME<typename ferrogpu::result<Texel, Mode>::RESULT>(t.handle(), FERROGPU_LIST ARGUMENTS); \
  }

#define FERROGPU_FETCHES(DIMENSION, GRADIENT, PARAMS, ARGUMENTS)                                   \
  FERROGPU_FETCH(tex##DIMENSION, DIMENSION, fetched, PARAMS, ARGUMENTS)                            \
  FERROGPU_FETCH(tex##DIMENSION##Lod, DIMENSION, fetched, (FERROGPU_LIST PARAMS, float level),     \
                 (FERROGPU_LIST ARGUMENTS, level))                                                 \
  FERROGPU_FETCH(tex##DIMENSION##Grad, DIMENSION, fetched, (FERROGPU_LIST PARAMS, GRADIENT dx, GRADIENT dy), \
                 (FERROGPU_LIST ARGUMENTS, dx, dy))

FERROGPU_FETCH(tex1Dfetch, 1D, fetched, (int x), (x))
FERROGPU_FETCH(tex2Dgather, 2D, gathered, (float x, float y, int channel = 0), (x, y, channel))
FERROGPU_FETCHES(1D, float, (float x), (x))
FERROGPU_FETCHES(2D, float2, (float x, float y), (x, y))
FERROGPU_FETCHES(3D, float4, (float x, float y, float z), (x, y, z))
FERROGPU_FETCHES(1DLayered, float, (float x, int layer), (x, layer))
FERROGPU_FETCHES(2DLayered, float2, (float x, float y, int layer), (x, y, layer))
FERROGPU_FETCHES(Cubemap, float4, (float x, float y, float z), (x, y, z))
FERROGPU_FETCHES(CubemapLayered, float4, (float x, float y, float z, int layer), (x, y, z, layer))

#define FERROGPU_SURFACE(DIMENSION, PARAMS, ARGUMENTS)                                             \
  template <class T>                                                                               \
  FERROGPU_INLINE void surf##DIMENSION##read(T *out, surface<void, cudaSurfaceType##DIMENSION> s,  \
      FERROGPU_LIST PARAMS, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                 \
    typename ferrogpu::bits<sizeof(T)>::type raw;                                                  \
    surf##DIMENSION##read(&raw, s.handle(), FERROGPU_LIST ARGUMENTS, mode);                        \
    memcpy(out, &raw, sizeof raw);                                                                 \
  }                                                                                                \
  template <class T>                                                                               \
  FERROGPU_INLINE T surf##DIMENSION##read(surface<void, cudaSurfaceType##DIMENSION> s,             \
      FERROGPU_LIST PARAMS, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                 \
    T out;                                                                                         \
    surf##DIMENSION##read(&out, s, FERROGPU_LIST ARGUMENTS, mode);                                 \
    return out;                                                                                    \
  }                                                                                                \
  template <class T>                                                                               \
  FERROGPU_INLINE void surf##DIMENSION##write(T value, surface<void, cudaSurfaceType##DIMENSION> s, \
      FERROGPU_LIST PARAMS, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                 \
    typename ferrogpu::bits<sizeof(T)>::type raw;                                                  \
    memcpy(&raw, &value, sizeof raw);                                                              \
    surf##DIMENSION##write(raw, s.handle(), FERROGPU_LIST ARGUMENTS, mode);                        \
  }

FERROGPU_SURFACE(1D, (int x), (x))
FERROGPU_SURFACE(2D, (int x, int y), (x, y))
FERROGPU_SURFACE(3D, (int x, int y, int z), (x, y, z))
FERROGPU_SURFACE(1DLayered, (int x, int layer), (x, layer))
FERROGPU_SURFACE(2DLayered, (int x, int y, int layer), (x, y, layer))
FERROGPU_SURFACE(Cubemap, (int x, int y, int face), (x, y, face))
FERROGPU_SURFACE(CubemapLayered, (int x, int y, int layer_face), (x, y, layer_face))
