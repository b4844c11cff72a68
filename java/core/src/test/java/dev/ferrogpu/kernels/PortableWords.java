package dev.ferrogpu.kernels;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** The portable language's expressions, each with what Java computes for it. */
final class PortableWords {
  /** The variables of an expression. {@code x} is in (0, 1), and {@code y} in (1, 9). */
  record In(int i, int j, long l, long m, float x, float y) {}

  /** An expression whose value is an integer. */
  record Exact(String expression, ToLongFunction<In> expected) {}

  /** An expression of type {@code REAL}, which is float or double. */
  record Near(String expression, ToDoubleFunction<In> expected) {}

  private PortableWords() {}

  private static long unsigned(int value) {
    return Integer.toUnsignedLong(value);
  }

  private static BigInteger unsigned(long value) {
    return new BigInteger(Long.toUnsignedString(value));
  }

  private static long bits(float value) {
    return Float.floatToRawIntBits(value);
  }

  /** Ten rounds of Philox4x32. */
  static int[] philox(long seed, long stream, long counter) {
    int[] v = {(int) counter, (int) (counter >> 32), (int) stream, (int) (stream >> 32)};
    for (int round = 0; round < 10; round++) {
      long a = unsigned(v[0]) * 0xD2511F53L;
      long b = unsigned(v[2]) * 0xCD9E8D57L;
      int low = (int) seed + round * 0x9E3779B9;
      int high = (int) (seed >> 32) + round * 0xBB67AE85;
      v = new int[] {(int) (b >> 32) ^ v[1] ^ low, (int) b, (int) (a >> 32) ^ v[3] ^ high, (int) a};
    }
    return v;
  }

  private static double uniform(In in, int lane, boolean wide) {
    int[] v = philox(in.l, in.m, in.i);
    return wide
        ? (((long) v[2 * lane + 1] << 32 | unsigned(v[2 * lane])) >>> 11) * 0x1p-53
        : (v[lane] >>> 8) * 0x1p-24;
  }

  private static double normal(In in, int lane, boolean wide) {
    double angle = 2 * Math.PI * uniform(in, lane | 1, wide);
    double radius = Math.sqrt(-2 * Math.log(1 - uniform(in, lane & 2, wide)));
    return radius * (lane % 2 == 0 ? Math.cos(angle) : Math.sin(angle));
  }

