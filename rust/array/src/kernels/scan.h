// A scan adds, or multiplies if MULTIPLY and its IDENTITY are defined. The kernels' comments speak only of sums.
// FIRST is what a tile's sums start from.
#ifdef MULTIPLY
INLINE T COMBINE(T a, T b) { return MULTIPLY(a, b); }
#define FIRST IDENTITY
#else
#define COMBINE(a, b) ((a) + (b))
// Unlike 0, a float's -0 changes nothing that it is added to.
#define IDENTITY (-(T)0)
#define FIRST 0
#endif
