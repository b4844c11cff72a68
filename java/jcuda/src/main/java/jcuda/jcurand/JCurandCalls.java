package jcuda.jcurand;

import dev.ferrogpu.jcuda.internal.Checks;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** Copies of cuRAND's constant tables for Sobol sequences. */
final class JCurandCalls {
  /** The dimensions that each table covers. */
  private static final int DIMENSIONS = 20_000;

  private JCurandCalls() {}

  static int curandGetDirectionVectors32(int[][][] vectors, int set) {
    Checks.holds(vectors, 1, "vectors");
    return read(
        table -> JCurand.curandGetDirectionVectors32(table, set),
        Integer.SIZE * Integer.BYTES,
        bytes -> {
          IntBuffer values = bytes.asIntBuffer();
          vectors[0] = new int[DIMENSIONS][Integer.SIZE];
          for (int[] vector : vectors[0]) {
            values.get(vector);
          }
        });
  }

  static int curandGetDirectionVectors64(long[][][] vectors, int set) {
    Checks.holds(vectors, 1, "vectors");
    return read(
        table -> JCurand.curandGetDirectionVectors64(table, set),
        Long.SIZE * Long.BYTES,
        bytes -> {
          LongBuffer values = bytes.asLongBuffer();
          vectors[0] = new long[DIMENSIONS][Long.SIZE];
          for (long[] vector : vectors[0]) {
            values.get(vector);
          }
        });
  }

  static int curandGetScrambleConstants32(int[][] constants) {
    Checks.holds(constants, 1, "constants");
    return read(
        JCurand::curandGetScrambleConstants32,
        Integer.BYTES,
        bytes -> {
          constants[0] = new int[DIMENSIONS];
          bytes.asIntBuffer().get(constants[0]);
        });
  }

  static int curandGetScrambleConstants64(long[][] constants) {
    Checks.holds(constants, 1, "constants");
    return read(
        JCurand::curandGetScrambleConstants64,
        Long.BYTES,
        bytes -> {
          constants[0] = new long[DIMENSIONS];
          bytes.asLongBuffer().get(constants[0]);
        });
  }

  private static int read(
      ToIntFunction<Pointer> find, int bytesPerDimension, Consumer<ByteBuffer> copy) {
    Pointer table = new Pointer();
    int status = find.applyAsInt(table);
    if (status == curandStatus.CURAND_STATUS_SUCCESS) {
      copy.accept(PointerAccess.view(PointerAccess.value(table), DIMENSIONS * bytesPerDimension));
    }
    return status;
  }
}
