// Reduces each of `lines` lines of `length` elements. They are the input's rows, or its columns if COLUMNS.
//
// A state is a value of type A and a companion of type B: a sum's rounding error, or an extreme's position. A team of
// items takes one row, or LANES columns. A long line is cut into `parts`, whose states a second launch merges (RESUMED).
// Nothing is atomic, so the order of a sum depends only on the shape and the device.

#if COMPENSATED
// Knuth's two-sum gives the exact error of each addition.
#define MERGE(a, b, other_a, other_b)                          \
  {                                                            \
    A sum = a + (other_a), taken = sum - a;                    \
    A error = (a - (sum - taken)) + ((other_a) - taken);       \
    b += error + (other_b);                                    \
    a = sum;                                                   \
  }
#define COMPANION(position) -(B)0
#define NO_COMPANION 0
#define RESULT(a, b) ((isfinite(a) ? a + b : a) / (A)divisor)
#elif POSITIONS
// A NaN beats any number, and of equals the first wins.
#define MERGE(a, b, other_a, other_b)                                                          \
  {                                                                                            \
    A rival = other_a;                                                                         \
    B place = other_b;                                                                         \
    int is_tie = (rival == a) | ((rival != rival) & (a != a));                                 \
    int wins = COMBINE(rival, a) | ((rival != rival) & (a == a)) | (is_tie & (place < b));     \
    a = wins ? rival : a;                                                                      \
    b = wins ? place : b;                                                                      \
  }
#define COMPANION(position) (B)(position)
#define NO_COMPANION (B)(~0UL >> (65 - 8 * sizeof(B)))
#define RESULT(a, b) b
#else
#define MERGE(first, unused, second, also_unused) \
  {                                               \
    A left = first, right = second;               \
    first = COMBINE(left, right);                 \
  }
#define NO_COMPANION 0
#define RESULT(a, b) a
#endif

#if RESUMED
#define TAKE(lane, item, position) MERGE(a[lane], b[lane], item.a, item.b)
#else
#define TAKE(lane, item, position) MERGE(a[lane], b[lane], item.a, COMPANION(position))
#endif

#if COLUMNS
#define STEP 1
#define KEPT LANES
#define AT(k) ((k) * lines + line)
#define POSITION(k) (k)
#else
#define STEP LANES
#define KEPT 1
#define AT(k) (line * length + (k))
#define POSITION(k) ((k) + lane)
#endif

KERNEL void array_reduce(PARAMETERS) {
  int team = GROUP == 1 ? 1 : 1 << team_bits, teams = GROUP >> team_bits;
  // Neighbouring items must read neighbouring elements.
  int member = COLUMNS ? ITEM / teams : ITEM & (team - 1), slot = COLUMNS ? ITEM & (teams - 1) : ITEM >> team_bits;
  uint batches = (uint)NUM_GROUPS(0) / parts, part = (uint)GROUP_ID(0) / batches;
  INDEX line = ((INDEX)((uint)GROUP_ID(0) % batches) * teams + slot) * KEPT;
  int width = (int)min(lines - line, (INDEX)KEPT);

  A a[LANES];
  B b[LANES];
  EACH_LANE a[lane] = IDENTITY, b[lane] = NO_COMPANION;
  INDEX k = (INDEX)part * part_length + member * STEP, stride = team * STEP;
  INDEX end = width > 0 ? (INDEX)min((long)length, (long)(part + 1) * part_length) : 0;
  if (width == KEPT && (ROUNDS > 1 || GROUP == 1)) {
    for (; k + (ROUNDS - 1) * stride + STEP <= end; k += ROUNDS * stride) {
      Item items[ROUNDS][LANES];
      UNROLL for (int round = 0; round < ROUNDS; round++) load(ARGUMENTS, AT(k + round * stride), LANES, items[round]);
      UNROLL for (int round = 0; round < ROUNDS; round++) {
        EACH_LANE TAKE(lane, items[round][lane], POSITION(k + round * stride))
      }
    }
  }
  _Pragma("unroll 1") for (; k < end; k += stride) {
    Item items[LANES];
    int count = COLUMNS ? width : (int)min(end - k, (INDEX)LANES);
    load(ARGUMENTS, AT(k), count, items);
    EACH_LANE if (lane < count) TAKE(lane, items[lane], POSITION(k))
  }
#if !COLUMNS
  EACH_LANE if (lane > 0) MERGE(a[0], b[0], a[lane], b[lane])
#endif

#if GROUP > 1
  LOCAL A shared_a[KEPT][GROUP];
  LOCAL B shared_b[KEPT][GROUP];
  for (int apart = team >> 1; apart > 0; apart >>= 1) {
    // Only the half that drops out writes, so one barrier a round is enough.
    if (member >= apart && member < 2 * apart) {
      UNROLL for (int n = 0; n < KEPT; n++) shared_a[n][ITEM] = a[n], shared_b[n][ITEM] = b[n];
    }
    SYNC();
    if (member < apart) {
      int other = ITEM + (COLUMNS ? apart * teams : apart);
      UNROLL for (int n = 0; n < KEPT; n++) MERGE(a[n], b[n], shared_a[n][other], shared_b[n][other])
    }
  }
#endif

  UNROLL for (int n = 0; n < KEPT; n++) {
    if (member == 0 && n < width && parts == 1) {
      ((GLOBAL R_STORED *)values)[line + n] = R_WRITE(RESULT(a[n], b[n]));
    } else if (member == 0 && n < width) {
      long at = COLUMNS ? (long)part * lines + line + n : (long)line * parts + part;
      ((GLOBAL A *)values)[at] = a[n];
      ((GLOBAL B *)companions)[at] = b[n];
    }
  }
}
