// What OpenCL C has built in for vectors.

// Three lanes take the room of four on OpenCL, and memory must have one layout.
struct __align__(16) ferrogpu_$THREE { $LANE x, y, z; };
FUNCTION ferrogpu_$THREE ferrogpu_make_$THREE($LANE x, $LANE y, $LANE z) { return {x, y, z}; }
#define $THREE ferrogpu_$THREE
#define make_$THREE ferrogpu_make_$THREE

template <class V> struct ferrogpu_vector;
#define FERROGPU_VECTOR template <class V, class Lane = typename ferrogpu_vector<V>::lane> FUNCTION

template <> struct ferrogpu_vector<$VECTOR> { typedef $LANE lane; };
template <> struct ferrogpu_lanes<$VECTOR> { typedef $LANE type; enum { count = $COUNT }; };

template <> struct ferrogpu_real<$REAL_VECTOR> { typedef $REAL_VECTOR type; };

template <class To, class From> FUNCTION To ferrogpu_convert(From from) {
  static_assert(ferrogpu_lanes<From>::count == 1 || (int)ferrogpu_lanes<From>::count == ferrogpu_lanes<To>::count,
                "the vectors differ in length");
  To to;
  FERROGPU_EACH_LANE(To) ferrogpu_lane(to, i) = ferrogpu_lane(from, i);
  return to;
}

FERROGPU_VECTOR V operator$UNARY(V v) {
  FERROGPU_EACH_LANE(V) ferrogpu_lane(v, i) = $UNARY ferrogpu_lane(v, i);
  return v;
}

FERROGPU_VECTOR V &operator$BINARY=(V &a, V b) {
  FERROGPU_EACH_LANE(V) ferrogpu_lane(a, i) $BINARY= ferrogpu_lane(b, i);
  return a;
}
FERROGPU_VECTOR V &operator$BINARY=(V &a, typename ferrogpu_vector<V>::lane b) { return a $BINARY= ferrogpu_convert<V>(b); }
FERROGPU_VECTOR V operator$BINARY(V a, V b) { return a $BINARY= b; }
FERROGPU_VECTOR V operator$BINARY(V a, typename ferrogpu_vector<V>::lane b) { return a $BINARY= b; }
FERROGPU_VECTOR V operator$BINARY(typename ferrogpu_vector<V>::lane a, V b) { return ferrogpu_convert<V>(a) $BINARY b; }

FERROGPU_VECTOR Lane dot(V a, V b) {
  Lane sum = 0;
  FERROGPU_EACH_LANE(V) sum += ferrogpu_lane(a, i) * ferrogpu_lane(b, i);
  return sum;
}

// The lanes are scaled first, as on OpenCL, where squaring them would overflow or vanish.
FERROGPU_VECTOR Lane length(V v) {
  Lane square = dot(v, v), largest = 0;
  if (square > (Lane)1e-30f && square < (Lane)1e30f) return sqrt(square);
  FERROGPU_EACH_LANE(V) largest = fmax(largest, fabs(ferrogpu_lane(v, i)));
  return largest == 0 || isinf(largest) ? square : largest * sqrt(dot(v / largest, v / largest));
}
FERROGPU_VECTOR Lane distance(V a, V b) { return length(a - b); }
FERROGPU_VECTOR V normalize(V v) {
  Lane size = length(v);
  return size == 0 ? v : v / size;
}

FERROGPU_VECTOR V cross(V a, V b) {
  V v = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  return v;
}
