// Householder's QR. The outputs are the first `extra` columns of Q, and R. An item takes whole columns, so no sum is shared.
//
// Reflection k is I - t v v*, where t is in the row below the matrix, and v is 1 followed by column k below the diagonal.

INLINE void reflect(WORK work, int rows, int k, T t, int j) {
  T sum = W(k, j);
  for (int i = k + 1; i < rows; i++) sum = add_product(sum, conjugate(W(i, k)), W(i, j));
  sum = times(t, sum);
  W(k, j) = minus(W(k, j), sum);
  for (int i = k + 1; i < rows; i++) W(i, j) = add_product(W(i, j), negated(sum), W(i, k));
}

INLINE void find_reflection(WORK work, int rows, int k) {
  // The column is scaled, since its squares could overflow or vanish.
  R largest = SMALLEST, below = 0;
  for (int i = k; i < rows; i++) largest = fmax(largest, magnitude(W(i, k)));
  R factor = 1 / fmin(largest, 1 / SMALLEST);
  for (int i = k + 1; i < rows; i++) below += squared(scaled(W(i, k), factor));
  T head = scaled(W(k, k), factor);
  W(rows, k) = from_real(0);
  if (below == 0 && imaginary_part(head) == 0) return;
  R image = -copysign(sqrt(below + squared(head)), real_part(head));
  T gap = minus(head, from_real(image)), share = over(from_real(1), gap);
  for (int i = k + 1; i < rows; i++) W(i, k) = times(scaled(W(i, k), factor), share);
  W(rows, k) = shrunk(gap, -image);
  W(k, k) = from_real(image / factor);
}

KERNEL void RESIDENT(1) array_qr(PARAMETERS) {
  JOIN_TEAM;
  int steps = min(rows, columns), height = max(steps, extra);
  EACH_ROW(i, 0, rows) {
    EACH_COLUMN(j, 0, columns) W(i, j) = GIVEN(a, i, j);
    EACH_COLUMN(j, 0, extra) W(i, columns + j) = from_real(i == j);
  }
  WAIT_FOR_TEAM();
  for (int k = 0; k < steps; k++) {
    if (member == 0) find_reflection(work, rows, k);
    WAIT_FOR_TEAM();
    EACH(j, k + 1, columns) reflect(work, rows, k, conjugate(W(rows, k)), j);
    WAIT_FOR_TEAM();
  }
  EACH_ROW(i, 0, height) EACH_COLUMN(j, 0, columns) {
    OWN(T, second, height * columns)[i * columns + j] = j < i ? from_real(0) : W(i, j);
  }
#if HAS_EXTRA
  EACH(j, 0, extra) for (int k = steps - 1; k >= 0; k--) if (k <= j) reflect(work, rows, k, W(rows, k), columns + j);
  WAIT_FOR_TEAM();
  EACH_ROW(i, 0, rows) EACH_COLUMN(j, 0, extra) OWN(T, first, rows * extra)[i * extra + j] = W(i, columns + j);
#endif
}
