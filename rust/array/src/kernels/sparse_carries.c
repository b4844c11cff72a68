// Adds the carries of earlier stretches to each row that ends in a later one. A group takes STRETCHES stretches. Only one
// of its rows can have begun before those, so all items share that row's earlier carries.

#define CARRY(stretch) ((GLOBAL const T *)carries)[(stretch) * width + column]
// The stretch in which a row begins.
#define FIRST_STRETCH(row) ((clamp(OFFSET(row), 0, entries) + (row)) / STRETCH)

KERNEL void array_sparse_carries(PARAMETERS) {
  LOCAL T parts[STRETCHES * ACROSS];
  int first = (int)((uint)GROUP_ID(0) / bands) * STRETCHES, end = min(first + STRETCHES, stretches), open_row = ROWS_BEFORE(first);
  int earliest = ROWS_BEFORE(end) > open_row ? FIRST_STRETCH(open_row) : first;
  long band = (long)((uint)GROUP_ID(0) % bands) * ACROSS;
  EACH_OF(at, STRETCHES * ACROSS) {
    long column = min(band + at % ACROSS, width - 1);
    T sum = OF(0);
    _Pragma("unroll 4") for (int stretch = earliest + at / ACROSS; stretch < first; stretch += STRETCHES) sum = ADD(sum, CARRY(stretch));
    parts[at] = sum;
  }
  SYNC();

  EACH_OF(at, (end - first) * ACROSS) {
    int own = first + at / ACROSS, row = ROWS_BEFORE(own), begun = FIRST_STRETCH(row);
    long column = band + at % ACROSS;
    if (begun >= own || row >= ROWS_BEFORE(own + 1) || column >= width) continue;
    T sum = OF(0);
    for (int part = 0; part < min(first - begun, STRETCHES); part++) sum = ADD(sum, parts[part * ACROSS + at % ACROSS]);
    _Pragma("unroll 4") for (int stretch = max(begun, first); stretch < own; stretch++) sum = ADD(sum, CARRY(stretch));
    GLOBAL T *result = (GLOBAL T *)output + row * width + column;
    *result = ADD(sum, (*result));
  }
}
