package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.COMPLEX128;
import static dev.ferrogpu.array.DType.COMPLEX64;
import static dev.ferrogpu.array.DType.FLOAT16;
import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.FLOAT64;
import static dev.ferrogpu.array.DType.INT32;
import static dev.ferrogpu.array.DType.INT64;
import static dev.ferrogpu.array.DType.UINT64;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.junit.GpuTest;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** What NumPy does in float64, on devices with and without that. */
class WidestFloatTest {
  @GpuTest
  void resultsHaveTheWidestFloatOfTheDevice(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray ints = arrays.array(new int[] {1, 9});
    GpuArray floats = arrays.array(new float[] {0.5f, 2});
    DType widest = gpu.device().supportsFp64() ? FLOAT64 : FLOAT32;
    assertHolds(widest, ints.sqrt(), 1, 3);
    assertHolds(widest, ints.plus(floats), 1.5, 11);
    assertHolds(widest, ints.variance(), 16);
    assertHolds(widest, ints.matmul(floats), 18.5);
    assertHolds(widest, arrays.concat(0, ints, floats), 1, 9, 0.5, 2);
    assertHolds(widest, ints.astype(UINT64).minus(ints.times(2)), -1, -9);
    assertHolds(widest == FLOAT64 ? COMPLEX128 : COMPLEX64, arrays.complex(ints, 2), 1, 2, 9, 2);
  }

  @GpuTest
  void largeIntegersAreCountedAndRangedExactlyOrRefused(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    for (long start : new long[] {1_700_000_000, -1_700_000_000, 1L << 50}) {
      GpuArray times = arrays.arange(DType.INT64, start, start + 100, 1);
      assertArrayEquals(new long[] {25, 25, 25, 25}, times.histogram(4).counts().toLongs());
      assertArrayEquals(
          new long[] {5, 5},
          times.histogram(2, (double) (start + 10), (double) (start + 19)).counts().toLongs());
    }
    GpuArray nearZero = arrays.array(new int[] {-100_000_000, -3, -2, -1, 0, 1, 2, 100_000_000});
    assertArrayEquals(new long[] {4, 4}, nearZero.histogram(2).counts().toLongs());
    assertArrayEquals(new long[] {4, 4}, nearZero.histogram(2, -1e30, 1e30).counts().toLongs());
    assertArrayEquals(new long[] {0, 0}, nearZero.histogram(2, 1e30, 2e30).counts().toLongs());
    assertArrayEquals(new long[] {0, 0}, nearZero.histogram(2, -2e30, -1e30).counts().toLongs());
    long[] nanos =
        LongStream.range(0, 1000).map(i -> 1_700_000_000_000_000_001L + 77 * i).toArray();
    long[] expected = new long[4];
    double first = (double) nanos[0];
    double width = ((double) nanos[999] - first) / 4;
    for (long time : nanos) {
      expected[
          (int) IntStream.range(1, 4).filter(i -> (double) time >= i * width + first).count()]++;
    }
    assertArrayEquals(expected, arrays.array(nanos).histogram(4).counts().toLongs());
    assertArrayEquals(
        expected, arrays.array(nanos).astype(DType.UINT64).histogram(4).counts().toLongs());

    assertEquals(0, arrays.arange(DType.INT64, 1e9, 1e9, 0.5).size());
    if (gpu.device().supportsFp64()) {
      assertEquals(1_000_000_001, arrays.arange(DType.INT64, 1e9, 1e9 + 2, 0.5).get(2).toLong());
    } else {
      assertThrows(
          UnsupportedOperationException.class,
          () -> arrays.arange(DType.INT64, 8e6, 8e6 + 2, 0.25));
    }
  }

  @GpuTest
  void aWeightedCountKeepsSmallWeightsBesideLargeSums(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    float[] weights = new float[4097];
    Arrays.fill(weights, 1);
    weights[0] = 1 << 24;
    GpuArray keys = arrays.full(DType.INT32, 99_999, weights.length);
    assertEquals((1 << 24) + 4096, keys.bincount(arrays.array(weights), 0).get(-1).toDouble(), 16);
  }

