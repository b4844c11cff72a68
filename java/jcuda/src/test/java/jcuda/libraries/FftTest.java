package jcuda.libraries;

import static jcuda.jcufft.JCufft.CUFFT_FORWARD;
import static jcuda.jcufft.JCufft.CUFFT_INVERSE;
import static jcuda.jcufft.cufftType.CUFFT_C2C;
import static jcuda.jcufft.cufftType.CUFFT_C2R;
import static jcuda.jcufft.cufftType.CUFFT_D2Z;
import static jcuda.jcufft.cufftType.CUFFT_R2C;
import static jcuda.jcufft.cufftType.CUFFT_Z2D;
import static jcuda.jcufft.cufftType.CUFFT_Z2Z;
import static jcuda.libraries.Precision.C;
import static jcuda.libraries.Precision.D;
import static jcuda.libraries.Precision.S;
import static jcuda.libraries.Precision.Z;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FftTest extends OnLibrary {
  private int[] size = {};

  @Override
  void start() {
    JCufft.setExceptionsEnabled(true);
    JCufft.cufftGetVersion(new int[1]);
  }

  private int choose(int rank) {
    size = Arrays.copyOfRange(new int[] {3, 4, 6}, 3 - rank, 3);
    return IntStream.of(size).reduce(1, (a, b) -> a * b);
  }

  private cufftHandle plan(int type) {
    return made(
        new cufftHandle(),
        plan -> {
          switch (size.length) {
            case 1 -> JCufft.cufftPlan1d(plan, size[0], type, 1);
            case 2 -> JCufft.cufftPlan2d(plan, size[0], size[1], type);
            default -> JCufft.cufftPlan3d(plan, size[0], size[1], size[2], type);
          }
        },
        JCufft::cufftDestroy);
  }

  /** The transform by its definition; with {@code half}, only what cuFFT keeps for real input. */
  private Matrix dft(Matrix x, int sign, boolean half) {
    int last = size[size.length - 1];
    int[] kept = IntStream.range(0, x.rows).filter(k -> !half || k % last <= last / 2).toArray();
    Matrix waves = new Matrix(kept.length, x.rows);
    for (int i = 0; i < waves.re.length; i++) {
      int k = kept[i % kept.length];
      int j = i / kept.length;
      double turns = 0;
      for (int axis = size.length - 1; axis >= 0; axis--) {
        turns += (double) (k % size[axis]) * (j % size[axis]) / size[axis];
        k /= size[axis];
        j /= size[axis];
      }
      waves.re[i] = Math.cos(2 * Math.PI * turns);
      waves.im[i] = sign * Math.sin(2 * Math.PI * turns);
    }
    return waves.times(x);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void eachKindOnTheDevice(int rank) {
    int n = choose(rank);
    for (Precision p : new Precision[] {C, Z}) {
      Matrix x = random(p, n, 1);
      Pointer out = allocate(16L * n);
      for (int sign : new int[] {CUFFT_FORWARD, CUFFT_INVERSE}) {
        if (p == C) {
          JCufft.cufftExecC2C(plan(CUFFT_C2C), upload(p, x), out, sign);
        } else {
          JCufft.cufftExecZ2Z(plan(CUFFT_Z2Z), upload(p, x), out, sign);
        }
        assertHolds(p, dft(x, sign, false), out);
      }
    }
    Matrix real = random(S, n, 1);
    Matrix spectrum = dft(real, CUFFT_FORWARD, true);
    Pointer out = allocate(16L * n);
    JCufft.cufftExecR2C(plan(CUFFT_R2C), upload(S, real), out);
    assertHolds(C, spectrum, out);
    JCufft.cufftExecD2Z(plan(CUFFT_D2Z), upload(D, real), out);
    assertHolds(Z, spectrum, out);
    JCufft.cufftExecC2R(plan(CUFFT_C2R), upload(C, spectrum), out);
    assertHolds(S, real.times(Matrix.scalar(n, 0)), out);
    JCufft.cufftExecZ2D(plan(CUFFT_Z2D), upload(Z, spectrum), out);
    assertHolds(D, real.times(Matrix.scalar(n, 0)), out);
  }

  private static double[] interleaved(Matrix x) {
    return IntStream.range(0, 2 * x.rows)
        .mapToDouble(i -> i % 2 == 0 ? x.re[i / 2] : x.im[i / 2])
        .toArray();
  }

  private static float[] floats(double[] values) {
    float[] result = new float[values.length];
    IntStream.range(0, values.length).forEach(i -> result[i] = (float) values[i]);
    return result;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void eachKindOnArraysOfJustTheRightLength(int rank) {
    int n = choose(rank);
    Matrix x = random(Z, n, 1);
    double[] doubles = interleaved(x);
    float[] singles = floats(doubles);
    JCufft.cufftExecZ2Z(plan(CUFFT_Z2Z), doubles, doubles, CUFFT_FORWARD);
    JCufft.cufftExecC2C(plan(CUFFT_C2C), singles, singles, CUFFT_FORWARD);
    assertArrayEquals(interleaved(dft(x, CUFFT_FORWARD, false)), doubles, 1e-11);
    assertArrayEquals(floats(doubles), singles, 1e-4f);

    Matrix real = random(D, n, 1);
    double[] spectrum = interleaved(dft(real, CUFFT_FORWARD, true));
    double[] doubleSpectrum = new double[spectrum.length];
    float[] singleSpectrum = new float[spectrum.length];
    JCufft.cufftExecD2Z(plan(CUFFT_D2Z), real.re, doubleSpectrum);
    JCufft.cufftExecR2C(plan(CUFFT_R2C), floats(real.re), singleSpectrum);
    assertArrayEquals(spectrum, doubleSpectrum, 1e-11);
    assertArrayEquals(floats(spectrum), singleSpectrum, 1e-4f);

    double[] doubleBack = new double[n];
    float[] singleBack = new float[n];
    JCufft.cufftExecZ2D(plan(CUFFT_Z2D), doubleSpectrum, doubleBack);
    JCufft.cufftExecC2R(plan(CUFFT_C2R), singleSpectrum, singleBack);
    assertArrayEquals(real.times(Matrix.scalar(n, 0)).re, doubleBack, 1e-11);
    assertArrayEquals(floats(doubleBack), singleBack, 1e-3f);

    assertThrows(
        IllegalArgumentException.class,
        () -> JCufft.cufftExecD2Z(plan(CUFFT_D2Z), real.re, new double[spectrum.length - 1]));
    assertThrows(
        CudaException.class, () -> JCufft.cufftExecD2Z(plan(CUFFT_R2C), real.re, spectrum));
  }

  @Test
  void aStridedBatchLeavesTheGapsInItsOutputAlone() {
    int[] two = {2};
    cufftHandle plan =
        made(
            new cufftHandle(),
            it -> JCufft.cufftPlanMany(it, 1, two, two, 1, 2, two, 2, 4, CUFFT_C2C, 2),
            JCufft::cufftDestroy);
    float[] input = {1, 0, 2, 0, 5, 0, 1, 0};
    float[] output = new float[14];
    Arrays.fill(output, 9);
    JCufft.cufftExecC2C(plan, input, output, CUFFT_FORWARD);
    assertArrayEquals(new float[] {3, 0, 9, 9, -1, 0, 9, 9, 6, 0, 9, 9, 4, 0}, output, 1e-6f);
    assertThrows(
        IllegalArgumentException.class,
        () -> JCufft.cufftExecC2C(plan, input, new float[13], CUFFT_FORWARD));
  }

  @Test
  void aRealTransformInPlaceNeedsItsPadding() {
    size = new int[] {4};
    float[] padded = {1, 2, 3, 4, 0, 0};
    JCufft.cufftExecR2C(plan(CUFFT_R2C), padded, padded);
    assertArrayEquals(new float[] {10, 0, -2, 2, -2, 0}, padded, 1e-6f);
    float[] bare = new float[4];
    assertThrows(
        IllegalArgumentException.class, () -> JCufft.cufftExecR2C(plan(CUFFT_R2C), bare, bare));
  }
}
