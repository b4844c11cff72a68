// Cumulative sums of many lines, an item for each. They are the input's rows, or its columns if COLUMNS.
#define AT(k) (COLUMNS ? (k) * lines + line : line * length + (k))

KERNEL void array_scan_lines(PARAMETERS) {
  INDEX first = ((INDEX)GROUP_ID(0) * GROUP + ITEM) * SHARE;
  T sums[SHARE];
  for (INDEX k = 0; k < length; k += ROUNDS) {
    for (int own = 0; own < SHARE && first + own < lines; own++) {
      INDEX line = first + own;
      // All loads come before the first store, so that they wait for memory together.
      Item items[ROUNDS];
      UNROLL for (int n = 0; n < ROUNDS; n++) load(ARGUMENTS, AT(min(k + n, length - 1)), 1, items + n);
      UNROLL for (int n = 0; n < ROUNDS; n++) {
        items[n].a = sums[own] = k + n == 0 ? items[n].a : sums[own] + items[n].a;
        if (k + n < length) store(ARGUMENTS, AT(k + n), 1, items + n);
      }
    }
  }
}
