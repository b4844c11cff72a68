// A scan's sums are products if MULTIPLY is defined. NOTHING and START are both the sum of no elements.
#ifdef MULTIPLY
INLINE T PLUS(T a, T b) { return MULTIPLY(a, b); }
#define START NOTHING
#else
#define PLUS(a, b) ((a) + (b))
// Unlike 0, a float's -0 changes nothing that it is added to.
#define NOTHING (-(T)0)
#define START 0
#endif
