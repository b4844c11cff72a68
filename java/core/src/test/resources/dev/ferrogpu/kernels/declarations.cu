// The ways in which people declared and passed texture references. Each kernel X reads the texel
// at (1, 0) of the reference X_texture, and reaches no other.
#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>

#define KERNEL extern "C" __global__ void
#define READ(t) tex2D(t, 1.5f, 0.5f)

texture<float, 2> plain_texture;
KERNEL plain(float *out) { *out = READ(plain_texture); }

texture<float, cudaTextureType2D, cudaReadModeElementType> spelled_texture;
KERNEL spelled(float *out) { *out = tex2D<float>(spelled_texture, 1.5, 0); }

static texture<float, 2> internal_texture;
KERNEL internal(float *out) { *out = READ(internal_texture); }

const texture<float, 2> constant_texture;
KERNEL constant(float *out) { *out = READ(constant_texture); }

__device__ texture<float, 2> annotated_texture;
KERNEL annotated(float *out) { *out = READ(annotated_texture); }

extern "C" {
texture<float, 2> block_texture;
}
KERNEL block(float *out) { *out = READ(block_texture); }

extern "C" texture<float, 2> linkage_texture;
KERNEL linkage(float *out) { *out = READ(linkage_texture); }

extern texture<float, 2> forward_texture;
KERNEL forward(float *out) { *out = READ(forward_texture); }
texture<float, 2> forward_texture;

texture
    <
    float, /* texture<int> decoy; */ 2
    >
    first_texture, second_texture;
KERNEL first(float *out) { *out = READ(first_texture); }
KERNEL second(float *out) { *out = READ(second_texture); }

typedef float real;
typedef texture<real, 2> Picture;
Picture alias_texture;
KERNEL alias(float *out) { *out = READ(alias_texture); }

template <class T> using Plane = ::texture<T, 1 + 1>;
Plane<float> templated_texture;
KERNEL templated(float *out) { *out = READ(templated_texture); }

#define DECLARE(name, type) texture<type, 2> name##_texture
DECLARE(macro, float);
KERNEL macro(float *out) { *out = READ(macro_texture); }

namespace outer {
namespace inner {
texture<float, 2> nested_texture;
}
}  // namespace outer
KERNEL nested(float *out) { *out = READ(outer::inner::nested_texture); }

namespace {
texture<float, 2> anonymous_texture;
}
KERNEL anonymous(float *out) { *out = READ(anonymous_texture); }

__device__ float by_value(Picture texture) { return READ(texture); }
Picture passed_texture;
KERNEL passed(float *out) { *out = by_value(passed_texture); }

__device__ __noinline__ float not_inlined(Picture t) { return READ(t); }
Picture called_texture;
KERNEL called(float *out) { *out = not_inlined(called_texture); }

__device__ __noinline__ float by_reference(const Picture &t) { return READ(t); }
Picture referred_texture;
KERNEL referred(float *out) { *out = by_reference(referred_texture); }

template <class Texture> __device__ float generic(Texture t) { return READ(t); }
Picture deduced_texture;
KERNEL deduced(float *out) { *out = generic(deduced_texture); }

Picture returned_texture;
__device__ Picture pick() { return returned_texture; }
KERNEL returned(float *out) {
  register Picture copy = pick();
  *out = READ(copy);
}

Picture member_texture;
struct Reader {
  static __device__ __noinline__ float get() { return READ(member_texture); }
};
KERNEL member(float *out) { *out = Reader::get(); }

// The optimiser merges such branches, so that the reference is known only at run time.
texture<float, 2> left, right, tex;
KERNEL choose(float *out) {
  uint i = threadIdx.x;
  out[i] = READ(i % 2 ? left : right);
  switch (i % 3) {
    case 0: out[32 + i] = READ(left); break;
    case 1: out[32 + i] = READ(right); break;
    default: out[32 + i] = READ(tex);
  }
}

texture<float, 2> never_used;
KERNEL untextured(float *out) { *out = M_PI; }
