// The median of each box of `count` elements. The input gives the position of a box's first element.

// Elements are compared as integers of type K. Those have the order of floats once a negative one's other bits are FLIPPED,
// and flipping them again gives the float back.
INLINE K flipped(K bits) { return bits < 0 ? bits ^ (K)FLIPPED : bits; }

#define KEY(k) flipped(box[((GLOBAL const long *)offsets)[k]])

KERNEL void array_median(PARAMETERS) {
  INDEX i = (INDEX)GROUP_ID(0) * (GROUP * ROUNDS) + ITEM;
  for (int round = 0; round < ROUNDS && i < size; round++, i += GROUP) {
    Item item;
    load(ARGUMENTS, i, 1, &item);
    GLOBAL const BITS *box = (GLOBAL const BITS *)padded + padded_start + item.a;
#if HELD
    // Of more than half of the keys, neither the least nor the greatest can be the median. So both are dropped, and the next
    // key comes in, until the median alone is left. An even count takes the greatest key there is, too.
    K keys[HELD | 1];
    UNROLL for (int k = 0; k < HELD; k++) keys[k] = KEY(k);
    if (HELD % 2 == 0) {
      keys[HELD - HELD % 2] = keys[0];
      UNROLL for (int k = 1; k < HELD; k++) keys[HELD - HELD % 2] = max(keys[HELD - HELD % 2], keys[k]);
    }
#define ORDER(a, b) { K lesser = min(keys[a], keys[b]); keys[b] = max(keys[a], keys[b]); keys[a] = lesser; }
    UNROLL for (int dropped = 0; dropped < HELD / 2; dropped++) {
      int first = 2 * dropped, last = HELD / 2 + 1 + dropped;
      UNROLL for (int k = 1; k < (HELD | 1); k++) if (k > first && k <= last) ORDER(first, k)
      UNROLL for (int k = 2; k < (HELD | 1); k++) if (k > first + 1 && k <= last) ORDER(k, first + 1)
    }
    K low = keys[(HELD | 1) - 1];
#else
    K low = KEY(0), high = low;
    for (int k = 1; k < count; k++) {
      K key = KEY(k);
      low = min(low, key);
      high = max(high, key);
    }
    // Each pass halves the range that holds the median, and moves its new end in to the nearest key.
    while (low < high) {
      K middle = (low >> 1) + (high >> 1) + (low & high & 1), below = low, above = high;
      int lesser = 0;
      for (int k = 0; k < count; k++) {
        K key = KEY(k);
        lesser += key <= middle;
        below = key <= middle ? max(below, key) : below;
        above = key <= middle ? above : min(above, key);
      }
      if (lesser > count / 2) high = below;
      else low = above;
    }
#endif
    ((GLOBAL BITS *)output)[i] = (BITS)flipped(low);
  }
}
