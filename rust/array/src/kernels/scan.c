// Cumulative sums of the input's rows; or, if FILTER, the elements `a` whose `b` is true.
//
// Each element is read once. A group takes a tile, publishes its total, and adds up the totals of the tiles before it,
// back to one that has published a running total (Merrill and Garland's decoupled look-back).
//
// Where a group must not wait for another, the kernel runs twice instead (IN_PASSES). The first run only writes each tile's
// total to `totals`. Another kernel turns those into running totals, with which the second run `finishes`. Both forms add in
// the same order, so they round alike.

#define TILE (GROUP * SHARE)
#if GROUP > 1
// An item works on SHARE neighbours. The gaps put the items' elements in different banks.
#define PADDED(i) ((i) + ((i) >> 5))
#else
#define PADDED(i) (i)
#endif
#define WINDOW 128
// The items whose sums of floats are added one after the other.
#define RUN (GROUP < 16 ? GROUP : 16)

#ifndef IN_PASSES
// Each 32 bits of a total share a word with its kind, so that a reader needs no fence.
#define WORDS ((int)sizeof(TOTAL) / 4)
#define OWN 1UL
#define RUNNING 2UL
typedef union { TOTAL total; uint words[WORDS]; } Bits;

INLINE void publish(volatile GLOBAL ulong *state, ulong kind, TOTAL total) {
  Bits bits;
  bits.total = total;
  UNROLL for (int w = 0; w < WORDS; w++) state[w] = kind << 32 | bits.words[w];
}

INLINE ulong await(volatile GLOBAL ulong *state, TOTAL *total) {
  ulong first, last;
  do {
    first = state[0];
    last = WORDS > 1 ? state[WORDS - 1] : first;
  } while (first >> 32 == 0 || first >> 32 != last >> 32);
  Bits bits;
  bits.words[0] = (uint)first;
  bits.words[WORDS - 1] = (uint)last;
  *total = bits.total;
  return first >> 32;
}
#endif

#if FILTER
#define PUT(at, count)                                                 \
  {                                                                    \
    int flags = 0;                                                     \
    EACH_LANE values[PADDED(at) + lane] = items[lane].a;               \
    EACH_LANE flags |= (lane < (count) && items[lane].b) << lane;      \
    kept[(at) / LANES] = flags;                                        \
  }
#else
#define PUT(at, count) EACH_LANE values[PADDED(at) + lane] = lane < (count) ? items[lane].a : FIRST;
#endif

// `memory` holds a counter, the number of elements that a filter kept, and the tiles' states. It starts as zeros.
KERNEL void RESIDENT(4) array_scan(PARAMETERS) {
  LOCAL T values[PADDED(TILE)];
  LOCAL uchar kept[FILTER ? TILE / LANES : 1];
#ifdef IN_PASSES
  LOCAL TOTAL tile_total;
  int ticket = (int)GROUP_ID(0), tile = ticket % tiles_in_row;
#else
  LOCAL TOTAL earlier[WINDOW], tile_total;
  LOCAL int ticket, nearest;

  // Tiles are taken in turn, so a group only ever waits for groups that are running.
  if (ITEM == 0) ticket = tiles_in_row > 1 ? ATOMIC_ADD((GLOBAL int *)memory, 1) : (int)GROUP_ID(0);
  SYNC();
  int tile = ticket % tiles_in_row;
  volatile GLOBAL ulong *state = (GLOBAL ulong *)memory + 2 + (long)ticket * WORDS;
#endif
  INDEX start = (INDEX)(ticket / tiles_in_row) * length + (INDEX)tile * TILE;
  int size = (int)min(length - (INDEX)tile * TILE, (INDEX)TILE);

  int at = ITEM * LANES;
  _Pragma("unroll 1") for (; at + (ROUNDS - 1) * GROUP * LANES + LANES <= size; at += ROUNDS * GROUP * LANES) {
    Item loaded[ROUNDS][LANES];
    UNROLL for (int round = 0; round < ROUNDS; round++) load(ARGUMENTS, start + at + round * GROUP * LANES, LANES, loaded[round]);
    UNROLL for (int round = 0; round < ROUNDS; round++) {
      Item *items = loaded[round];
      PUT(at + round * GROUP * LANES, LANES)
    }
  }
  _Pragma("unroll 1") for (; at < TILE; at += GROUP * LANES) {
    Item items[LANES] = {0};
    if (at < size) load(ARGUMENTS, start + at, min(size - at, LANES), items);
    PUT(at, size - at)
  }
  SYNC();

  T own[SHARE];
  SUM sum = FIRST;
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
    own[n] = values[PADDED(ITEM * SHARE) + n];
#if FILTER
    if (n % LANES == 0) sum += popcount((uint)kept[ITEM * (SHARE / LANES) + n / LANES]);
#else
    own[n] = sum = COMBINE(sum, own[n]);
#endif
  }
