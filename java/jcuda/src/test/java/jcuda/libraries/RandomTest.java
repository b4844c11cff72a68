package jcuda.libraries;

import static jcuda.jcurand.curandRngType.CURAND_RNG_PSEUDO_DEFAULT;
import static jcuda.jcurand.curandRngType.CURAND_RNG_PSEUDO_MRG32K3A;
import static jcuda.jcurand.curandRngType.CURAND_RNG_PSEUDO_PHILOX4_32_10;
import static jcuda.jcurand.curandRngType.CURAND_RNG_QUASI_SOBOL32;
import static jcuda.libraries.Precision.D;
import static jcuda.libraries.Precision.S;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.jcurand.JCurand;
import jcuda.jcurand.curandDirectionVectorSet;
import jcuda.jcurand.curandGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RandomTest extends OnLibrary {
  private static final int N = 100_000;

  @Override
  void start() {
    JCurand.setExceptionsEnabled(true);
    JCurand.curandGetVersion(new int[1]);
  }

  private curandGenerator onDevice(int type) {
    return made(
        new curandGenerator(),
        it -> JCurand.curandCreateGenerator(it, type),
        JCurand::curandDestroyGenerator);
  }

  private static void assertMoments(double mean, double deviation, DoubleStream stream) {
    double[] values = stream.toArray();
    assertEquals(mean, Arrays.stream(values).average().orElseThrow(), 5 * deviation / Math.sqrt(N));
    double variance =
        Arrays.stream(values).map(x -> (x - mean) * (x - mean)).average().orElseThrow();
    assertEquals(deviation, Math.sqrt(variance), 0.02 * deviation);
  }

  @ParameterizedTest
  @ValueSource(
      ints = {
        CURAND_RNG_PSEUDO_DEFAULT,
        CURAND_RNG_PSEUDO_MRG32K3A,
        CURAND_RNG_PSEUDO_PHILOX4_32_10
      })
  void eachDistributionHasItsMoments(int type) {
    curandGenerator generator = onDevice(type);
    JCurand.curandSetPseudoRandomGeneratorSeed(generator, 42);
    Pointer out = allocate(8L * N);
    JCurand.curandGenerateUniform(generator, out, N);
    assertMoments(0.5, Math.sqrt(1 / 12.0), Arrays.stream(download(S, out, N, 1).re));
    JCurand.curandGenerateNormal(generator, out, N, 3, 2);
    assertMoments(3, 2, Arrays.stream(download(S, out, N, 1).re));
    JCurand.curandGenerateLogNormalDouble(generator, out, N, -1, 0.5);
    assertMoments(-1, 0.5, Arrays.stream(download(D, out, N, 1).re).map(Math::log));
    JCurand.curandGeneratePoisson(generator, out, N, 9);
    assertMoments(9, 3, IntStream.of(ints(out, N)).asDoubleStream());
  }

  @Test
  void aHostGeneratorFillsAnArrayWithTheDevicesSequence() {
    curandGenerator device = onDevice(CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerator host =
        made(
            new curandGenerator(),
            it -> JCurand.curandCreateGeneratorHost(it, CURAND_RNG_PSEUDO_DEFAULT),
            JCurand::curandDestroyGenerator);
    JCurand.curandSetPseudoRandomGeneratorSeed(device, 1L << 40);
    JCurand.curandSetPseudoRandomGeneratorSeed(host, 1L << 40);
    Pointer out = allocate(4L * N);
    int[] array = new int[N];
    JCurand.curandGenerate(device, out, N);
    JCurand.curandGenerate(host, Pointer.to(array), N);
    assertArrayEquals(ints(out, N), array);
    assertThrows(
        IllegalArgumentException.class,
        () -> JCurand.curandGenerate(host, Pointer.to(array), N + 1));
    assertThrows(
        IllegalArgumentException.class, () -> JCurand.curandGenerate(device, Pointer.to(array), N));
  }

  @Test
  void sobolPointsAreTheGrayCodeSumsOfTheDirectionVectors() {
    int[][][] vectors = new int[1][][];
    JCurand.curandGetDirectionVectors32(
        vectors, curandDirectionVectorSet.CURAND_DIRECTION_VECTORS_32_JOEKUO6);
    curandGenerator generator = onDevice(CURAND_RNG_QUASI_SOBOL32);
    JCurand.curandSetQuasiRandomGeneratorDimensions(generator, 3);
    Pointer out = allocate(4 * 3 * 64);
    JCurand.curandGenerate(generator, out, 3 * 64);
    int[] expected = new int[3 * 64];
    for (int i = 0; i < expected.length; i++) {
      expected[i] =
          i % 64 == 0
              ? 0
              : expected[i - 1] ^ vectors[0][i / 64][Integer.numberOfTrailingZeros(i % 64)];
    }
    assertArrayEquals(expected, ints(out, expected.length));

    long[][][] wide = new long[1][][];
    JCurand.curandGetDirectionVectors64(
        wide, curandDirectionVectorSet.CURAND_DIRECTION_VECTORS_64_JOEKUO6);
    assertEquals(vectors[0][19_999][5], (int) (wide[0][19_999][5] >>> 32));
    int[][] scrambles = new int[1][];
    long[][] wideScrambles = new long[1][];
    JCurand.curandGetScrambleConstants32(scrambles);
    JCurand.curandGetScrambleConstants64(wideScrambles);
    assertEquals(20_000, Arrays.stream(wideScrambles[0]).distinct().count());
    assertEquals(20_000, (double) Arrays.stream(scrambles[0]).distinct().count(), 10);
  }
}
