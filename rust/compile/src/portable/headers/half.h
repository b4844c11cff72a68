// Half-precision numbers, which memory holds as ushort. No device needs an extension for these.
#ifdef FERROGPU_CUDA
FUNCTION float ferrogpu_from_half(ushort bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
FUNCTION ushort ferrogpu_to_half(float value) {
  ushort bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#else
FERROGPU_OVERLOAD float ferrogpu_from_half(ushort bits) { return vload_half(0, (const half *)&bits); }
FERROGPU_OVERLOAD ushort ferrogpu_to_half(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half *)&bits);
  return bits;
}
#endif

#define HALF_TO_FLOAT(bits) ferrogpu_from_half(bits)
#define FLOAT_TO_HALF(value) ferrogpu_to_half(value)
#define LOAD_HALF(p, index) HALF_TO_FLOAT((p)[index])
#define STORE_HALF(p, index, value) ((void)((p)[index] = FLOAT_TO_HALF(value)))
