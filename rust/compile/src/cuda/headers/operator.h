// One operator on the portable vectors. headers.rs repeats this for each operator.

template <class V, class Other, class Lane = typename ferrogpu_vector<V>::lane>
FUNCTION V &operator$OP=(V &a, Other other) {
  V b = ferrogpu_widen<V>(other);
  FERROGPU_EACH_LANE FERROGPU_LANE(a) $OP= FERROGPU_LANE(b);
  return a;
}

FERROGPU_VECTOR V operator$OP(V a, V b) { return a $OP= b; }
FERROGPU_VECTOR V operator$OP(V a, typename ferrogpu_vector<V>::lane b) { return a $OP= b; }
FERROGPU_VECTOR V operator$OP(typename ferrogpu_vector<V>::lane a, V b) { return ferrogpu_widen<V>(a) $OP b; }
