// C = A B, for each matrix of a batch. A team of SIDE x SIDE items takes a square tile of C, and each item keeps
// SHARE x SHARE sums in registers. A and B pass through local memory, DEPTH columns and rows at a time.
//
// Where teams are small, a group has several. Where tiles are few, the depth is cut into parts, each of which has its own
// teams and gives a batch of its own.

#define TEAM (SIDE * SIDE)
#define TEAMS (GROUP / TEAM)
#define MEMBER (TEAMS > 1 ? ITEM % TEAM : ITEM)
#define TILE (SIDE * SHARE)
#define FETCHES (TILE * DEPTH / TEAM)
// An item's rows and columns come in runs of four, so that one instruction reads a run.
#define SPREAD(item, n) ((n) / 4 * (4 * SIDE) + (item) * 4 + (n) % 4)
// Fetch `n` of this item: neighbouring items go along whichever axis is contiguous.
#define FETCH_ACROSS(n, deep) ((deep) ? (MEMBER + (n) * TEAM) / DEPTH : (MEMBER + (n) * TEAM) % TILE)
#define FETCH_DEPTH(n, deep) ((deep) ? (MEMBER + (n) * TEAM) % DEPTH : (MEMBER + (n) * TEAM) / TILE)

// Rows and columns past the edge repeat the last, and their sums are never stored. Depths past the end are zeros.
#define FETCH(next, matrix, deep, across_left, across_stride, depth_stride)                                   \
  UNROLL_SHARE for (int n = 0; n < FETCHES; n++) {                                                            \
    INDEX at = min((INDEX)FETCH_ACROSS(n, deep), across_left - 1) * across_stride;                            \
    INDEX k = done + FETCH_DEPTH(n, deep);                                                                    \
    next[n] = k < own_depth ? (T)S_READ(matrix[at + k * depth_stride]) : OF(0);                               \
  }
#define FETCH_BOTH                                                \
  FETCH(next_a, a, A_IS_DEEP, rows - top, a_row, a_depth)         \
  FETCH(next_b, b, B_IS_DEEP, columns - left, b_column, b_depth)

KERNEL void RESIDENT(SHARING) array_matmul(PARAMETERS) {
  LOCAL T tile_a[TEAMS][DEPTH][TILE + 4] ALIGNED(16);
  LOCAL T tile_b[TEAMS][DEPTH][TILE + 4] ALIGNED(16);
  int team = TEAMS > 1 ? ITEM / TEAM : 0, x = MEMBER % SIDE, y = MEMBER / SIDE;
  // A team past the last tile does that one again, since it must reach each barrier, and stores nothing.
  long number = (long)GROUP_ID(0) * TEAMS + team;
  uint tile = (uint)min(number, tiles - 1), across = (uint)((columns + TILE - 1) / TILE), down = (uint)((rows + TILE - 1) / TILE);
  uint product = tile / across / down;
  long batch = product % (uint)batches, skipped = product / (uint)batches * (long)part_depth;
  INDEX top = (INDEX)(tile / across % down) * TILE, left = (INDEX)(tile % across) * TILE, done = 0;
#if IN_PARTS
  INDEX own_depth = min(depth - (INDEX)skipped, part_depth);
#else
#define own_depth part_depth
#endif
  GLOBAL const S_STORED *a = (GLOBAL const S_STORED *)all_a + a_start + batch * a_batch + skipped * a_depth + top * a_row;
  GLOBAL const S_STORED *b = (GLOBAL const S_STORED *)all_b + b_start + batch * b_batch + skipped * b_depth + left * b_column;

  T sums[SHARE][SHARE], next_a[FETCHES], next_b[FETCHES];
  UNROLL for (int i = 0; i < SHARE; i++) UNROLL for (int j = 0; j < SHARE; j++) sums[i][j] = OF(0);
  FETCH_BOTH
  while (done < part_depth) {
    UNROLL_SHARE for (int n = 0; n < FETCHES; n++) {
      tile_a[team][FETCH_DEPTH(n, A_IS_DEEP)][FETCH_ACROSS(n, A_IS_DEEP)] = next_a[n];
      tile_b[team][FETCH_DEPTH(n, B_IS_DEEP)][FETCH_ACROSS(n, B_IS_DEEP)] = next_b[n];
    }
    SYNC();
    // The next slices are on their way while these are multiplied.
    done += DEPTH;
    FETCH_BOTH
    UNROLL_SHARE for (int k = 0; k < DEPTH; k++) {
      T from_a[SHARE], from_b[SHARE];
      UNROLL for (int n = 0; n < SHARE; n++) from_a[n] = tile_a[team][k][SPREAD(y, n)], from_b[n] = tile_b[team][k][SPREAD(x, n)];
      UNROLL for (int i = 0; i < SHARE; i++) {
        UNROLL for (int j = 0; j < SHARE; j++) sums[i][j] = MULTIPLY_ADD(from_a[i], from_b[j], sums[i][j]);
      }
    }
    SYNC();
  }

  if (TEAMS > 1 && number >= tiles) return;
  GLOBAL R_STORED *c = (GLOBAL R_STORED *)all_c + (long)product * rows * columns;
  UNROLL for (int i = 0; i < SHARE; i++) {
    UNROLL for (int j = 0; j < SHARE; j++) {
      INDEX row = top + SPREAD(y, i), column = left + SPREAD(x, j);
      if (row < rows && column < columns) c[(long)row * columns + column] = R_WRITE(sums[i][j]);
    }
  }
}
