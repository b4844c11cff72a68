// Division rounds down, as in Python. The two cases that would trap give what NumPy gives.
FUNCTION $T $T_floor_divide($T a, $T b) {
  if (b == 0) return 0;
  if (b < 0 && b == ($T)-1) return ($U)0 - ($U)a;
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

FUNCTION $T $T_remainder($T a, $T b) {
  if (b == 0 || (b < 0 && b == ($T)-1)) return 0;
  $T rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// A negative power is rounded towards zero.
FUNCTION $T $T_power($T a, $T b) {
  if (b < 0 && a != 1 && a != ($T)-1) return 0;
  $U result = 1, square = a;
  for ($U bits = b; bits != 0; bits >>= 1, square *= square) {
    if (bits & 1) result *= square;
  }
  return result;
}