  static List<Exact> exact() {
    List<Exact> rows =
        new ArrayList<>(
            List.of(
                new Exact("(char) i", in -> (byte) in.i),
                new Exact("(uchar) i + (ushort) j", in -> (in.i & 0xff) + (in.j & 0xffff)),
                new Exact("(int8_t) i + (int16_t) j", in -> (byte) in.i + (short) in.j),
                new Exact("(uint8_t) i + (uint16_t) j", in -> (in.i & 0xff) + (in.j & 0xffff)),
                new Exact(
                    "(int64_t) (int32_t) l + (uint32_t) m",
                    in -> (int) in.l + unsigned((int) in.m)),
                new Exact("(uint64_t) l >> 40", in -> in.l >>> 40),
                new Exact(
                    "sizeof(long) + sizeof(long long) + sizeof(ulong) + sizeof 1LL", in -> 32),
                new Exact("1L << (i & 31) + 31", in -> 1L << ((in.i & 31) + 31)),
                new Exact(
                    "l * 0x9E3779B97F4A7C15ULL >> 32", in -> (in.l * 0x9E3779B97F4A7C15L) >>> 32),
                new Exact("CHAR_MIN + INT8_MAX + INT16_MIN + UINT16_MAX", in -> 32766),
                new Exact("LONG_MAX + INT64_MIN + (UINT64_MAX == ULONG_MAX)", in -> 0),
                new Exact("(INT64_C(1) << 40) + UINT32_MAX", in -> (1L << 40) + 0xffffffffL),
                new Exact("abs(i / 2) - 5", in -> Math.abs(in.i / 2) - 5),
                new Exact("abs(l / 2) - 5 < 0", in -> Math.abs(in.l / 2) < 5 ? 1 : 0),
                new Exact("abs((char) i) + abs(7u)", in -> Math.abs((byte) in.i) + 7),
                new Exact("min(i, j)", in -> Math.min(in.i, in.j)),
                new Exact("max(i, l)", in -> Math.max(in.i, in.l)),
                new Exact("max((uint) i, 5)", in -> Math.max(unsigned(in.i), 5)),
                new Exact("min(GLOBAL_SIZE(1), 7)", in -> 1),
                new Exact("clamp(l, -9, 1000)", in -> Math.max(-9, Math.min(in.l, 1000))),
                new Exact("as_int(min(x, NAN))", in -> bits(in.x)),
                new Exact(
                    "as_int(clamp(y - 5, 0, 1))", in -> bits(Math.max(0, Math.min(in.y - 5, 1)))),
                new Exact("as_int(x / y)", in -> bits(in.x / in.y)),
                new Exact("as_int(sqrt(y))", in -> bits((float) Math.sqrt(in.y))),
                new Exact("(int) ((i & 255) * 33.0f / (j & 0 | 33))", in -> in.i & 255),
                new Exact("as_uint(as_float(i & 0xff7fffff))", in -> unsigned(in.i & 0xff7fffff)),
                new Exact("as_long(as_ulong(l))", In::l),
                new Exact("as_long(INT2(i, j))", in -> (long) in.j << 32 | unsigned(in.i)),
                new Exact("popcount(i)", in -> Integer.bitCount(in.i)),
                new Exact("popcount(l)", in -> Long.bitCount(in.l)),
                new Exact("clz(i)", in -> Integer.numberOfLeadingZeros(in.i)),
                new Exact("clz((ulong) l)", in -> Long.numberOfLeadingZeros(in.l)),
                new Exact("ctz((uint) i)", in -> Integer.numberOfTrailingZeros(in.i)),
                new Exact("ctz(l)", in -> Long.numberOfTrailingZeros(in.l)),
                new Exact("rotate(i, j)", in -> Integer.rotateLeft(in.i, in.j)),
                new Exact("rotate((ulong) l, j)", in -> Long.rotateLeft(in.l, in.j)),
                new Exact("mul_hi(i, j)", in -> ((long) in.i * in.j) >> 32),
                new Exact("mul_hi((uint) i, j)", in -> (unsigned(in.i) * unsigned(in.j)) >>> 32),
                new Exact("mul_hi(l, m)", in -> Math.multiplyHigh(in.l, in.m)),
                new Exact(
                    "mul_hi((ulong) l, m)",
                    in -> unsigned(in.l).multiply(unsigned(in.m)).shiftRight(64).longValue()),
                new Exact(
                    "isnan(x * NAN) + isinf(x * INFINITY) + isfinite(x) + !!signbit(-x)", in -> 4),
                new Exact("sizeof(float3) + sizeof(int3) + sizeof(uint3)", in -> 48),
                new Exact(
                    "(INT4(0, 0, 0, i) % 7 ^ ~INT4(1, 2, 3, j) >> 2).w",
                    in -> in.i % 7 ^ ~in.j >> 2),
                new Exact("(UINT2(0, i) << 3 & j | 5).y", in -> unsigned(((in.i << 3) & in.j) | 5)),
                new Exact("abs(INT3(0, 0, i / 2)).z - 5", in -> Math.abs(in.i / 2) - 5),
                new Exact("max(INT2(0, i), j).y", in -> Math.max(in.i, in.j)),
                new Exact(
                    "popcount(UINT3(0, 0, i)).z + ctz(UINT4(0, 0, 0, 8)).w",
                    in -> Integer.bitCount(in.i) + 3),
                new Exact("convert_int4(FLOAT4(0, 0, 0, -y)).w", in -> (int) -in.y),
                new Exact("as_int4(FLOAT4(0, 0, x, 0)).z", in -> bits(in.x))));
    for (int at = 0; at < 4; at++) {
      int lane = at;
      String of = "(l, m, i)." + "xyzw".charAt(lane);
      rows.add(new Exact("RANDOM_BITS" + of, in -> unsigned(philox(in.l, in.m, in.i)[lane])));
      rows.add(
          new Exact(
              "as_int(RANDOM_UNIFORM" + of + ")", in -> bits((float) uniform(in, lane, false))));
    }
    return rows;
  }

  /** The error function's series, which is exact to a double's precision below 1. */
  private static double erf(double x) {
    double sum = 0;
    double term = x;
    for (int n = 0; n < 30; n++, term *= -x * x / n) {
      sum += term / (2 * n + 1);
    }
    return sum * 2 / Math.sqrt(Math.PI);
  }

  private static Map<String, DoubleUnaryOperator> ofOne() {
    Map<String, DoubleUnaryOperator> all = new TreeMap<>();
    all.putAll(
        Map.of("acos", Math::acos, "asin", Math::asin, "atan", Math::atan, "cos", Math::cos));
    all.putAll(Map.of("sin", Math::sin, "tan", Math::tan, "cosh", Math::cosh, "sinh", Math::sinh));
    all.putAll(
        Map.of("tanh", Math::tanh, "cbrt", Math::cbrt, "sqrt", Math::sqrt, "exp", Math::exp));
    all.putAll(
        Map.of("expm1", Math::expm1, "log", Math::log, "log10", Math::log10, "log1p", Math::log1p));
    all.putAll(
        Map.of(
            "ceil", Math::ceil, "floor", Math::floor, "rint", Math::rint, "nearbyint", Math::rint));
    all.putAll(
        Map.of(
            "fabs", Math::abs, "abs", Math::abs, "sign", Math::signum, "erf", PortableWords::erf));
    all.put("erfc", x -> 1 - erf(x));
    all.put("round", x -> (double) Math.round(x));
    all.put("trunc", x -> (double) (long) x);
    all.put("asinh", x -> Math.log(x + Math.sqrt(x * x + 1)));
    all.put("atanh", x -> Math.log((1 + x) / (1 - x)) / 2);
    all.put("cospi", x -> Math.cos(Math.PI * x));
    all.put("sinpi", x -> Math.sin(Math.PI * x));
    all.put("exp2", x -> Math.pow(2, x));
    all.put("exp10", x -> Math.pow(10, x));
    all.put("log2", x -> Math.log(x) / Math.log(2));
    all.put("rsqrt", x -> 1 / Math.sqrt(x));
    return all;
  }

