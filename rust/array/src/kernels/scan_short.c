// Cumulative sums of short rows. A group copies whole rows to local memory, so that neighbouring items move neighbouring
// elements, and there each item adds up a row.

// Rows lie an odd number of elements apart, which puts the items' elements in different banks. So a row of an even length
// has a gap behind it, and `gap_rate` is the number of gaps for each 2^20 elements.
#define PADDED(i) ((i) + (int)((uint)(i) * gap_rate >> 20))
#define EACH_LOAD _Pragma("unroll 1") for (int at = ITEM * LANES; at < own_size; at += GROUP * LANES)

KERNEL void array_scan_short(PARAMETERS) {
  LOCAL T values[TILE];
  INDEX start = (INDEX)GROUP_ID(0) * (rows * length);
  int own_size = (int)min(size - start, (INDEX)(rows * length));
  EACH_LOAD {
    Item items[LANES];
    load(ARGUMENTS, start + at, min(own_size - at, LANES), items);
    EACH_LANE if (at + lane < own_size) values[PADDED(at + lane)] = items[lane].a;
  }
  SYNC();
  _Pragma("unroll 1") for (int row = ITEM; row * length < own_size; row += GROUP) {
    int first = row * (length | 1);
    T sum = values[first];
    _Pragma("unroll 4") for (int k = 1; k < length; k++) values[first + k] = sum = COMBINE(sum, values[first + k]);
  }
  SYNC();
  EACH_LOAD {
    Item items[LANES];
    EACH_LANE items[lane].a = values[PADDED(min(at + lane, own_size - 1))];
    store(ARGUMENTS, start + at, min(own_size - at, LANES), items);
  }
}
