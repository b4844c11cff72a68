package dev.ferrogpu.array;

import static dev.ferrogpu.array.DType.BOOL;
import static dev.ferrogpu.array.DType.COMPLEX64;
import static dev.ferrogpu.array.DType.FLOAT16;
import static dev.ferrogpu.array.DType.FLOAT32;
import static dev.ferrogpu.array.DType.FLOAT64;
import static dev.ferrogpu.array.DType.INT32;
import static dev.ferrogpu.array.DType.INT64;
import static dev.ferrogpu.array.DType.INT8;
import static dev.ferrogpu.array.DType.UINT64;
import static dev.ferrogpu.array.DType.UINT8;
import static dev.ferrogpu.array.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import java.math.BigInteger;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** Arrays of lists, of buffers and of other arrays, and what they say of themselves. */
class ArrayValuesTest {
  private static void assertIs(String outline, double[] elements, GpuArray array) {
    assertEquals(outline, array.dtype() + Arrays.toString(array.shape()));
    assertArrayEquals(elements, array.toDoubles());
  }

  private static double[] of(double... elements) {
    return elements;
  }

  @GpuTest
  void listsTakeTheTypeThatHoldsTheirNumbers(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray x = arrays.array(List.of(1, 2.5));
    GpuArray m = arrays.array(List.of(List.of(1, 2), List.of(3, 4)), DType.FLOAT32);
    GpuArray points = arrays.array(FloatBuffer.allocate(12), DType.FLOAT32, -1, 3);

    DType widest = gpu.device().supportsFp64() ? FLOAT64 : FLOAT32;
    assertIs(widest + "[2]", of(1, 2.5), x);
    assertIs("float32[2, 2]", of(1, 2, 3, 4), m);
    assertArrayEquals(new long[] {4, 3}, points.shape());
    assertIs("int32[]", of(7), arrays.array(7));
    assertIs("bool[2]", of(1, 0), arrays.array(new Boolean[] {true, false}));
    assertIs("int32[2, 1]", of(1, 2), arrays.array(new Integer[][] {{1}, {2}}));
    assertIs("float32[2, 1]", of(1, 2), arrays.array(List.of(new float[] {1}, new float[] {2})));
    assertIs("int32[2, 1]", of(1, 2), arrays.array(List.of(new byte[] {1}, List.of(2))));
    assertIs("float32[2]", of(1, 0.5), arrays.array(List.of(true, 0.5f)));
    assertIs("float32[2, 1]", of(1, 2), arrays.array(new double[] {1, 2}, FLOAT32, -1, 1));
    assertIs("int32[2]", of(-1, 2), arrays.array(List.of(-1.9, 2.9f), INT32));
    assertArrayEquals(new long[] {1, 1L << 60}, arrays.array(List.of(1, 1L << 60)).toLongs());
    assertEquals("GpuArray " + widest + "[1, 0]", arrays.array(List.of(List.of())).toString());
  }

  @GpuTest
  void badValuesAreNamed(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    assertRefused(() -> arrays.array(List.of(List.of(1), List.of(1, 2))), "values[1] has length 2");
    assertRefused(() -> arrays.array(List.of(new int[1], new int[2])), "values[1] has length 2");
    assertRefused(() -> arrays.array(List.of(List.of(1), 2)), "values[1] is no list");
    assertRefused(() -> arrays.array(List.of(1, List.of(2))), "values[1] is a list");
    assertRefused(() -> arrays.array(List.of(Arrays.asList(1, null))), "values[0][1] is null");
    assertRefused(() -> arrays.array("12"), "String");
    assertRefused(() -> arrays.array(List.of(arrays.array(1))), "stack");
    assertRefused(() -> arrays.array(List.of(128), INT8), "128", "int8");
    assertRefused(() -> arrays.array(-1, UINT8), "-1", "uint8");
    assertRefused(() -> arrays.array(Double.NaN, INT32), "NaN", "int32");
    assertRefused(() -> arrays.array(0x1p63, INT64), "int64");
    List<Object> loop = new ArrayList<>();
    loop.add(loop);
    assertRefused(() -> arrays.array(loop), "32 axes");
    List<?> huge = Collections.nCopies(1 << 20, Collections.nCopies(1 << 20, 0));
    assertRefused(() -> arrays.array(huge), "too large");

    FloatBuffer seven = FloatBuffer.allocate(7);
    assertRefused(() -> arrays.array(seven, FLOAT32, -1, 3), "7 elements of float32", "[-1, 3]");
    assertRefused(() -> arrays.array(seven, FLOAT32, -1, -1), "[-1, -1]");
    assertRefused(() -> arrays.array(seven, FLOAT32, 1L << 62, 4), "7 elements");
    assertRefused(() -> arrays.array(seven, COMPLEX64, -1), "28 bytes", "complex64");
    assertRefused(() -> arrays.array(seven, FLOAT16, -1), "float16", "ShortBuffer");
    assertRefused(() -> arrays.array(seven), "type and a shape");
    try (Gpu scope = gpu.scope()) {
      assertArrayEquals(new long[] {2, 3}, arrays.wrap(scope.ints(6), INT32, -1, 3).shape());
      assertRefused(() -> arrays.wrap(scope.ints(7), INT32, -1, 3), "7 elements", "[-1, 3]");
    }
  }

