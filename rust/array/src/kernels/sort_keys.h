// Sorting works on keys: unsigned integers of type K, in the order of the elements whose bits they are.
#define TOP ((K)((K)1 << (8 * sizeof(K) - 1)))
#define LAST_KEY ((K)~(K)0)

INLINE K key_of(K bits) {
#ifdef INFINITY_BITS
  K size = bits & (K)~TOP;
  // A NaN loses its sign, so that it comes last. Equal elements keep their order only if they have equal keys.
  if (size > INFINITY_BITS) return POSITIONS ? LAST_KEY : size | TOP;
  return bits & TOP && !(POSITIONS && size == 0) ? (K)~bits : bits | TOP;
#else
  return SIGNED ? bits ^ TOP : bits;
#endif
}

INLINE K bits_of(K key) {
#ifdef INFINITY_BITS
  return key & TOP ? key ^ TOP : (K)~key;
#else
  return SIGNED ? key ^ TOP : key;
#endif
}

#define DIGITS 256
#define DIGIT(key, pass) ((int)((key) >> (8 * (pass))) & (DIGITS - 1))
#define PASSES ((int)sizeof(K))
