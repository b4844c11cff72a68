// Sorts rows that fit local memory, with a bitonic network. Each is padded to 2^width_bits, and a group takes
// 2^tile_bits such elements. Ties are broken by position, which makes the sort stable.

// Where element `n` is kept. Whichever two bits an item's four elements differ in, its neighbours' lie in other banks.
#define SLOT(n) ((n) ^ ((n) >> 5 & 1) * 0x15 ^ ((n) >> 6 & 1) * 0x0a)

#define ORDER(low, high)                                                                        \
  {                                                                                             \
    K a = own[low], b = own[high];                                                              \
    ushort from_a = from[low], from_b = from[high];                                             \
    int swaps = (a > b) | (POSITIONS & (a == b) & (from_a > from_b));                           \
    own[low] = a < b ? a : b, own[high] = a < b ? b : a;                                        \
    from[low] = swaps ? from_b : from_a, from[high] = swaps ? from_a : from_b;                  \
  }

KERNEL void RESIDENT(1) array_sort_short(PARAMETERS) {
  LOCAL K keys[TILE];
  LOCAL ushort places[POSITIONS ? TILE : 1];
#if FIXED_BITS
  // A wide row has a group to itself. Knowing its width, the compiler unrolls the network and works out the slots.
  width_bits = tile_bits = FIXED_BITS;
#define UNROLL_NETWORK UNROLL
#else
#define UNROLL_NETWORK
#endif
  int width = 1 << width_bits, size = 1 << tile_bits;
  long first_row = (long)GROUP_ID(0) << (tile_bits - width_bits);
  EACH_OF(n, size) {
    long row = first_row + (n >> width_bits);
    int place = n & (width - 1);
    keys[SLOT(n)] = row < rows && place < length ? key_of(((GLOBAL const K *)input)[start + row * length + place]) : LAST_KEY;
    if (POSITIONS) places[SLOT(n)] = place;
  }
  UNROLL_NETWORK for (int level = 0; level < width_bits; level++) {
    // An item takes four elements through two rounds of a merge, or through the last one alone.
    UNROLL_NETWORK for (int bit = level; bit >= 0; bit -= 2) {
      SYNC();
      int run = 1 << level, apart = 1 << bit, near = max(apart >> 1, 1);
      // The first round pairs each element with its mirror image, so that all runs can ascend.
      int is_mirrored = apart == run && apart > 1, far = is_mirrored ? 2 * run - 1 - near : 2 * near;
      for (int done = 0; done < size >> 2; done += GROUP) {
        int quad = done + ITEM;
        if (size >> 2 < GROUP && quad >= size >> 2) break;
        int first = SLOT(4 * quad - 3 * (quad & (near - 1)));
        int slots[4] = {first, first ^ SLOT(near), first ^ SLOT(far), first ^ SLOT(near ^ far)};
        K own[4];
        ushort from[4];
        UNROLL for (int n = 0; n < 4; n++) own[n] = keys[slots[n]], from[n] = POSITIONS ? places[slots[n]] : 0;
        if (is_mirrored) {
          ORDER(0, 3)
          ORDER(1, 2)
        } else if (apart > 1) {
          ORDER(0, 2)
          ORDER(1, 3)
        }
        ORDER(0, 1)
        ORDER(2, 3)
        UNROLL for (int n = 0; n < 4; n++) {
          keys[slots[n]] = own[n];
          if (POSITIONS) places[slots[n]] = from[n];
        }
      }
    }
  }
  SYNC();
  EACH_OF(n, size) {
    long row = first_row + (n >> width_bits);
    int place = n & (width - 1);
    if (row < rows && place < length) {
      if (POSITIONS) ((GLOBAL long *)output)[row * length + place] = places[SLOT(n)];
      else ((GLOBAL K *)output)[row * length + place] = bits_of(keys[SLOT(n)]);
    }
  }
}