  @GpuTest
  void anArrayIsCopiedToAnyGpuOrScope(Gpu gpu) {
    int[] values = IntStream.range(0, 2_400_003).toArray();
    GpuArray x;
    try (Gpu scope = gpu.scope()) {
      x = GpuArrays.of(gpu).array(GpuArrays.of(scope).array(values));
    }
    for (DeviceInfo device : List.of(gpu.device(), Gpu.devices().get(0))) {
      try (Gpu other = Gpu.open(device)) {
        GpuArray there = GpuArrays.of(other).array(x);
        assertArrayEquals(values, there.toInts());
        there.assign(0);
        GpuArray none = GpuArrays.of(other).array(x.reshape(3, -1).get(Index.until(0)));
        assertArrayEquals(new long[] {0, 800_001}, none.shape());
      }
    }
    assertArrayEquals(values, x.toInts());
  }

  @GpuTest
  void oneElementPrintsAsItsValue(Gpu gpu) {
    GpuArrays arrays = GpuArrays.of(gpu);
    GpuArray tenth = arrays.array(0.1f);
    assertEquals("0.1", tenth.toString());
    assertEquals("true", arrays.array(List.of(2), BOOL).toString());
    assertEquals("-3", arrays.array(new int[][] {{-3}}).toString());
    BigInteger most = BigInteger.TWO.pow(64).subtract(BigInteger.ONE);
    assertEquals(most.toString(), arrays.array(most, UINT64).toString());
    FloatBuffer parts = FloatBuffer.wrap(new float[] {1, -2});
    assertEquals("1.0-2.0j", arrays.array(parts, COMPLEX64).toString());
    gpu.record(launches -> assertEquals("GpuArray float32[]", tenth.toString())).close();
    GpuArray end =
        arrays.repeat(
            3,
            tenth,
            x -> {
              GpuArray next = x.times(2);
              assertEquals("GpuArray float32[]", next.toString());
              // A debugger may ask from a thread of its own.
              assertEquals(
                  "GpuArray float32[]", CompletableFuture.supplyAsync(next::toString).join());
              return next;
            });
    assertEquals("0.8", end.toString());
    tenth.release();
    assertEquals("GpuArray (released)", tenth.toString());
  }

  @GpuTest
  void anArrayThatHasEndedSaysWhy(Gpu gpu) {
    GpuArray kept = GpuArrays.of(gpu).array(new float[2]);
    GpuArray released = kept.plus(1);
    released.release();
    assertEnded(() -> kept.plus(released), "release()");
    GpuArray inScope;
    try (Gpu scope = gpu.scope()) {
      inScope = GpuArrays.of(scope.scope()).array(new float[2]);
    }
    assertEnded(() -> kept.plus(inScope), "a scope that is closed");
    assertEnded(() -> inScope.arrays().zeros(INT8, 1), "a scope that is closed");
    GpuArray ofOther;
    try (Gpu other = Gpu.open(gpu.device())) {
      ofOther = GpuArrays.of(other.scope()).array(new float[2]);
    }
    assertEnded(ofOther::toFloats, ofOther.arrays().gpu() + ", which is closed");
  }

  private static void assertEnded(Executable call, String reason) {
    String message = assertThrows(IllegalStateException.class, call).getMessage();
    assertTrue(message.contains(reason), message);
  }
}
