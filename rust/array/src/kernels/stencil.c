// The weighted sum of the neighbours of each element of an array of RANK axes.
//
// A group takes a tile of RESULTS results. It loads the elements that their taps meet into local memory, where each tap is
// then only an offset. Taps that don't all fit go in several batches. The numbers of taps are arguments, so they add
// nothing to the code.

#define SHARE (RESULTS / GROUP / RUN)
#define EACH_AXIS UNROLL for (int a = RANK - 1; a >= 0; a--)
#define EACH_ROUND UNROLL for (int round = 0; round < ROUNDS; round++)
#define EACH_RESULT UNROLL_SHARE for (int n = 0; n < SHARE; n++) UNROLL for (int r = 0; r < RUN; r++)

// The values of a parameter that each axis has.
#define LIST1(name) name##0
#define LIST2(name) LIST1(name), name##1
#define LIST3(name) LIST2(name), name##2
#define LIST4(name) LIST3(name), name##3
#define LIST5(name) LIST4(name), name##4
#define LIST6(name) LIST5(name), name##5
#define LIST7(name) LIST6(name), name##6
#define LIST_OF(rank, name) LIST##rank(name)
#define LIST(rank, name) LIST_OF(rank, name)
#define FOR_AXES(name) name[RANK] = {LIST(RANK, name)}

// In the order of Rust's `Edge`.
enum { EDGE_CONSTANT, EDGE_NEAREST, EDGE_SYMMETRIC, EDGE_MIRROR, EDGE_WRAP };

typedef struct ALIGNED(8) { T weight; int offset; } Tap;

// The index within an axis that has the same element as one outside it, or -1 for the fill.
OUTLINE INDEX folded(INDEX at, INDEX length, int edge) {
  if (edge == EDGE_CONSTANT) return -1;
  if (edge == EDGE_NEAREST || length == 1) return at < 0 ? 0 : length - 1;
  long period = edge == EDGE_WRAP ? length : 2 * (long)length - (edge == EDGE_MIRROR ? 2 : 0);
  long phase = at < 0 ? period - 1 - (-1 - at) % period : at % period;
  return (INDEX)(phase < length ? phase : period - phase - (edge == EDGE_SYMMETRIC));
}

KERNEL void RESIDENT(3) array_stencil(PARAMETERS) {
  LOCAL T tile[4 * RESULTS];
  LOCAL Tap batch[RESULTS / 2];
  const INDEX FOR_AXES(elements), FOR_AXES(outputs), FOR_AXES(taps), FOR_AXES(before);
  const int FOR_AXES(span_bits), FOR_AXES(span_taps);
#if !HAS_TABLE
  const PART FOR_AXES(height), FOR_AXES(slope), FOR_AXES(bend), FOR_AXES(decay);
#endif

  INDEX corner[RANK];
  int extent[RANK], pitch[RANK], shift[RANK], first_tap[RANK], cells = 1, bits = 0;
  uint reciprocal[RANK], tile_number = (uint)GROUP_ID(0);
  EACH_AXIS {
    uint tiles = (uint)((outputs[a] - 1) >> span_bits[a]) + 1;
    corner[a] = (INDEX)(a == 0 ? tile_number : tile_number % tiles) << span_bits[a];
    tile_number /= tiles;
    extent[a] = (1 << span_bits[a]) + span_taps[a] - 1;
    reciprocal[a] = 0x7fffffffu / extent[a] + 1;
    first_tap[a] = 0;
    pitch[a] = cells;
    shift[a] = bits;
    cells *= extent[a];
    bits += span_bits[a];
  }
#define PLACE_IN_TILE(n, a) ((ITEM + (n) * GROUP) * RUN >> shift[a] & ((1 << span_bits[a]) - 1))

  T sums[SHARE][RUN];
  int starts[SHARE];
  EACH_RESULT sums[n][r] = OF(0);
  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
    starts[n] = 0;
    EACH_AXIS starts[n] += PLACE_IN_TILE(n, a) * pitch[a];
  }

  _Pragma("unroll 1") for (int left = batches; left > 0; left--) {
    int counts[RANK], batch_taps = 1;
    EACH_AXIS batch_taps *= counts[a] = min(span_taps[a], (int)taps[a] - first_tap[a]);
    _Pragma("unroll 1") EACH_OF(k, batch_taps) {
      int rest = k, offset = 0, number = 0, unit = 1;
      PART product = 1;
      EACH_AXIS {
        int own = a == 0 ? rest : rest % counts[a], tap = first_tap[a] + own;
        rest /= counts[a];
        offset += own * pitch[a];
        number += tap * unit;
        unit *= (int)taps[a];
#if !HAS_TABLE
        PART d = tap - before[a];
        product *= (height[a] + (slope[a] + bend[a] * d) * d) * exp(decay[a] * d * d);
#endif
      }
#if HAS_TABLE
      batch[k].weight = ((GLOBAL const T *)weights)[weights_start + (is_reversed ? -number : number)];
#else
      batch[k].weight = OF(product);
#endif
      batch[k].offset = offset;
    }

    OVER_LOADS for (int first = ITEM; first < cells; first += ROUNDS * GROUP) {
      // All positions come before the first load, so that the loads wait for memory together.
      INDEX positions[ROUNDS];
      Item items[ROUNDS];
      EACH_ROUND {
        uint rest = min(first + round * GROUP, cells - 1);
        INDEX position = 0, unit = 1, least = 0;
        EACH_AXIS {
          uint quotient = a == 0 ? 0 : mul_hi(2 * rest, reciprocal[a]);
          INDEX at = min(corner[a] + first_tap[a] + (int)(rest - quotient * extent[a]), outputs[a] + taps[a] - 2) - before[a];
          if (at < 0 || at >= elements[a]) {
            at = folded(at, elements[a], edge);
            least = min(least, at);
          }
          position += at * unit;
          unit *= elements[a];
          rest = quotient;
        }
        positions[round] = least < 0 ? -1 : position;
      }
      EACH_ROUND load(ARGUMENTS, max(positions[round], (INDEX)0), 1, items + round);
      EACH_ROUND if (first + round * GROUP < cells) tile[first + round * GROUP] = positions[round] < 0 ? OF(fill) : items[round].a;
    }
    SYNC();

    // Unrolled by 3, this loop can lose its remainder in NVIDIA's compiler, and then reads taps that were never written.
    _Pragma("unroll 2") for (int k = 0; k < batch_taps; k++) {
      Tap tap = batch[k];
      EACH_RESULT sums[n][r] = MULTIPLY_ADD(tap.weight, (tile + starts[n])[tap.offset + r], sums[n][r]);
    }
    SYNC();

    int carries = 1;
    EACH_AXIS {
      first_tap[a] += carries * span_taps[a];
      carries = first_tap[a] >= taps[a];
      first_tap[a] = carries ? 0 : first_tap[a];
    }
  }

  UNROLL_SHARE for (int n = 0; n < SHARE; n++) {
    long position = 0;
    int room = RUN;
    UNROLL for (int a = 0; a < RANK; a++) {
      INDEX at = corner[a] + PLACE_IN_TILE(n, a);
      position = position * outputs[a] + at;
      room = at >= outputs[a] ? 0 : a == RANK - 1 ? (int)min(outputs[a] - at, (INDEX)room) : room;
    }
    UNROLL for (int r = 0; r < RUN; r++) if (r < room) ((GLOBAL R_STORED *)output)[position + r] = R_WRITE(sums[n][r]);
  }
}
