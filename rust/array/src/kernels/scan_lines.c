// Cumulative sums of many lines, an item for each. They are the input's rows, or its columns if COLUMNS.
//
// If IN_PARTS, the lines are too few for that, so an item takes a part of one. A launch that doesn't `finish` writes each
// part's total to `totals`. By the launch that does, those have become running sums within each run of `run_length` parts,
// and `run_totals` holds the running sums of the runs. An element's sum is `of_runs + (of_parts + own)`. So each part starts
// from the very sum that the one before it ends with, rounding and all.
#define AT(k) (COLUMNS ? (k) * lines + line : line * length + (k))
#define EACH_LINE for (int own = 0; own < SHARE && first + own < lines; own++)

KERNEL void array_scan_lines(PARAMETERS) {
  INDEX item = (INDEX)GROUP_ID(0) * GROUP + ITEM;
#if IN_PARTS
  INDEX across = (lines + SHARE - 1) / SHARE, part = item / across, first = item % across * SHARE;
  if (part >= parts) return;
  INDEX k = part * part_length, end = k + min(length - k, part_length), run = part / run_length;
  T of_parts[SHARE], of_runs[SHARE];
  EACH_LINE {
    of_parts[own] = finishes && part % run_length > 0 ? ((GLOBAL T *)totals)[(part - 1) * lines + first + own] : IDENTITY;
    of_runs[own] = finishes && run > 0 ? ((GLOBAL T *)run_totals)[(run - 1) * lines + first + own] : IDENTITY;
  }
#define RESULT(own) COMBINE(of_runs[own], COMBINE(of_parts[own], sums[own]))
#else
  INDEX first = item * SHARE, k = 0, end = length;
  const int stores = 1;
#define RESULT(own) sums[own]
#endif

  T sums[SHARE];
  EACH_LINE sums[own] = IDENTITY;
  _Pragma("unroll 1") for (; k < end; k += ROUNDS) {
    EACH_LINE {
      INDEX line = first + own;
      // All loads come before the first store, so that they wait for memory together.
      Item items[ROUNDS];
      UNROLL for (int n = 0; n < ROUNDS; n++) load(ARGUMENTS, AT(min(k + n, end - 1)), 1, items + n);
      UNROLL for (int n = 0; n < ROUNDS; n++) {
        sums[own] = COMBINE(sums[own], k + n < end ? items[n].a : IDENTITY);
        items[n].a = RESULT(own);
        if (stores && k + n < end) store(ARGUMENTS, AT(k + n), 1, items + n);
      }
    }
  }
#if IN_PARTS
  if (!finishes) EACH_LINE((GLOBAL T *)totals)[part * lines + first + own] = sums[own];
#endif
}
