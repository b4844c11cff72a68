// Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The seed is its key, and the counter and
// the stream are the low and the high half of its counter.
#define RANDOM_BITS(seed, stream, counter) ferrogpu_philox(seed, stream, counter)
#define RANDOM_UNIFORM(seed, stream, counter) ferrogpu_uniform(RANDOM_BITS(seed, stream, counter))
#define RANDOM_NORMAL(seed, stream, counter) ferrogpu_normal(RANDOM_UNIFORM(seed, stream, counter))
#define RANDOM_UNIFORM_DOUBLE(seed, stream, counter) ferrogpu_uniform_double(RANDOM_BITS(seed, stream, counter))
#define RANDOM_NORMAL_DOUBLE(seed, stream, counter) ferrogpu_normal(RANDOM_UNIFORM_DOUBLE(seed, stream, counter))

FERROGPU_OVERLOAD uint4 ferrogpu_philox(ulong seed, ulong stream, ulong counter) {
  uint4 v = UINT4(counter, counter >> 32, stream, stream >> 32);
  uint low_key = (uint)seed, high_key = (uint)(seed >> 32);
#pragma unroll
  for (int turn = 0; turn < 10; turn++) {
    ulong a = (ulong)v.x * 0xD2511F53u, b = (ulong)v.z * 0xCD9E8D57u;
    v = UINT4((uint)(b >> 32) ^ v.y ^ low_key, b, (uint)(a >> 32) ^ v.w ^ high_key, a);
    low_key += 0x9E3779B9u;
    high_key += 0xBB67AE85u;
  }
  return v;
}

FERROGPU_OVERLOAD float4 ferrogpu_uniform(uint4 bits) {
  return FLOAT4(bits.x >> 8, bits.y >> 8, bits.z >> 8, bits.w >> 8) * (1.0f / (1 << 24));
}

// The Box-Muller transform. 1 - u is exact, and never 0.
FERROGPU_OVERLOAD float4 ferrogpu_normal(float4 u) {
  float r = sqrt(-2 * log(1 - u.x)), s = sqrt(-2 * log(1 - u.z));
  return FLOAT4(r * cospi(2 * u.y), r * sinpi(2 * u.y), s * cospi(2 * u.w), s * sinpi(2 * u.w));
}

#ifdef FERROGPU_DOUBLE
FERROGPU_OVERLOAD double2 ferrogpu_uniform_double(uint4 bits) {
  return DOUBLE2(((ulong)bits.y << 32 | bits.x) >> 11, ((ulong)bits.w << 32 | bits.z) >> 11) * (1.0 / (1UL << 53));
}
FERROGPU_OVERLOAD double2 ferrogpu_normal(double2 u) {
  double r = sqrt(-2 * log(1 - u.x));
  return DOUBLE2(r * cospi(2 * u.y), r * sinpi(2 * u.y));
}
#else
#define ferrogpu_uniform_double(bits) FERROGPU_LACKS("this device has no double") FLOAT4(0, 0, 0, 0)
#endif
