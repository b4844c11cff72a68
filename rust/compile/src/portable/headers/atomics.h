// Atomics. Each gives the old value. The value is converted first, so that the pointer alone picks the overload.
#ifdef FERROGPU_CUDA
#define FERROGPU_FOR(p, value) ((decltype(*(p) + 0))(value))
#else
#define FERROGPU_FOR(p, value) ((__typeof__(*(p) + 0))(value))
#endif
#define ATOMIC_ADD(p, value) ferrogpu_atomic_add(p, FERROGPU_FOR(p, value))
#define ATOMIC_MIN(p, value) ferrogpu_atomic_min(p, FERROGPU_FOR(p, value))
#define ATOMIC_MAX(p, value) ferrogpu_atomic_max(p, FERROGPU_FOR(p, value))
#define ATOMIC_AND(p, value) ferrogpu_atomic_and(p, FERROGPU_FOR(p, value))
#define ATOMIC_OR(p, value) ferrogpu_atomic_or(p, FERROGPU_FOR(p, value))
#define ATOMIC_XOR(p, value) ferrogpu_atomic_xor(p, FERROGPU_FOR(p, value))
#define ATOMIC_EXCHANGE(p, value) ferrogpu_atomic_xchg(p, FERROGPU_FOR(p, value))
#define ATOMIC_CAS(p, expected, value) ferrogpu_atomic_cas(p, FERROGPU_FOR(p, expected), FERROGPU_FOR(p, value))

// FERROGPU_ATOMIC_ and a width name the device's own function. FERROGPU_HAS_ and a width start an overload.
#define FERROGPU_HAS_32 FERROGPU_OVERLOAD
#if defined(FERROGPU_CUDA)
#define FERROGPU_ATOMIC_32(cuda, opencl) cuda
#define FERROGPU_ATOMIC_64(cuda, opencl) cuda
#define FERROGPU_HAS_64 FERROGPU_OVERLOAD
#elif defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define FERROGPU_ATOMIC_32(cuda, opencl) atomic_##opencl
#define FERROGPU_ATOMIC_64(cuda, opencl) atom_##opencl
#define FERROGPU_HAS_64 FERROGPU_OVERLOAD
#else
#define FERROGPU_ATOMIC_32(cuda, opencl) atomic_##opencl
#define FERROGPU_ATOMIC_64(cuda, opencl) 0 * sizeof
#define FERROGPU_HAS_64 __attribute__((unavailable("this device has no atomics of 64 bits"))) FERROGPU_OVERLOAD
#endif

// CUDA has these only for unsigned 64-bit numbers.
FERROGPU_HAS_$WIDTH $INTEGER ferrogpu_atomic_$BITWISE(volatile $SPACE $INTEGER *p, $INTEGER value) {
  return FERROGPU_ATOMIC_$WIDTH($IN_CUDA, $BITWISE)(($SPACE $BITS *)p, ($BITS)value);
}

FERROGPU_HAS_$WIDTH $INTEGER ferrogpu_atomic_$EXTREME(volatile $SPACE $INTEGER *p, $INTEGER value) {
  return FERROGPU_ATOMIC_$WIDTH($IN_CUDA, $EXTREME)(($SPACE $INTEGER *)p, value);
}

FERROGPU_HAS_$WIDTH $INTEGER ferrogpu_atomic_cas(volatile $SPACE $INTEGER *p, $INTEGER expected, $INTEGER value) {
  return FERROGPU_ATOMIC_$WIDTH(atomicCAS, cmpxchg)(($SPACE $BITS *)p, ($BITS)expected, ($BITS)value);
}

FERROGPU_HAS_$WIDTH $REAL ferrogpu_atomic_xchg(volatile $SPACE $REAL *p, $REAL value) {
  return FERROGPU_AS($REAL, ferrogpu_atomic_xchg((volatile $SPACE $BITS *)p, FERROGPU_AS($BITS, value)));
}

// A value that changes nothing needs no write, which spares most items the contention.
FERROGPU_HAS_$WIDTH $REAL ferrogpu_atomic_$EXTREME(volatile $SPACE $REAL *p, $REAL value) {
  $BITS expected, wanted, seen = *(volatile $SPACE $BITS *)p;
  do {
    expected = seen;
    wanted = FERROGPU_AS($BITS, f$EXTREME(FERROGPU_AS($REAL, expected), value));
    if (wanted != expected) seen = ferrogpu_atomic_cas((volatile $SPACE $BITS *)p, expected, wanted);
  } while (seen != expected);
  return FERROGPU_AS($REAL, seen);
}

FERROGPU_HAS_$WIDTH $REAL ferrogpu_atomic_add(volatile $SPACE $REAL *p, $REAL value) {
#if defined(FERROGPU_CUDA) && ($WIDTH == 32 || __CUDA_ARCH__ >= 600)
  return atomicAdd(($REAL *)p, value);
#elif defined(__NV_CL_C_VERSION) && $WIDTH == 32 && $IS_GLOBAL
  float old;
  __asm__ volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(p), "f"(value) : "memory");
  return old;
#else
  $BITS expected, seen = *(volatile $SPACE $BITS *)p;
  do {
    expected = seen;
    seen = ferrogpu_atomic_cas((volatile $SPACE $BITS *)p, expected, FERROGPU_AS($BITS, FERROGPU_AS($REAL, expected) + value));
  } while (seen != expected);
  return FERROGPU_AS($REAL, seen);
#endif
}
