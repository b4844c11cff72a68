// As in Python, a remainder has the divisor's sign.
FUNCTION $T $T_remainder($T a, $T b) {
  $T rest = fmod(a, b);
  if (rest == 0) return copysign(rest, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

// floor(a / b) would be one too high where the quotient rounds up to a whole number.
FUNCTION $T $T_floor_divide($T a, $T b) {
  if (b == 0) return a / b;
  $T rest = fmod(a, b);
  $T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
  if (quotient == 0) return copysign(quotient, a / b);
  return floor(quotient) + (quotient - floor(quotient) > 0.5f);
}

FUNCTION $T $T_log_add_exp($T a, $T b) {
  // The difference of two equal infinities would be NaN.
  return fmax(a, b) + log1p(exp(a == b ? 0 : -fabs(a - b)));
}

// nextafter for a float of 16 bits, whose bits count up with its magnitude.
#define $T_next(a, b, READ, WRITE)                        \
  (a != a || b != b ? a + b                               \
   : a == b         ? b                                   \
   : a == 0         ? copysign(READ((ushort)1), b)        \
                    : READ((ushort)(WRITE(a) + ((a < b) == (a > 0) ? 1 : -1))))
