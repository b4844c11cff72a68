// Jacobi's method makes a square matrix A diagonal by rotating pairs of rows and of columns. A round pairs all of them up, and
// a sweep has the rounds in which each meets each.
//
// If A is HERMITIAN, rows and columns take the same rotations, and the outputs are the eigenvectors and the ascending
// eigenvalues. Otherwise they are U, the descending singular values and V*. A matrix with NaN or an infinity gives NaN.

#define MOST_SWEEPS 60
// The products of the rotations lie beside A: that of the columns', and then that of the rows'.
#define V(i, j) W(i, PITCH / (HERMITIAN ? 2 : 3) + (j))
#define U(i, j) W(i, (HERMITIAN ? PITCH / 2 : PITCH / 3 * 2) + (j))

// The matrix whose columns are (c, s) and (-s*, c*).
typedef struct { T c, s; } Rotation;

// Multiplies a row of two elements by the rotation.
#define TURN(x, y, by)                                                                 \
  {                                                                                    \
    T old_x = x, old_y = y;                                                            \
    x = add_product(times(old_y, by.s), old_x, by.c);                                  \
    y = add_product(times(negated(old_x), conjugate(by.s)), old_y, conjugate(by.c));   \
  }

INLINE Rotation conjugated(Rotation a) {
  Rotation result = {conjugate(a.c), conjugate(a.s)};
  return result;
}

// An element off the diagonal counts as zero up to this size, where those are the diagonal's elements in its row and column.
INLINE R negligible(T a, T d) { return fmax(2 * EPSILON * fmax(magnitude(a), magnitude(d)), SMALLEST * EPSILON * 4); }

INLINE T phase(T a) {
  R size = magnitude(a);
  return size >= SMALLEST ? shrunk(a, size) : from_real(!COMPLEX && real_part(a) < 0 ? -1 : 1);
}

// The smaller of the rotations that make the Hermitian matrix with the upper triangle a, b, d diagonal. It updates a and d.
INLINE Rotation diagonalize(T *a, T b, T *d) {
  Rotation result = {from_real(1), from_real(0)};
  R off = magnitude(b), gap = real_part(*a) / 2 - real_part(*d) / 2;
  if (off <= negligible(*a, *d)) return result;
  T tangent = shrunk(conjugate(b), copysign(fabs(gap) + hypot(gap, off), gap));
  R secant_squared = 1 + squared(tangent), cosine = rsqrt(secant_squared), shift = real_part(times(tangent, b));
  // One of Newton's steps makes the quick root as exact as a true one, which the whole team would wait longer for.
  cosine = fma(cosine / 2, fma(-secant_squared * cosine, cosine, (R)1), cosine);
  *a = from_real(real_part(*a) + shift), *d = from_real(real_part(*d) - shift);
  result.c = from_real(cosine), result.s = scaled(tangent, cosine);
  return result;
}

// Makes the block of rows and columns p and q diagonal, and notes the rotations of its columns and of its rows.
INLINE void solve_block(WORK work, int p, int q, WORK notes, int pairs) {
  T a = W(p, p), b = W(p, q), d = W(q, q);
#if HERMITIAN
  Rotation right = diagonalize(&a, b, &d);
#else
  T c = W(q, p);
  Rotation right = {from_real(1), from_real(0)}, left = right;
  if (!(magnitude(b) <= negligible(a, d) && magnitude(c) <= negligible(a, d))) {
    R scale = fmax(fmax(magnitude(a), magnitude(b)), fmax(magnitude(c), magnitude(d)));
    a = shrunk(a, scale), b = shrunk(b, scale), c = shrunk(c, scale), d = shrunk(d, scale);
    // The block is a Hermitian matrix after a unitary one: the rotation `polar`, with its second column times `unit`.
    T unit = phase(minus(times(a, d), times(b, c)));
    Rotation polar = {add_product(a, unit, conjugate(d)), add_product(c, negated(unit), conjugate(b))};
    R size = sqrt(squared(polar.c) + squared(polar.s));
    polar.c = shrunk(polar.c, size), polar.s = shrunk(polar.s, size);
    TURN(a, c, conjugated(polar))
    TURN(b, d, conjugated(polar))
    d = times(conjugate(unit), d);
    right = diagonalize(&a, b, &d);
    T turned = times(unit, right.s);
    left.c = add_product(times(polar.c, right.c), negated(turned), conjugate(polar.s));
    left.s = add_product(times(polar.s, right.c), turned, conjugate(polar.c));
    a = scaled(a, scale), d = scaled(times(unit, d), scale);
  }
  notes[2 * pairs] = left.c, notes[3 * pairs] = left.s;
#endif
  notes[0] = right.c, notes[pairs] = right.s;
  W(p, p) = a, W(q, q) = d, W(p, q) = W(q, p) = from_real(0);
}

