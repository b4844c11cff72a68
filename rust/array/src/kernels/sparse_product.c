// Each group multiplies the entries of one stretch, and adds them up for each row that ends there. What it has of the row
// that goes on is its carry.

#define SHARE (STRETCH * ACROSS / GROUP)
// The sums of blocks of so many terms are found first, so that no item has to go through all of a long row.
#define BLOCK 16
// The gaps spread the blocks over the banks.
#define TERM(k, across) terms[((k) + (k) / BLOCK) * ACROSS + (across)]

KERNEL void array_sparse_product(PARAMETERS) {
  LOCAL T terms[(STRETCH + STRETCH / BLOCK) * ACROSS];
  int stretch = (int)((uint)GROUP_ID(0) / bands), first_row = ROWS_BEFORE(stretch), end_row = ROWS_BEFORE(stretch + 1);
  int first = clamp(stretch * STRETCH - first_row, 0, entries);
  int count = clamp(STRETCH - (end_row - first_row), 0, min(entries - first, STRETCH));
  long band = (long)((uint)GROUP_ID(0) % bands) * ACROSS;

  // All loads of one kind come before their uses, so that they wait for memory together.
  Item items[SHARE];
  T factors[SHARE];
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
    int k = min((ITEM + n * GROUP) / ACROSS, max(count - 1, 0));
    load(ARGUMENTS, min(first + k, entries - 1), 1, items + n);
  }
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
    long column = min(band + (ITEM + n * GROUP) % ACROSS, width - 1);
    factors[n] = ((GLOBAL const T *)dense)[dense_start + clamp(items[n].b, 0, depth - 1) * width + column];
  }
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
    int at = ITEM + n * GROUP;
    TERM(at / ACROSS, at % ACROSS) = MULTIPLY(items[n].a, factors[n]);
  }
  SYNC();

  // A block's sum goes into the gap after it.
  EACH_OF(at, count / BLOCK * ACROSS) {
    int start = at / ACROSS * BLOCK;
    T sum = TERM(start, at % ACROSS);
    UNROLL for (int k = 1; k < BLOCK; k++) sum = ADD(sum, TERM(start + k, at % ACROSS));
    terms[(start + start / BLOCK + BLOCK) * ACROSS + at % ACROSS] = sum;
  }
  SYNC();

  EACH_OF(at, (min(end_row - first_row, STRETCH) + 1) * ACROSS) {
    int row = first_row + at / ACROSS, across = at % ACROSS;
    int k = clamp(OFFSET(row), first, first + count) - first;
    int end = row < end_row ? clamp(OFFSET(row + 1), first, first + count) - first : count;
    T sum = OF(0);
    while (k < end) {
      int is_block = k % BLOCK == 0 && k + BLOCK <= end;
      T term = terms[(k + k / BLOCK + (is_block ? BLOCK : 0)) * ACROSS + across];
      sum = ADD(sum, term);
      k += is_block ? BLOCK : 1;
    }
    if (band + across >= width) continue;
    if (row < end_row) ((GLOBAL T *)output)[row * width + band + across] = sum;
    else ((GLOBAL T *)carries)[stretch * width + band + across] = sum;
  }
}
