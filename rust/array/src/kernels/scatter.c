// Writes each value `b` at the position `a` of the target, or adds it there if ADDING. Where the type's LEAST value is
// defined, adding means keeping the greater. Positions outside the target are left out.
// `reach`, if TRACKING, gets the greatest position, where a negative one counts as huge.
//
// Atomic additions to one word take turns, so a position that occurs often must be added up before it reaches the target.
// A value passes through up to three stages on its way there:
//
// 1. If MERGES_RUNS, an item adds up its consecutive values for one position in a register.
// 2. If there are LANE_BINS, each lane of a warp has a few bins to itself, which stand in for the first bins of the group
//    that it asks for. Those are likely to be the busiest, so the lanes seldom want the same word.
// 3. The group has BINS in local memory. A small target fits them, perhaps in several copies. For a larger one they are a
//    direct-mapped cache (CACHES), whose bins go to the first positions that ask. Other positions go straight to the target.

#ifdef LEAST
#define PLUS(a, b) max(a, b)
#define ATOMIC_PLUS ATOMIC_MAX
#define NOTHING LEAST
#else
#define PLUS(a, b) ((a) + (b))
#define ATOMIC_PLUS ATOMIC_ADD
// The sum of no values. Unlike 0, a float's -0 changes nothing that it is added to.
#define NOTHING (-(BIN)0)
#endif

#ifdef IN_HALVES
// Without 64-bit atomics, an integer is added in two halves. The item whose addition overflows the low one adds the carry.
#define ADD_HALVES(halves, value)                                                      \
  {                                                                                    \
    uint low = (uint)(value), old = ATOMIC_ADD(halves, low);                           \
    uint high = (uint)((ulong)(value) >> 32) + (old + low < old);                      \
    if (high != 0) ATOMIC_ADD(halves + 1, high);                                       \
  }
#define ADD_TO_TARGET(to, value) ADD_HALVES((GLOBAL uint *)(to), value)
#elif defined(DISTINCT)
#define ADD_TO_TARGET(to, value) *(to) += (value)
#else
#define ADD_TO_TARGET(to, value) ATOMIC_PLUS(to, value)
#endif

#if GROUP == 1
#define ADD_TO_BIN(to, value) *(to) = PLUS(*(to), value)
#elif defined(IN_HALVES) && !COUNTING
#define ADD_TO_BIN(to, value) ADD_HALVES((LOCAL_POINTER(uint))(to), value)
#else
#define ADD_TO_BIN(to, value) ATOMIC_PLUS(to, value)
#endif

#define UNCLAIMED 0xffffffffu
#define NEIGHBOURS 32
// A number below `count`, which is a power of two. Two keys that collide under one seed seldom do under another.
#define HASH(key, seed, count) ((uint)(key) * ((2 * (uint)(seed) + 1) * 0x9e3779b1u) / (0xffffffffu / (count) + 1))

// Whether a bin belongs to `tag`, which gets it if nothing else has.
INLINE int claims(LOCAL_POINTER(uint) owner, uint tag) {
  uint seen = *(volatile LOCAL_POINTER(uint))owner;
  if (seen == UNCLAIMED) {
    if (GROUP > 1) seen = ATOMIC_CAS(owner, UNCLAIMED, tag);
    else *owner = tag;
  }
  return seen == UNCLAIMED || seen == tag;
}

#if LANE_BINS
#define PUT_IN_BIN(bin, value)                                                       \
  {                                                                                  \
    uint own = HASH(bin, ITEM % NEIGHBOURS, LANE_BINS / NEIGHBOURS) * NEIGHBOURS + ITEM % NEIGHBOURS;        \
    uint chosen = claims(lane_owners + own, bin) ? BINS + own : (bin);               \
    ADD_TO_BIN(bins + chosen, (BIN)(value));                                         \
  }
#else
#define PUT_IN_BIN(bin, value) ADD_TO_BIN(bins + (bin), (BIN)(value))
#endif

#if !ADDING
#define PUT(at, value) ((GLOBAL T_STORED *)target)[start + at] = T_WRITE(value)
#elif BINS == 0
#define PUT(at, value) ADD_TO_TARGET((GLOBAL T *)target + start + at, (T)(value))
#elif CACHES
// A tag names a page of BINS positions. Each page is rotated by its own amount, which also differs from group to group.
#define ROTATION(page) HASH(page, GROUP_ID(0), BINS)
#define PUT(at, value)                                                               \
  {                                                                                  \
    uint page = (uint)(at / BINS), bin = ((uint)at + ROTATION(page)) % BINS;         \
    if (claims(pages + bin, page)) {                                                 \
      PUT_IN_BIN(bin, value);                                                        \
    } else {                                                                         \
      ADD_TO_TARGET((GLOBAL T *)target + start + at, (T)(value));                    \
    }                                                                                \
  }
