// C = A B, for each matrix of a batch. A group of SIDE x SIDE items takes a square tile of C, and each item keeps
// SHARE x SHARE sums in registers. A and B pass through local memory, DEPTH columns and rows at a time.

#define TILE (SIDE * SHARE)
#define FETCHES (TILE * DEPTH / GROUP)
// An item's rows and columns come in runs of four, so that one instruction reads a run.
#define SPREAD(item, n) ((n) / 4 * (4 * SIDE) + (item) * 4 + (n) % 4)
// Fetch `n` of this item: neighbouring items go along whichever axis is contiguous.
#define FETCH_ACROSS(n, deep) ((deep) ? (ITEM + (n) * GROUP) / DEPTH : (ITEM + (n) * GROUP) % TILE)
#define FETCH_DEPTH(n, deep) ((deep) ? (ITEM + (n) * GROUP) % DEPTH : (ITEM + (n) * GROUP) / TILE)

// Rows and columns past the edge repeat the last, and their sums are never stored. Depths past the end are zeros.
#define FETCH(next, matrix, deep, across_left, across_stride, depth_stride)                                   \
  UNROLL_SHARE for (int n = 0; n < FETCHES; n++) {                                                            \
    INDEX at = min((INDEX)FETCH_ACROSS(n, deep), across_left - 1) * across_stride;                            \
    INDEX k = done + FETCH_DEPTH(n, deep);                                                                    \
    next[n] = k < depth ? (T)S_READ(matrix[at + k * depth_stride]) : ZERO;                                    \
  }
#define FETCH_BOTH                                                \
  FETCH(next_a, a, A_IS_DEEP, rows - top, a_row, a_depth)         \
  FETCH(next_b, b, B_IS_DEEP, columns - left, b_column, b_depth)

KERNEL void RESIDENT(SHARING) array_matmul(PARAMETERS) {
  LOCAL T tile_a[DEPTH][TILE + 4] ALIGNED(16);
  LOCAL T tile_b[DEPTH][TILE + 4] ALIGNED(16);
  uint across = (uint)((columns + TILE - 1) / TILE), down = (uint)((rows + TILE - 1) / TILE), group = (uint)GROUP_ID(0);
  long batch = group / across / down;
  INDEX top = (INDEX)(group / across % down) * TILE, left = (INDEX)(group % across) * TILE, done = 0;
  GLOBAL const S_STORED *a = (GLOBAL const S_STORED *)all_a + a_start + batch * a_batch + top * a_row;
  GLOBAL const S_STORED *b = (GLOBAL const S_STORED *)all_b + b_start + batch * b_batch + left * b_column;
  int x = ITEM % SIDE, y = ITEM / SIDE;

  T sums[SHARE][SHARE], next_a[FETCHES], next_b[FETCHES];
  UNROLL for (int i = 0; i < SHARE; i++) UNROLL for (int j = 0; j < SHARE; j++) sums[i][j] = ZERO;
  FETCH_BOTH
  while (done < depth) {
    UNROLL_SHARE for (int n = 0; n < FETCHES; n++) {
      tile_a[FETCH_DEPTH(n, A_IS_DEEP)][FETCH_ACROSS(n, A_IS_DEEP)] = next_a[n];
      tile_b[FETCH_DEPTH(n, B_IS_DEEP)][FETCH_ACROSS(n, B_IS_DEEP)] = next_b[n];
    }
    SYNC();
    // The next slices are on their way while these are multiplied.
    done += DEPTH;
    FETCH_BOTH
    UNROLL_SHARE for (int k = 0; k < DEPTH; k++) {
      T from_a[SHARE], from_b[SHARE];
      UNROLL for (int n = 0; n < SHARE; n++) from_a[n] = tile_a[k][SPREAD(y, n)], from_b[n] = tile_b[k][SPREAD(x, n)];
      UNROLL for (int i = 0; i < SHARE; i++) {
        UNROLL for (int j = 0; j < SHARE; j++) {
#if FLOATS
          sums[i][j] = fma(from_a[i], from_b[j], sums[i][j]);
#else
          T product = MULTIPLY(from_a[i], from_b[j]);
          sums[i][j] = ADD(sums[i][j], product);
#endif
        }
      }
    }
    SYNC();
  }

  GLOBAL S_STORED *c = (GLOBAL S_STORED *)all_c + batch * rows * columns;
  UNROLL for (int i = 0; i < SHARE; i++) {
    UNROLL for (int j = 0; j < SHARE; j++) {
      INDEX row = top + SPREAD(y, i), column = left + SPREAD(x, j);
      if (row < rows && column < columns) c[(long)row * columns + column] = S_WRITE(sums[i][j]);
    }
  }
}
