// One pass of Stockham's FFT over rows of 2^length_bits elements, with the radix 2^BITS.
//
// Earlier passes have left transforms of 2^done_bits elements. A butterfly takes RADIX elements that lie evenly spread
// over a row, and a group takes TILE / RADIX neighbouring butterflies. It does them in local memory, by the same method,
// in stages whose own butterflies of up to 16 elements fit an item's registers.
//
// If it IS_REAL, each row IS_WHOLE, and has twice as many real numbers, which give RADIX + 1 results.

#define RADIX (1 << BITS)
#define BUTTERFLIES (TILE / RADIX)
#define SHARE (TILE / GROUP)
// The gaps spread both rows and columns of the tile over the banks.
#define PADDED(i) ((i) + ((i) >> 4) + ((i) >> 8))

// The unit number that lies `part / 2^bits` of a turn clockwise.
INLINE T turn(INDEX part, int bits) {
  PART angle = (PART)part * (-2 / (PART)(1L << bits));
#ifdef FERROGPU_CUDA
  T z;
  SINCOSPI(angle, &z.im, &z.re);
#else
  T z = {cospi(angle), sinpi(angle)};
#endif
  return z;
}

// `z` turned clockwise by less than 8 sixteenths, which is a constant wherever this is inlined.
INLINE T turn_sixteenths(T z, int sixteenths) {
  const PART cosines[5] = {1, LITERAL(0.92387953251128675613), LITERAL(0.70710678118654752440), LITERAL(0.38268343236508977173), 0};
  T quartered = {z.im, -z.re}, rest = {cosines[sixteenths & 3], -cosines[4 - (sixteenths & 3)]};
  z = sixteenths & 4 ? quartered : z;
  return sixteenths & 3 ? MULTIPLY(z, rest) : z;
}

#define REVERSED(n, size) ((((n) & 1) << 3 | ((n) & 2) << 1 | ((n) & 4) >> 1 | ((n) & 8) >> 3) / (16 / (size)))

// Joins each `size` transforms of 2^before elements into one. The small butterfly leaves its results in bit-reversed order.
#define STAGE(size, size_bits, before)                                                              \
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {                                                    \
    int small = ITEM + n / size * GROUP, j = small % (RADIX / size);                                \
    own[n] = tile[PADDED((small - j) * size + j + n % size * (RADIX / size))];                      \
  }                                                                                                 \
  SYNC();                                                                                           \
  UNROLL_SHARE for (int round = 0; round < SHARE / size; round++) {                                 \
    int small = ITEM + round * GROUP, k = small & ((1 << before) - 1);                              \
    T v[size], powers[size];                                                                        \
    UNROLL for (int n = 0; n < size; n++) {                                                         \
      v[n] = own[round * size + n];                                                                 \
      if (before > 0 && n > 0) {                                                                    \
        int rest = n & 3 ? n & 3 : n - 4;                                                           \
        if (n == 1 || n == 4) powers[n] = turn(n * k, before + size_bits);                          \
        else if (n < 4) powers[n] = MULTIPLY(powers[n - 1], powers[1]);                             \
        else powers[n] = MULTIPLY(powers[n - rest], powers[rest]);                                  \
        v[n] = MULTIPLY(v[n], powers[n]);                                                           \
      }                                                                                             \
    }                                                                                               \
    UNROLL for (int level = 1; level <= size_bits; level++) {                                       \
      UNROLL for (int n = 0; n < size; n++) {                                                       \
        int apart = size >> level;                                                                  \
        if (n & apart) continue;                                                                    \
        T low = v[n], high = v[n | apart];                                                          \
        v[n] = ADD(low, high);                                                                      \
        v[n | apart] = turn_sixteenths(SUBTRACT(low, high), n % apart * (8 / apart));               \
      }                                                                                             \
    }                                                                                               \
    UNROLL for (int n = 0; n < size; n++) tile[PADDED((small - k) * size + k + (n << before))] = v[REVERSED(n, size)]; \
  }                                                                                                 \
  SYNC();

