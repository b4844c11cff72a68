typedef struct __attribute__((aligned(2 * sizeof($PART)))) { $PART re, im; } $T;

INLINE $T $T_of($PART re, $PART im) {
  $T z = {re, im};
  return z;
}

INLINE $T $T_add($T a, $T b) { return $T_of(a.re + b.re, a.im + b.im); }
INLINE $T $T_subtract($T a, $T b) { return $T_of(a.re - b.re, a.im - b.im); }
INLINE $T $T_multiply($T a, $T b) { return $T_of(fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re)); }

// Smith's method, in which the divisor's parts are never squared, and so can't overflow.
FUNCTION $T $T_divide($T a, $T b) {
  if (b.re == 0 && b.im == 0) return $T_of(a.re / fabs(b.re), a.im / fabs(b.re));
  if (fabs(b.re) >= fabs(b.im)) {
    $PART ratio = b.im / b.re, scale = b.re + b.im * ratio;
    return $T_of((a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale);
  }
  $PART ratio = b.re / b.im, scale = b.im + b.re * ratio;
  return $T_of((a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale);
}

FUNCTION $T $T_sign($T a) {
  $PART size = hypot(a.re, a.im);
  return size == 0 ? $T_of(0, 0) : $T_of(a.re / size, a.im / size);
}

// The functions below treat infinities, NaNs and the signs of zeros as C99's Annex G does.

FUNCTION $T $T_exp($T a) {
  $PART size = exp(a.re);
  if (isinf(a.re) && !isfinite(a.im)) return $T_of(size, a.re < 0 ? 0 : a.im - a.im);
  return $T_of(size * cos(a.im), a.im == 0 ? a.im : size * sin(a.im));
}

FUNCTION $T $T_expm1($T a) {
  $T power = $T_exp(a);
  $PART sine = sin(a.im / 2);
  return $T_of(fabs(a.re) < 1 ? expm1(a.re) * cos(a.im) + (0 - 2 * sine * sine) : power.re - 1, power.im);
}

FUNCTION $T $T_log($T a) {
  $PART large = fmax(fabs(a.re), fabs(a.im)), small = fmin(fabs(a.re), fabs(a.im)), size = hypot(a.re, a.im);
  // Near the unit circle, the size has lost the digits that count. Far from it, the size may have overflowed.
  $PART logarithm = size > 0.7f && size < 2 ? log1p(fma(small, small, (large - 1) * (large + 1))) / 2
                    : isinf(size)           ? log(hypot(a.re / 2, a.im / 2)) + log(($PART)2)
                                            : log(size);
  return $T_of(logarithm, atan2(a.im, a.re));
}

FUNCTION $T $T_log1p($T a) {
  $T result = $T_log($T_of(1 + a.re, a.im));
  if (fabs(a.re) < 0.5f && fabs(a.im) < 0.5f) result.re = log1p(fma(a.re, 2 + a.re, a.im * a.im)) / 2;
  return result;
}

INLINE $T $T_over($T a, $PART divisor) { return $T_of(a.re / divisor, a.im / divisor); }
INLINE $T $T_log2($T a) { return $T_over($T_log(a), log(($PART)2)); }
INLINE $T $T_log10($T a) { return $T_over($T_log(a), log(($PART)10)); }

// The larger part comes from a sum of two positive numbers, and the smaller from it, so that nothing cancels.
FUNCTION $T $T_sqrt($T a) {
  if (isinf(a.im)) return $T_of(fabs(a.im), a.im);
  // Scaling by a power of two is exact, and keeps that sum from overflowing or losing digits.
  $PART root = fabs(a.re) > 1 || fabs(a.im) > 1 ? 0.5f : 1 << 27, x = a.re * root * root, y = a.im * root * root;
  $PART large = sqrt((fabs(x) + hypot(x, y)) / 2) / root;
  $PART small = large == 0 ? 0 : fabs(a.im) / (2 * large);
  return a.re >= 0 ? $T_of(large, copysign(small, a.im)) : $T_of(small, copysign(large, a.im));
}

FUNCTION $T $T_power($T a, $T b) {
  if (b.re == 0 && b.im == 0) return $T_of(1, 0);
  if (a.re == 0 && a.im == 0 && b.re > 0) return $T_of(0, 0);
  return $T_exp($T_multiply(b, $T_log(a)));
}

FUNCTION $T $T_sinh($T a) {
  $PART re = !isfinite(a.im) && (a.re == 0 || isinf(a.re)) ? a.re : sinh(a.re) * cos(a.im);
  return $T_of(re, a.im == 0 ? a.im : cosh(a.re) * sin(a.im));
}

FUNCTION $T $T_cosh($T a) {
  if (!isfinite(a.im) && (a.re == 0 || isinf(a.re))) return a.re == 0 ? $T_of(a.im - a.im, 0) : $T_of(fabs(a.re), a.im - a.im);
  return $T_of(cosh(a.re) * cos(a.im), a.im == 0 ? copysign(($PART)1, a.re) * a.im : sinh(a.re) * sin(a.im));
}

// This and the inverse functions have Kahan's formulas, in which nothing cancels.
FUNCTION $T $T_tanh($T a) {
  $PART sign = copysign(($PART)1, a.re), t = tan(a.im), secant2 = 1 + t * t;
  if (isinf(a.re)) return $T_of(sign, copysign(($PART)0, a.im));
  if (a.re == 0 || a.im == 0) return $T_of(tanh(a.re), t);
  if (fabs(a.re) > 20 && isfinite(a.im)) return $T_of(sign, 4 * t / secant2 * exp(-2 * fabs(a.re)));
  $PART s = sinh(a.re);
  return $T_over($T_of(secant2 * sqrt(1 + s * s) * s, t), 1 + secant2 * s * s);
}

// Beyond this, 1 is nothing beside the square of a number.
INLINE int $T_is_huge($T a) { return fabs(a.re) > 1e9f || fabs(a.im) > 1e9f; }

// The inverse sine; or the conjugate of the inverse cosine, which has the same imaginary part.
FUNCTION $T $T_arc($T a, int is_cosine) {
  if ($T_is_huge(a)) {
    $PART angle = is_cosine ? atan2(fabs(a.im), a.re) : atan2(a.re, fabs(a.im));
    return $T_of(angle, copysign($T_log(a).re + log(($PART)2), a.im));
  }
  if (a.re == 0) return $T_of(is_cosine ? acos(a.re) : a.re, asinh(a.im));
  $T below = $T_sqrt($T_of(1 - a.re, -a.im)), above = $T_sqrt($T_of(1 + a.re, a.im));
  $PART angle = is_cosine ? 2 * atan2(below.re, above.re) : atan2(a.re, below.re * above.re - below.im * above.im);
  return $T_of(angle, asinh(below.re * above.im - below.im * above.re));
}

FUNCTION $T $T_atanh($T a) {
  $PART x = fabs(a.re), y = a.im, distance = hypot(1 - x, y), re, im = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
  if ($T_is_huge(a)) {
    re = isinf(distance) ? 0 : x / distance / distance;
    im = atan2(isinf(distance) && y == y ? copysign(($PART)0, y) : y / distance / distance * 2, ($PART)-1) / 2;
  } else {
    re = x == 0 ? 0 : distance < 0.5f ? (log(hypot(1 + x, y)) - log(distance)) / 2 : log1p(4 * x / distance / distance) / 4;
  }
  return $T_of(copysign(re, a.re), im);
}

// Swapping the parts before and after turns an odd function into its hyperbolic twin, and back.
INLINE $T $T_swap($T a) { return $T_of(a.im, a.re); }
INLINE $T $T_sin($T a) { return $T_swap($T_sinh($T_swap(a))); }
INLINE $T $T_cos($T a) { return $T_cosh($T_of(-a.im, a.re)); }
INLINE $T $T_tan($T a) { return $T_swap($T_tanh($T_swap(a))); }
INLINE $T $T_asin($T a) { return $T_arc(a, 0); }
INLINE $T $T_acos($T a) { return $T_arc($T_of(a.re, -a.im), 1); }
INLINE $T $T_atan($T a) { return $T_swap($T_atanh($T_swap(a))); }
INLINE $T $T_asinh($T a) { return $T_swap($T_asin($T_swap(a))); }

FUNCTION $T $T_acosh($T a) {
  $T arc = $T_arc(a, 1);
  return $T_of(fabs(arc.im), copysign(arc.re, a.im));
}