  /** Steps stay pending, so this compiles nothing. */
  @GpuTest
  void noElementwiseStepNeedsATypeThatTheDeviceLacks(Gpu gpu) throws IllegalAccessException {
    List<GpuArray> arrays =
        Stream.of(DType.values())
            .filter(it -> gpu.device().supportsFp64() || it.carrier != ElementType.DOUBLE)
            .map(it -> GpuArrays.of(gpu).zeros(it, 2))
            .toList();
    List<Object[]> others = new ArrayList<>(List.of(new Object[][] {{}, {3}, {0.25}}));
    arrays.forEach(other -> others.add(new Object[] {other}));
    int results = 0;
    for (Method method : ElementwiseMethods.class.getDeclaredMethods()) {
      for (Object[] other : others) {
        boolean takes =
            Modifier.isPublic(method.getModifiers())
                && method.getParameterCount() == other.length
                && (other.length == 0 || method.getParameterTypes()[0].isInstance(other[0]));
        for (GpuArray array : takes ? arrays : List.<GpuArray>of()) {
          try {
            ((GpuArray) method.invoke(array, other)).release();
            results++;
          } catch (InvocationTargetException e) {
            // Some steps are not defined for some types on any device.
            assertInstanceOf(IllegalArgumentException.class, e.getCause(), method + " of " + array);
          }
        }
      }
    }
    assertTrue(results > 3000, results + " results");
  }

  private static void assertHolds(DType dtype, GpuArray array, double... elements) {
    assertEquals(dtype, array.dtype());
    assertArrayEquals(elements, array.toDoubles());
  }

  @GpuTest
  void doublesReachJavaAsItsCastsWouldGiveThem(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    Random random = new Random(1);
    // These hold two ties, and roundings that carry into the exponent.
    LongStream edges =
        LongStream.of(0, -1, Long.MIN_VALUE, Long.MAX_VALUE, (1L << 53) + 1, (1L << 53) + 3);
    long[] longs =
        LongStream.concat(edges, random.longs(999).map(v -> v >> random.nextInt(64))).toArray();
    assertArrayEquals(
        Arrays.stream(longs).asDoubleStream().toArray(), arrays.array(longs).toDoubles());
    assertEquals(0x1p64, arrays.array(new long[] {-1}).astype(UINT64).toDoubles()[0]);

    float[] floats =
        Arrays.copyOf(new float[] {0, -0f, -1 / 0f, Float.NaN, Float.MIN_VALUE, -1e-39f}, 1000);
    IntStream.range(6, 1000).forEach(i -> floats[i] = Float.intBitsToFloat(random.nextInt()));
    assertArrayEquals(
        IntStream.range(0, 1000).mapToDouble(i -> floats[i]).toArray(),
        arrays.array(floats).toDoubles());

    GpuArray halves = arrays.array(new float[][] {{1, 2}, {0.25f, -3}}).astype(FLOAT16);
    assertArrayEquals(
        new double[][] {{1, 0.25}, {2, -3}}, halves.transpose().copyTo(new double[2][2]));
    assertEquals(0, arrays.zeros(COMPLEX64, 0).toDoubles().length);
  }

  @GpuTest
  void integersAreNotRoundedToFloat32ToBeCompared(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    int big = 1 << 24;
    GpuArray ints = arrays.array(new int[] {-big - 1, 0, big + 1, big + 1});
    GpuArray floats = arrays.array(new float[] {-big, -0f, big, Float.NaN});
    assertArrayEquals(
        new boolean[] {false, true, true, false}, ints.greaterEqual(floats).toBooleans());
    assertArrayEquals(new boolean[] {true, false, true, true}, ints.notEqual(floats).toBooleans());
    assertArrayEquals(
        new boolean[] {false, false, true, true}, ints.greater(big + 0.5).toBooleans());
    assertArrayEquals(new long[] {1, 2, 2, 4}, ints.searchSortedRight(floats).toLongs());
  }

  @GpuTest
  void rangesKeepWholeNumbersAndWideEnds(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    assertArrayEquals(
        new long[] {1_000_000_000, 1_000_000_001}, arrays.arange(INT64, 1e9, 1e9 + 2, 1).toLongs());
    float end = 0x1.8p127f;
    assertArrayEquals(
        new float[] {-end, -end / 2, 0, end / 2, end},
        arrays.linspace(FLOAT32, -end, end, 5).toFloats());
  }

  @GpuTest
  void float64ThatIsAskedForByNameIsRefusedWhereItIsMissing(Gpu gpu) {
    assumeFalse(gpu.device().supportsFp64(), "this device has float64");
    GpuArrays arrays = GpuArrays.of(gpu);
    for (Executable call :
        List.<Executable>of(
            () -> arrays.array(new double[] {1}),
            () -> arrays.zeros(INT32, 1).astype(FLOAT64),
            () -> arrays.linspace(FLOAT64, 0, 1, 2),
            () -> arrays.random(1).normal(FLOAT64, 1))) {
      String message = assertThrows(UnsupportedOperationException.class, call).getMessage();
      assertTrue(message.contains("has no float64") && message.contains("float32"), message);
    }
  }
}