#if GROUP == 1
  SUM before = 0;
#define RUNNING_SUM(own) (own)
#elif FLOATS || defined(MULTIPLY)
  // Each offset is the very sum that the elements before it ended with, rounding and all. So adding a weight never lowers
  // the result, and adding 0 never changes it. A tree of sums would round differently for each item.
  LOCAL SUM item_sums[GROUP], run_sums[GROUP / RUN];
  item_sums[ITEM] = sum;
  SYNC();
  SUM before = FIRST, runs_before = FIRST;
  UNROLL for (int n = 0; n < RUN - 1; n++) before = COMBINE(before, n < ITEM % RUN ? item_sums[ITEM / RUN * RUN + n] : FIRST);
  if (ITEM % RUN == RUN - 1) run_sums[ITEM / RUN] = COMBINE(before, sum);
  SYNC();
  UNROLL for (int n = 0; n < GROUP / RUN - 1; n++) runs_before = COMBINE(runs_before, n < ITEM / RUN ? run_sums[n] : FIRST);
#define RUNNING_SUM(own) COMBINE(runs_before, COMBINE(before, own))
#else
  GROUP_SCRATCH(scratch);
  SUM before = GROUP_EXCLUSIVE_SUM(sum, scratch);
#define RUNNING_SUM(own) (before + (own))
#endif
  if (ITEM == GROUP - 1) {
    tile_total = RUNNING_SUM(sum);
#ifndef IN_PASSES
    if (tiles_in_row > 1) publish(state, tile == 0 ? RUNNING : OWN, RUNNING_SUM(sum));
#endif
  }
  SYNC();
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
#if FILTER
    int keep = kept[ITEM * (SHARE / LANES) + n / LANES] >> n % LANES & 1;
    // A processor does better to write a value that the next overwrites than to guess a branch.
    if (keep || GROUP == 1) values[PADDED(before)] = own[n];
    before += keep;
#else
    values[PADDED(ITEM * SHARE) + n] = RUNNING_SUM(own[n]);
#endif
  }

#ifdef IN_PASSES
  SYNC();
  if (!finishes) {
    if (ITEM == 0) ((GLOBAL TOTAL *)totals)[ticket] = tile_total;
    return;
  }
  TOTAL carry = tile > 0 ? ((GLOBAL TOTAL *)totals)[ticket - 1] : FIRST;
#else
  int found;
  do {
    if (ITEM == 0) nearest = tile == 0 ? -1 : WINDOW;
    SYNC();
    EACH_OF(back, min(tile, WINDOW)) {
      TOTAL total;
      ulong kind = await(state - (back + 1) * WORDS, &total);
      earlier[back] = total;
      if (kind == RUNNING) {
        ATOMIC_MIN(&nearest, back);
        break;
      }
    }
    SYNC();
    found = nearest;
    SYNC();
  } while (found == WINDOW);
  // Adding from the oldest gives the same rounding, whichever running total was found.
  TOTAL carry = FIRST;
  for (int back = found; back >= 0; back--) carry = COMBINE(carry, earlier[back]);
  if (ITEM == 0 && tile > 0) publish(state, RUNNING, COMBINE(carry, tile_total));
#endif

#if FILTER
  if (ITEM == 0 && tile == tiles_in_row - 1) ((GLOBAL long *)memory)[1] = carry + tile_total;
  int survivors = (int)max(min((long)tile_total, room - (long)carry), 0L);
  EACH_OF(n, survivors)((GLOBAL T_STORED *)filtered)[carry + n] = T_WRITE(values[PADDED(n)]);
#else
  for (at = ITEM * LANES; at < size; at += GROUP * LANES) {
    Item items[LANES];
    EACH_LANE items[lane].a = COMBINE(carry, values[PADDED(at) + lane]);
    store(ARGUMENTS, start + at, min(size - at, LANES), items);
  }
#endif
}
