// Stores each element of the input. An item does ROUNDS loads.
KERNEL void array_map(PARAMETERS) {
  INDEX i = ((INDEX)GROUP_ID(0) * (GROUP * ROUNDS) + ITEM) * LANES;
  Item items[LANES];
  int round = 0;
#if ROUNDS > 1
  OVER_LOADS for (; round < ROUNDS && i + LANES <= size; round++, i += GROUP * LANES) {
    load(ARGUMENTS, i, LANES, items);
    store(ARGUMENTS, i, LANES, items);
  }
#endif
  if (round < ROUNDS && i < size) {
    int count = (int)min(size - i, (INDEX)LANES);
    load(ARGUMENTS, i, count, items);
    store(ARGUMENTS, i, count, items);
  }
}