// The last row stays in the first pair, and the others move around a circle. It changes sides halfway, which keeps the
// columns of each side in different banks of local memory.
INLINE int first_of(int pair, int turn, int last) {
  return pair == 0 ? (2 * turn < last ? turn : last) : turn + pair - (turn + pair >= last ? last : 0);
}
INLINE int second_of(int pair, int turn, int last) {
  return pair == 0 ? (2 * turn < last ? last : turn) : turn - pair + (turn < pair ? last : 0);
}

INLINE Rotation noted(WORK notes, int pairs) {
  Rotation result = {notes[0], notes[pairs]};
  return result;
}
#define RIGHT(pair) noted(notes + (pair), pairs)
#define LEFT(pair) noted(notes + (HERMITIAN ? 0 : 2 * pairs) + (pair), pairs)

INLINE R value_of(T a) { return HERMITIAN ? real_part(a) : magnitude(a); }

KERNEL void RESIDENT(1) array_jacobi(PARAMETERS) {
  JOIN_TEAM;
  // The last sweep that some matrix of the group is known to need.
  LOCAL int needed;
  // An odd size gets a row and a column of zeros, which no rotation changes.
  int pairs = (rows + 1) / 2, size = 2 * pairs, last = size - 1;
  WORK has_failed = work + room - 1;
  WORK notes = has_failed - 4 * pairs;
  if (ITEM == 0) needed = 0;
  if (member == 0) *has_failed = from_real(0);
  EACH_ROW(i, 0, size) EACH_COLUMN(j, 0, size) {
    T given = from_real(0);
    if (max(i, j) < rows) given = HERMITIAN && i < j ? conjugate(GIVEN(a, j, i)) : GIVEN(a, i, j);
    W(i, j) = HERMITIAN && i == j ? from_real(real_part(given)) : given;
    if (HAS_EXTRA) U(i, j) = V(i, j) = from_real(i == j);
  }
  SYNC();

  for (int sweep = 1; sweep <= MOST_SWEEPS; sweep++) {
    EACH_ROW(i, 0, rows) EACH_COLUMN(j, 0, rows) if (i != j && magnitude(W(i, j)) > negligible(W(i, i), W(j, j))) needed = sweep;
    SYNC();
    if (needed < sweep) break;
    for (int turn = 0; turn < last; turn++) {
      EACH(i, 0, pairs) solve_block(work, first_of(i, turn, last), second_of(i, turn, last), notes + i, pairs);
      WAIT_FOR_TEAM();
      EACH_ROW(i, 0, pairs) {
        int top = first_of(i, turn, last), bottom = second_of(i, turn, last);
        Rotation left = conjugated(LEFT(i));
        EACH_COLUMN(j, 0, pairs) {
          int p = first_of(j, turn, last), q = second_of(j, turn, last);
          Rotation right = RIGHT(j);
          if (i != j) {
            T a = W(top, p), b = W(top, q), c = W(bottom, p), d = W(bottom, q);
            TURN(a, b, right) TURN(c, d, right) TURN(a, c, left) TURN(b, d, left)
            W(top, p) = a, W(top, q) = b, W(bottom, p) = c, W(bottom, q) = d;
          }
#if HAS_EXTRA
          TURN(V(top, p), V(top, q), right) TURN(V(bottom, p), V(bottom, q), right)
#if !HERMITIAN
          Rotation other = LEFT(j);
          TURN(U(top, p), U(top, q), other) TURN(U(bottom, p), U(bottom, q), other)
#endif
#endif
        }
      }
      WAIT_FOR_TEAM();
    }
  }

  EACH_ROW(i, 0, rows) EACH_COLUMN(j, 0, rows) {
    if (i == j ? !isfinite(magnitude(W(i, i))) : !(magnitude(W(i, j)) <= negligible(W(i, i), W(j, j)))) *has_failed = from_real(1);
  }
  WAIT_FOR_TEAM();
  // Each value counts those that go before it, and notes its place.
  R validity = real_part(*has_failed) == 0 ? 1 : as_float(0x7fc00000);
  EACH(j, 0, rows) {
    R own = value_of(W(j, j));
    int place = 0;
    for (int i = 0; i < rows; i++) {
      R other = value_of(W(i, i));
      place += validity != 1 || other == own ? i < j : HERMITIAN ? other < own : other > own;
    }
    notes[j] = from_real(place);
    OWN(R, second, rows)[place] = own * validity;
  }
#if HAS_EXTRA
  WAIT_FOR_TEAM();
  EACH_ROW(i, 0, rows) EACH_COLUMN(j, 0, rows) {
    int place = (int)real_part(notes[j]);
    OWN(T, first, rows * rows)[i * rows + place] = scaled(HERMITIAN ? V(i, j) : times(U(i, j), phase(W(j, j))), validity);
#if !HERMITIAN
    OWN(T, third, rows * rows)[place * rows + i] = scaled(conjugate(V(i, j)), validity);
#endif
  }
#endif
}
