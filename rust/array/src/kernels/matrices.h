// What the kernels that factor a batch of small matrices share. A team of items takes one matrix, in a work area of `room`
// elements. That lies in local memory if a POOL is defined, and else in `spill`.
//
// T is the type of the elements, and R that of their parts. All teams of a group pass the same barriers.

#if COMPLEX
INLINE T from_real(R a) { T z = {a, 0}; return z; }
INLINE T scaled(T a, R factor) { T z = {a.re * factor, a.im * factor}; return z; }
INLINE T shrunk(T a, R divisor) { T z = {a.re / divisor, a.im / divisor}; return z; }
INLINE R squared(T a) { return fma(a.re, a.re, a.im * a.im); }
INLINE R imaginary_part(T a) { return a.im; }
INLINE T add_product(T sum, T a, T b) {
  T z = {fma(a.re, b.re, fma(-a.im, b.im, sum.re)), fma(a.re, b.im, fma(a.im, b.re, sum.im))};
  return z;
}
#else
INLINE T from_real(R a) { return a; }
INLINE T scaled(T a, R factor) { return a * factor; }
INLINE T shrunk(T a, R divisor) { return a / divisor; }
INLINE R squared(T a) { return a * a; }
INLINE R imaginary_part(T a) { return 0; }
INLINE T add_product(T sum, T a, T b) { return fma(a, b, sum); }
#endif
INLINE T minus(T a, T b) { return SUBTRACT(a, b); }
INLINE T times(T a, T b) { return MULTIPLY(a, b); }
INLINE T over(T a, T b) { return DIVIDE(a, b); }
INLINE T negated(T a) { return NEGATE(a, a); }
INLINE T conjugate(T a) { return CONJUGATE(a, a); }
INLINE R magnitude(T a) { return ABSOLUTE(a, a); }
INLINE R real_part(T a) { return REAL(a, a); }

#if GROUP > 1
#define ACROSS_BITS across_bits
#define TEAM_BITS team_bits
#else
#define ACROSS_BITS 0
#define TEAM_BITS 0
#endif

#if POOL
#define WORK LOCAL_POINTER(T)
#define FIND_WORK LOCAL T pool[POOL]; WORK work = pool + (ITEM >> TEAM_BITS) * room
#else
#define WORK GLOBAL T *
#define FIND_WORK WORK work = (WORK)spill + matrix * room
#endif

// The items of a team past the last matrix get places beyond all loops, so they only pass the barriers.
#define JOIN_TEAM                                                                           \
  long matrix = (long)GROUP_ID(0) * (GROUP >> TEAM_BITS) + (ITEM >> TEAM_BITS);             \
  FIND_WORK;                                                                                \
  int idle = matrix < batch ? 0 : 1 << 30, member = idle + (ITEM & ((1 << TEAM_BITS) - 1)); \
  int across = idle + (member & ((1 << ACROSS_BITS) - 1)), down = idle + ((member - idle) >> ACROSS_BITS)

// A loop that the whole team shares, and two that it shares when one is within the other.
#define EACH(i, from, to) for (int i = (from) + member; i < (to); i += 1 << TEAM_BITS)
#define EACH_ROW(i, from, to) for (int i = (from) + down; i < (to); i += 1 << (TEAM_BITS - ACROSS_BITS))
#define EACH_COLUMN(j, from, to) for (int j = (from) + across; j < (to); j += 1 << ACROSS_BITS)

#define GIVEN(side, i, j) \
  ((GLOBAL const T *)all_##side)[side##_start + matrix * side##_batch + (i) * side##_row + (j) * side##_column]
// This matrix's part of an output that has so many elements for each.
#define OWN(type, output, count) ((GLOBAL type *)(output) + matrix * (count))
#define W(i, j) work[(i) * pitch + (j)]
