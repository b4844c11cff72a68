// What both kernels of a sparse product share. The path through the matrix is cut into stretches of STRETCH steps, and the
// result's columns into bands of ACROSS.
//
// Within a loop, a matrix is used before its check has been read. So no index from memory is trusted to lie in its range.

#define OFFSET(row) ((GLOBAL const int *)all_offsets)[offsets_start + (row)]
// How many rows end before a stretch.
#define ROWS_BEFORE(stretch) \
  clamp(((GLOBAL const int *)all_splits)[splits_start + min((stretch) * (STRETCH / SPLIT_STEPS), last_split)], 0, rows)

