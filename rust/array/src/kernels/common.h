// What every array kernel starts with. GROUP is the number of items in a group: 1 on a processor.
//
// PARAMETERS are those that the kernel's launch names, in the Rust file that has its template.
//
// A fused kernel also has its input and output, whose elements it counts in row-major order:
//   load(ARGUMENTS, i, count, items)   gives elements i to i + count - 1, where count is 1 to LANES
//   store(ARGUMENTS, i, count, items)  writes them to the targets; an algorithm's one target gets the field `a`
// An Item has a field `a`, and `b` if there are two inputs. INDEX is a signed type that can count the elements. Only in `map`
// can the elements of one load lie SPACING apart. In `reduce`, the functions take the number of a row before `i`, which then
// counts within that row. There `fetch(ARGUMENTS, row, i, count, inputs)` reads the memory, and `load` takes those Inputs too.

#define INLINE FUNCTION __attribute__((always_inline))
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define UNROLL _Pragma("unroll")
#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; lane++)

#ifdef FERROGPU_CUDA
// Keeps the registers few enough for so many groups to share a multiprocessor.
#define RESIDENT(groups) __launch_bounds__(GROUP, groups)
// For a function whose every copy would add much to the compile time.
#define OUTLINE static __device__ __noinline__
// So many neighbouring items run together, and can exchange values without local memory.
#define WARP 32
#define SYNC_TEAM(team) if ((team) > WARP) SYNC(); else __syncwarp()
// Reads what another group has written. Unlike volatile reads, several of these can be on their way at once.
#define READ_SHARED(address) __ldcg(address)
#define as_uint __float_as_uint
#define as_float __uint_as_float
#else
#define RESIDENT(groups)
#define OUTLINE INLINE
#define WARP 1
#define SYNC_TEAM(team) SYNC()
#define READ_SHARED(address) (*(volatile GLOBAL uint *)(address))
#endif

#if GROUP > 1
#ifdef FERROGPU_CUDA
#define ITEM ((int)LOCAL_ID(0))
#else
// The bound changes no value. Without it, PoCL 5 can give every item the last one's id after a barrier.
#define ITEM min((int)LOCAL_ID(0), GROUP - 1)
#endif
#define SYNC() BARRIER()
// For loops over an item's share of a tile, which on a processor is the whole tile.
#define UNROLL_SHARE UNROLL
#define OVER_LOADS _Pragma("unroll 1")
#else
#define ITEM 0
#define SYNC()
#define UNROLL_SHARE
// A load is a vector already. Vectorising a loop over loads would turn them into gathers, at a tenth of the speed.
#define OVER_LOADS _Pragma("clang loop vectorize(disable) interleave(disable)")
#endif

// Each of `count` things, shared among the group.
#define EACH_OF(name, count) for (int name = ITEM; name < (count); name += GROUP)

// A bfloat16 is the upper half of a float.
INLINE float bfloat_to_float(ushort bits) { return as_float((uint)bits << 16); }

// Rounds to the nearest, and halfway to the even one. That could carry a NaN's bits over into those of a number.
INLINE ushort float_to_bfloat(float value) {
  uint bits = as_uint(value);
  return value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// A wide number reaches a float of 16 bits by way of a float. These cut it short, and set the last bit if that lost anything.
// Rounding it to the nearest instead could land halfway between two of the final values, and then go the wrong way.
INLINE float odd_float_of_ulong(ulong value) {
  ulong lost = ((ulong)1 << max(0, 40 - (int)clz(value))) - 1;
  return (float)((value | ((value & lost) + lost)) & ~lost);
}

INLINE float odd_float_of_long(long value) {
  return value < 0 ? -odd_float_of_ulong(0 - (ulong)value) : odd_float_of_ulong(value);
}

#ifdef FERROGPU_DOUBLE
INLINE float odd_float_of_double(double value) {
  float nearest = (float)value;
  return as_float((as_uint(nearest) - (fabs((double)nearest) > fabs(value))) | ((double)nearest != value));
}
#endif
