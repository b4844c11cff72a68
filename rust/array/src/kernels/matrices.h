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

// A team is about square, which leaves the fewest items idle as the work shrinks to a corner of the matrix.
#define ACROSS_BITS ((TEAM_BITS + 1) / 2)
#define TEAM_NUMBER (GROUP >> TEAM_BITS > 1 ? ITEM >> TEAM_BITS : 0)
#define WAIT_FOR_TEAM() SYNC_TEAM(1 << TEAM_BITS)

#if POOL
#define WORK LOCAL_POINTER(T)
#define FIND_WORK LOCAL T pool[POOL]; WORK work = pool + TEAM_NUMBER * room
#else
#define WORK GLOBAL T *
#define FIND_WORK WORK work = (WORK)spill + matrix * room
#endif

// The items of a team past the last matrix get places beyond all loops, so they only pass the barriers.
#define JOIN_TEAM                                                                           \
  long matrix = (long)GROUP_ID(0) * (GROUP >> TEAM_BITS) + TEAM_NUMBER;                     \
  FIND_WORK;                                                                                \
  int idle = TEAM_NUMBER == 0 || matrix < batch ? 0 : 1 << 30;                              \
  int member = idle + (ITEM & ((1 << TEAM_BITS) - 1));                                      \
  int across = idle + (member & ((1 << ACROSS_BITS) - 1)), down = idle + ((member - idle) >> ACROSS_BITS)

// An item of a GPU has only a few turns in such a loop, so unrolling it would only add tests.
#if GROUP > 1
#define SHARED_LOOP _Pragma("unroll 1")
#else
#define SHARED_LOOP
#endif
// A loop that the whole team shares, and two that it shares when one is within the other.
#define EACH(i, from, to) SHARED_LOOP for (int i = (from) + member; i < (to); i += 1 << TEAM_BITS)
#define EACH_ROW(i, from, to) SHARED_LOOP for (int i = (from) + down; i < (to); i += 1 << (TEAM_BITS - ACROSS_BITS))
#define EACH_COLUMN(j, from, to) SHARED_LOOP for (int j = (from) + across; j < (to); j += 1 << ACROSS_BITS)

#define GIVEN(side, i, j) \
  ((GLOBAL const T *)all_##side)[side##_start + matrix * side##_batch + (i) * side##_row + (j) * side##_column]
// This matrix's part of an output that has so many elements for each.
#define OWN(type, output, count) ((GLOBAL type *)(output) + matrix * (count))
#define W(i, j) work[(i) * PITCH + (j)]
