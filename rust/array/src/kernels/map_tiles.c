// Stores each element of the input, where some array runs down the columns and another along the rows.
//
// A group takes 64 rows of 16 loads. Each 32 neighbouring items take 8 rows of 4 loads, so that they use whole sectors of
// memory in either direction, and nothing has to pass through local memory.
KERNEL void array_map_tiles(PARAMETERS) {
  INDEX tile = (INDEX)GROUP_ID(0), top = tile / tiles_across * 64, left = tile % tiles_across * (16 * LANES);
#define ROW(slot) (top + ((slot) >> 7 << 3 | ((slot) >> 2 & 7)))
#define COLUMN(slot) (left + (((slot) >> 5 & 3) << 2 | ((slot) & 3)) * LANES)
  if (ROUNDS > 1 && top + 64 <= rows && left + 16 * LANES <= columns) {
    for (int first = ITEM; first < 64 * 16; first += ROUNDS * GROUP) {
      Item items[ROUNDS][LANES];
#define EACH_ROUND UNROLL for (int round = 0, slot = first; round < ROUNDS; round++, slot += GROUP)
      EACH_ROUND load(ARGUMENTS, ROW(slot) * columns + COLUMN(slot), LANES, items[round]);
      EACH_ROUND store(ARGUMENTS, ROW(slot) * columns + COLUMN(slot), LANES, items[round]);
    }
    return;
  }
  _Pragma("unroll 1") EACH_OF(slot, 64 * 16) {
    if (ROW(slot) < rows && COLUMN(slot) < columns) {
      Item items[LANES];
      int count = (int)min(columns - COLUMN(slot), (INDEX)LANES);
      load(ARGUMENTS, ROW(slot) * columns + COLUMN(slot), count, items);
      store(ARGUMENTS, ROW(slot) * columns + COLUMN(slot), count, items);
    }
  }
}