  private static Map<String, DoubleBinaryOperator> ofTwo() {
    Map<String, DoubleBinaryOperator> all = new TreeMap<>();
    all.putAll(Map.of("atan2", Math::atan2, "copysign", Math::copySign, "hypot", Math::hypot));
    all.putAll(Map.of("fmax", Math::max, "fmin", Math::min, "max", Math::max, "min", Math::min));
    all.putAll(Map.of("pow", Math::pow, "remainder", Math::IEEEremainder, "fmod", (a, b) -> a % b));
    all.put("fdim", (a, b) -> Math.max(a - b, 0));
    all.put("step", (edge, x) -> x < edge ? 0 : 1);
    all.put("nextafter", Math::nextAfter);
    return all;
  }

  /**
   * {@code PAIR} makes a vector of two {@code REAL}s, which {@code x} and {@code y} are here too.
   */
  static List<Near> near(boolean wide) {
    List<Near> rows = new ArrayList<>();
    ofOne()
        .forEach(
            (name, f) ->
                rows.add(
                    new Near(
                        "%1$s(x) + %1$s(PAIR(x, x / 2)).y".formatted(name),
                        in -> f.applyAsDouble(in.x) + f.applyAsDouble(in.x / 2))));
    ofTwo()
        .forEach(
            (name, f) ->
                rows.add(
                    new Near(
                        "%1$s(y, x) + %1$s(PAIR(1, y), 2).y".formatted(name),
                        in -> f.applyAsDouble(in.y, in.x) + f.applyAsDouble(in.y, 2))));
    rows.addAll(
        List.of(
            new Near("acosh(y)", in -> Math.log(in.y + Math.sqrt((double) in.y * in.y - 1))),
            new Near(
                "tgamma(x + 1) / tgamma(x) + exp(lgamma(y + 1) - lgamma(y)) / 9",
                in -> in.x + in.y / 9.0),
            new Near(
                "sqrt(j & 255) + pow(2, x) + pow(y, 0.5)",
                in -> Math.sqrt(in.j & 255) + Math.pow(2, in.x) + Math.sqrt(in.y)),
            new Near("fabsf(-x) * (REAL) 2 + fmaxf(x, y) + ldexp(x, 3)", in -> 10.0 * in.x + in.y),
            new Near("fma(x, y, 1)", in -> (double) in.x * in.y + 1),
            new Near(
                "mix(x, y, 0.25) + mix(PAIR(0, 4), PAIR(0, 8), x).y",
                in -> 4.75 * in.x + in.y / 4.0 + 4),
            new Near("smoothstep(0, 2, x)", in -> in.x / 2.0 * in.x / 2 * (3.0 - in.x)),
            new Near("clamp(PAIR(x, y), 2, 3).y", in -> Math.max(2, Math.min(in.y, 3))),
            new Near(
                "(2 * -PAIR(1, x) / y + 1 - PAIR(0, y)).y", in -> -2.0 * in.x / in.y + 1 - in.y),
            new Near("dot(PAIR(x, y), PAIR(2, 3))", in -> 2.0 * in.x + 3.0 * in.y),
            new Near(
                "length(PAIR(x, y)) + distance(PAIR(x, 0), PAIR(0, y))",
                in -> 2 * Math.hypot(in.x, in.y)),
            new Near(
                "normalize(PAIR(x, y)).x + normalize(PAIR(0, 0)).x",
                in -> in.x / Math.hypot(in.x, in.y))));
    for (int at = 0; at < (wide ? 2 : 4); at++) {
      int lane = at;
      String of = (wide ? "_DOUBLE" : "") + "(l, m, i)." + "xyzw".charAt(lane);
      rows.add(new Near("RANDOM_UNIFORM" + of, in -> uniform(in, lane, wide)));
      rows.add(new Near("RANDOM_NORMAL" + of, in -> normal(in, lane, wide)));
    }
    if (wide) {
      rows.add(new Near("as_double(as_long(x) + (1L << 52)) * M_PI", in -> 2 * Math.PI * in.x));
    } else {
      rows.add(
          new Near("cross(FLOAT3(x, y, 1), FLOAT3(2, 3, 4)).z", in -> 3.0 * in.x - 2.0 * in.y));
      rows.add(
          new Near(
              "convert_float3(INT3(0, 0, i)).z * M_PI_F * M_E_F", in -> in.i * Math.PI * Math.E));
    }
    return rows;
  }
}
