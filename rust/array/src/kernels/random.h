// One block of the generator serves four draws of 32 bits, or two of 64.
#define QUARTER(block, draw) (((draw) & 2) ? (((draw) & 1) ? block.w : block.z) : (((draw) & 1) ? block.y : block.x))

INLINE ulong random_bits(long draw, ulong seed, ulong stream) {
  uint4 block = RANDOM_BITS(seed, stream, (ulong)draw >> 1);
  return (draw & 1) ? (ulong)block.w << 32 | block.z : (ulong)block.y << 32 | block.x;
}

// Lemire's method: the high half of a product scales 64 bits to the range. A low half below `surplus` marks the draws that
// would favour some results, and those are made again. No array has 2^48 elements, so the draws from there on are free.
INLINE ulong random_below(long draw, ulong seed, ulong stream, ulong width, ulong surplus) {
  ulong bits = random_bits(draw, seed, stream);
  for (long again = 1; bits * width < surplus; again++) bits = random_bits(draw + (again << 48), seed, stream);
  return mul_hi(bits, width);
}

INLINE float random_uniform_float(long draw, ulong seed, ulong stream) {
  float4 block = RANDOM_UNIFORM(seed, stream, (ulong)draw >> 2);
  return QUARTER(block, draw);
}

#ifdef FERROGPU_CUDA
// What RANDOM_NORMAL makes of two uniform numbers, but with the hardware's own sine, cosine and root. They are good to
// about a millionth here, and let the numbers come as fast as memory takes them.
INLINE float2 normal_pair(float u, float v) {
  float length, angle = (v - 0.5f) * (2 * M_PI_F);
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(length) : "f"(-2 * logf(1 - u)));
  return FLOAT2(-length * __cosf(angle), -length * __sinf(angle));
}
#endif

INLINE float random_normal_float(long draw, ulong seed, ulong stream) {
#ifdef FERROGPU_CUDA
  float4 block = RANDOM_UNIFORM(seed, stream, (ulong)draw >> 2);
  float2 pair = normal_pair((draw & 2) ? block.z : block.x, (draw & 2) ? block.w : block.y);
  return (draw & 1) ? pair.y : pair.x;
#else
  float4 block = RANDOM_NORMAL(seed, stream, (ulong)draw >> 2);
  return QUARTER(block, draw);
#endif
}

#ifdef FERROGPU_DOUBLE
INLINE double random_uniform_double(long draw, ulong seed, ulong stream) {
  double2 block = RANDOM_UNIFORM_DOUBLE(seed, stream, (ulong)draw >> 1);
  return (draw & 1) ? block.y : block.x;
}

INLINE double random_normal_double(long draw, ulong seed, ulong stream) {
  double2 block = RANDOM_NORMAL_DOUBLE(seed, stream, (ulong)draw >> 1);
  return (draw & 1) ? block.y : block.x;
}
#endif
