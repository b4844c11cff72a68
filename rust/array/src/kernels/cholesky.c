// The lower factor of a matrix's lower triangle, and a sign that is 0 unless the matrix is positive definite.

KERNEL void RESIDENT(1) array_cholesky(PARAMETERS) {
  JOIN_TEAM;
  EACH_ROW(i, 0, rows) EACH_COLUMN(j, 0, i + 1) W(i, j) = GIVEN(a, i, j);
  WAIT_FOR_TEAM();
  // The diagonal keeps its squares until the end, so that no item changes what another is reading.
  for (int k = 0; k < rows; k++) {
    EACH(i, k + 1, rows) W(i, k) = shrunk(W(i, k), sqrt(real_part(W(k, k))));
    WAIT_FOR_TEAM();
    EACH_ROW(i, k + 1, rows) {
      T factor = negated(W(i, k));
      EACH_COLUMN(j, k + 1, i + 1) W(i, j) = add_product(W(i, j), factor, conjugate(W(j, k)));
    }
    WAIT_FOR_TEAM();
  }
  EACH_ROW(i, 0, rows) EACH_COLUMN(j, 0, rows) {
    OWN(T, first, rows * rows)[i * rows + j] = j < i ? W(i, j) : from_real(j == i ? sqrt(real_part(W(i, i))) : 0);
  }
  if (member == 0) {
    int positive = 0;
    while (positive < rows && real_part(W(positive, positive)) > 0) positive++;
    *OWN(R, third, 1) = positive == rows;
  }
}
