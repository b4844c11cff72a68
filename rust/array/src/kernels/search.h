// How many of the sorted elements come before `key`. NaNs come last, and count as equal.
FUNCTION long $T_search(GLOBAL const $T *sorted, long count, $T key, int after_equals) {
  long low = 0;
  while (count > 0) {
    long step = count >> 1;
    $T probe = sorted[low + step];
    int is_before = after_equals ? probe <= key || key != key : probe < key || (key != key && probe == probe);
    low += is_before ? step + 1 : 0;
    count = is_before ? count - step - 1 : step;
  }
  return low;
}
