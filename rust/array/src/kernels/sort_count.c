// Counts each digit of each row's keys, for all passes of the radix sort at once.
KERNEL void array_sort_count(PARAMETERS) {
  LOCAL uint counts[PASSES * DIGITS];
  EACH_OF(n, PASSES * DIGITS) counts[n] = 0;
  SYNC();
  long row = (uint)GROUP_ID(0) / parts, first = (uint)GROUP_ID(0) % parts * part_length;
  GLOBAL const K *own = (GLOBAL const K *)input + start + row * length + first;
  int size = (int)min(length - first, part_length);
  for (int i = ITEM; i < size; i += ROUNDS * GROUP) {
    K bits[ROUNDS];
    UNROLL for (int n = 0; n < ROUNDS; n++) bits[n] = own[min(i + n * GROUP, size - 1)];
    UNROLL for (int n = 0; n < ROUNDS; n++) {
      K key = key_of(bits[n]);
      if (i + n * GROUP < size) {
        UNROLL for (int pass = 0; pass < PASSES; pass++) {
          if (GROUP > 1) ATOMIC_ADD(counts + pass * DIGITS + DIGIT(key, pass), 1u);
          else counts[pass * DIGITS + DIGIT(key, pass)]++;
        }
      }
    }
  }
  SYNC();
  EACH_OF(n, PASSES * DIGITS) if (counts[n] != 0) ATOMIC_ADD((GLOBAL COUNT *)totals + row * (PASSES * DIGITS) + n, (COUNT)counts[n]);
}
