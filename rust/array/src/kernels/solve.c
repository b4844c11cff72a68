// Gaussian elimination with partial pivoting, of a matrix with `extra` right sides beside it. The outputs are the solutions, the
// pivots, and the sign of the rows' permutation, which is 0 if the matrix is singular.

KERNEL void RESIDENT(1) array_solve(PARAMETERS) {
  JOIN_TEAM;
  int width = rows + extra;
  WORK chosen = work + rows * PITCH;
  R parity = 1;
  EACH_ROW(i, 0, rows) {
    EACH_COLUMN(j, 0, rows) W(i, j) = GIVEN(a, i, j);
#if HAS_EXTRA
    EACH_COLUMN(j, 0, extra) W(i, rows + j) = GIVEN(b, i, j);
#endif
  }
  WAIT_FOR_TEAM();
  for (int k = 0; k < rows; k++) {
    if (member == 0) {
      int best = k;
      R largest = 0;
      for (int i = k; i < rows; i++) {
        R size = fabs(real_part(W(i, k))) + fabs(imaginary_part(W(i, k)));
        if (size > largest || size != size) best = i, largest = size;
      }
      T pivot = W(best, k);
      W(best, k) = W(k, k);
      OWN(T, second, rows)[k] = W(k, k) = pivot;
      parity = largest == 0 ? 0 : best == k ? parity : -parity;
      *chosen = from_real(best);
    }
    WAIT_FOR_TEAM();
    EACH(j, k + 1, width) {
      int best = (int)real_part(*chosen);
      T swapped = W(best, j);
      W(best, j) = W(k, j);
      W(k, j) = swapped;
      // A true division gives a repeated row the factor 1, and so exact zeros.
      if (j < rows && magnitude(W(k, k)) != 0) W(j, k) = over(W(j, k), W(k, k));
    }
    WAIT_FOR_TEAM();
    EACH_ROW(i, k + 1, rows) {
      T factor = negated(W(i, k));
      EACH_COLUMN(j, k + 1, width) W(i, j) = add_product(W(i, j), factor, W(k, j));
    }
    WAIT_FOR_TEAM();
  }
  if (member == 0) *OWN(R, third, 1) = parity;
#if HAS_EXTRA
  for (int k = rows - 1; k >= 0; k--) {
    EACH(j, 0, extra) OWN(T, first, rows * extra)[k * extra + j] = W(k, rows + j) = over(W(k, rows + j), W(k, k));
    WAIT_FOR_TEAM();
    EACH_ROW(i, 0, k) {
      T factor = negated(W(i, k));
      EACH_COLUMN(j, rows, width) W(i, j) = add_product(W(i, j), factor, W(k, j));
    }
    WAIT_FOR_TEAM();
  }
#endif
}