#elif GROUP > 1
#define PUT(at, value) PUT_IN_BIN((int)at << copy_bits | copy, value)
#else
#define PUT(at, value) PUT_IN_BIN(at, value)
#endif

#if COUNTING
#define VALUE(item) 1
#else
#define VALUE(item) item.b
#endif

#if MERGES_RUNS
#define END_RUN if (run_at < (ulong)room) PUT(run_at, run_sum)
#define ACCEPT(at, value)              \
  if (at != run_at) {                  \
    END_RUN;                           \
    run_at = at, run_sum = NOTHING;    \
  }                                    \
  run_sum = PLUS(run_sum, (BIN)(value))
#else
#define END_RUN
#define ACCEPT(at, value) if (at < (ulong)room) PUT(at, value)
#endif

#define TAKE(item)                  \
  {                                 \
    ulong at = (ulong)(long)item.a; \
    greatest = max(greatest, at);   \
    ACCEPT(at, VALUE(item));        \
  }

KERNEL void array_scatter(PARAMETERS) {
#if BINS
  LOCAL BIN bins[BINS + LANE_BINS];
#if CACHES
  LOCAL uint pages[BINS];
  EACH_OF(bin, BINS) bins[bin] = NOTHING, pages[bin] = UNCLAIMED;
#else
  int copy = ITEM & ((1 << copy_bits) - 1);
  EACH_OF(bin, (int)room << copy_bits) bins[bin] = NOTHING;
#endif
#if LANE_BINS
  LOCAL uint lane_owners[LANE_BINS];
  EACH_OF(own, LANE_BINS) bins[BINS + own] = NOTHING, lane_owners[own] = UNCLAIMED;
#endif
  SYNC();
#endif
#if MERGES_RUNS
  ulong run_at = ~0UL;
  BIN run_sum = NOTHING;
#endif
  ulong greatest = 0;
  INDEX i = (INDEX)GROUP_ID(0) * part_length, end = i + min(size - i, part_length);
  i += ITEM * LANES;
#if ROUNDS > 1 || GROUP == 1
  for (; i + (ROUNDS - 1) * GROUP * LANES + LANES <= end; i += ROUNDS * GROUP * LANES) {
    Item items[ROUNDS][LANES];
    UNROLL for (int round = 0; round < ROUNDS; round++) load(ARGUMENTS, i + round * GROUP * LANES, LANES, items[round]);
    UNROLL for (int round = 0; round < ROUNDS; round++) EACH_LANE TAKE(items[round][lane])
  }
#endif
  _Pragma("unroll 1") for (; i < end; i += GROUP * LANES) {
    Item items[LANES];
    int count = (int)min(end - i, (INDEX)LANES);
    load(ARGUMENTS, i, count, items);
    EACH_LANE if (lane < count) TAKE(items[lane])
  }
  END_RUN;
#if LANE_BINS
  SYNC();
  _Pragma("unroll 1") EACH_OF(own, LANE_BINS) if (lane_owners[own] != UNCLAIMED) ADD_TO_BIN(bins + lane_owners[own], bins[BINS + own]);
#endif
#if CACHES
  SYNC();
  _Pragma("unroll 1") EACH_OF(bin, BINS) {
    uint page = pages[bin];
    long at = (long)page * BINS + (bin - ROTATION(page)) % BINS;
    if (page != UNCLAIMED) ADD_TO_TARGET((GLOBAL T *)target + start + at, (T)bins[bin]);
  }
#elif BINS
  SYNC();
  EACH_OF(bin, (int)room) {
    BIN sum = NOTHING;
    for (int n = 0; n < 1 << copy_bits; n++) sum = PLUS(sum, bins[bin << copy_bits | ((n + bin) & ((1 << copy_bits) - 1))]);
    if (sum != NOTHING) ADD_TO_TARGET((GLOBAL T *)target + start + bin, (T)sum);
  }
#endif
#if TRACKING
#if GROUP > 1
  GROUP_SCRATCH(scratch);
  greatest = GROUP_MAX(greatest, scratch);
#endif
  if (ITEM == 0) ATOMIC_MAX((GLOBAL ulong *)reach, greatest);
#endif
}
