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

FUNCTION $T $T_exp($T a) {
  $PART size = exp(a.re);
  return $T_of(size * cos(a.im), a.im == 0 ? a.im : size * sin(a.im));
}

FUNCTION $T $T_log($T a) { return $T_of(log(hypot(a.re, a.im)), atan2(a.im, a.re)); }

// The larger part comes from a sum of two positive numbers, and the smaller from it, so that nothing cancels.
FUNCTION $T $T_sqrt($T a) {
  $PART large = sqrt(fabs(a.re) / 2 + hypot(a.re, a.im) / 2);
  $PART small = large == 0 ? 0 : fabs(a.im) / (2 * large);
  return a.re >= 0 ? $T_of(large, copysign(small, a.im)) : $T_of(small, copysign(large, a.im));
}

FUNCTION $T $T_power($T a, $T b) {
  if (b.re == 0 && b.im == 0) return $T_of(1, 0);
  if (a.re == 0 && a.im == 0 && b.re > 0) return $T_of(0, 0);
  return $T_exp($T_multiply(b, $T_log(a)));
}