// An inverse transform is a forward one of numbers whose parts are swapped, before and after.
INLINE T swapped(T z, int inverse) {
  T other = {z.im, z.re};
  return inverse ? other : z;
}

KERNEL void RESIDENT(2) array_fft(PARAMETERS) {
  LOCAL T tile[PADDED(TILE)];
  T own[SHARE];
  INDEX first = (INDEX)GROUP_ID(0) * BUTTERFLIES;
  int apart_bits = length_bits - BITS;
  INDEX in_row = ((INDEX)1 << apart_bits) - 1, in_done = ((INDEX)1 << done_bits) - 1;

  // Neighbouring items take whichever elements are neighbours in memory.
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
    int at = ITEM + n * GROUP, b = IS_WHOLE ? at / RADIX : at % BUTTERFLIES, r = IS_WHOLE ? at % RADIX : at / BUTTERFLIES;
    INDEX butterfly = min(first + b, butterflies - 1), j = butterfly & in_row;
    Item items[LANES];
    load(ARGUMENTS, LANES * (IS_WHOLE ? (butterfly << BITS) + r : ((butterfly - j) << BITS) + j + ((INDEX)r << apart_bits)), LANES, items);
#if IS_REAL
    own[n].re = items[0].a;
    own[n].im = items[1].a;
#else
    own[n] = items[0].a;
#endif
  }
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
    int at = ITEM + n * GROUP, b = IS_WHOLE ? at / RADIX : at % BUTTERFLIES, r = IS_WHOLE ? at % RADIX : at / BUTTERFLIES;
    T z = swapped(own[n], inverse);
    if (!IS_FIRST) {
      T factor = turn(r * ((first + b) & in_done), done_bits + BITS);
      z = MULTIPLY(z, factor);
    }
    tile[PADDED(b * RADIX + r)] = z;
  }
  SYNC();

#if BITS >= 4
  STAGE(16, 4, 0)
#endif
#if BITS >= 8
  STAGE(16, 4, 4)
#endif
#if BITS >= 12
  STAGE(16, 4, 8)
#endif
#if BITS % 4
  STAGE((1 << BITS % 4), (BITS % 4), (BITS / 4 * 4))
#endif

#if IS_REAL
  // A frequency and its opposite give the spectra of the even and of the odd numbers, which one more butterfly joins.
  UNROLL_SHARE for (int n = 0; n < SHARE / 2; n++) {
    int at = ITEM + n * GROUP, b = at / (RADIX / 2), r = at % (RADIX / 2);
    T z = tile[PADDED(b * RADIX + r)], opposite = tile[PADDED(b * RADIX + (-r & (RADIX - 1)))], factor = turn(r, BITS + 1);
    T even = {(z.re + opposite.re) / 2, (z.im - opposite.im) / 2}, odd = {(z.im + opposite.im) / 2, (opposite.re - z.re) / 2};
    odd = MULTIPLY(odd, factor);
    T low = ADD(even, odd), high = {even.re - odd.re, odd.im - even.im};
    GLOBAL T *row = (GLOBAL T *)output + (long)(first + b) * (RADIX + 1);
    if (first + b < butterflies) {
      row[r] = low;
      row[RADIX - r] = high;
      if (r == 0) {
        T middle = tile[PADDED(b * RADIX + RADIX / 2)];
        middle.im = -middle.im;
        row[RADIX / 2] = middle;
      }
    }
  }
#else
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
    int at = ITEM + n * GROUP, b = IS_FIRST ? at / RADIX : at % BUTTERFLIES, r = IS_FIRST ? at % RADIX : at / BUTTERFLIES;
    INDEX butterfly = first + b, k = butterfly & in_done;
    T z = swapped(tile[PADDED(b * RADIX + r)], inverse), scaled = {z.re * scale, z.im * scale};
    if (butterfly < butterflies) ((GLOBAL T *)output)[((butterfly - k) << BITS) + k + ((INDEX)r << done_bits)] = scaled;
  }
#endif
}
