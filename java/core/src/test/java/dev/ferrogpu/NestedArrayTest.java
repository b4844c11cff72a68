package dev.ferrogpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.Tags;
import java.util.Arrays;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.function.Executable;

/** Rows go through critical sections here. {@code LargeCopies} also has them under checked JNI. */
@Tag(Tags.UNCHECKED_JNI)
class NestedArrayTest {
  private static void assertRefused(String words, Executable call) {
    String message = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(message.contains(words), message);
  }

  @OnEachDevice
  void rowsOfEachTypeLieOneAfterTheOther(Gpu gpu) {
    assertArrayEquals(
        new boolean[] {true, false}, gpu.upload(new boolean[][] {{true}, {false}}).download());
    assertArrayEquals(new byte[] {1, 2}, gpu.upload(new byte[][] {{1}, {2}}).download());
    assertArrayEquals(new short[] {1, 2}, gpu.upload(new short[][] {{1}, {2}}).download());
    assertArrayEquals(new char[] {1, 2}, gpu.upload(new char[][][] {{{1}}, {{2}}}).download());
    assertArrayEquals(new long[] {1, 2}, gpu.upload(new long[][][] {{{1}, {2}}}).download());
    assertArrayEquals(new double[] {1, 2}, gpu.upload(new double[][] {{1, 2}}).download());
    FloatMemory memory = gpu.upload(new float[][] {{1, 2, 3}, {4, 5, 6}});
    float[][][] back = new float[3][1][2];
    memory.download(back);
    assertArrayEquals(new float[][][] {{{1, 2}}, {{3, 4}}, {{5, 6}}}, back);
    memory.slice(1, 4).upload(new float[][] {{7, 8}, {9, 0}});
    assertArrayEquals(new float[] {1, 7, 8, 9, 0, 6}, memory.download());
    assertEquals(0, gpu.upload(new int[0][]).length() + gpu.upload(new int[3][0][5]).length());
    gpu.ints(0).download(new int[3][0]);

    boolean[][] flags = new boolean[2][1];
    gpu.upload(new byte[] {0, 2}).asBooleans().download(flags);
    assertTrue(Objects.deepEquals(new boolean[][] {{false}, {true}}, flags));
  }

  @OnEachDevice
  void threadsCopyRowsThatAreShorterAndLongerThanABlock(Gpu gpu) {
    IntStream.of(1, 7, 1025, 50_001)
        .parallel()
        .forEach(
            width -> {
              int height = 600_000 / Math.max(width, 20);
              int[] flat = new SplittableRandom(width).ints((long) width * height).toArray();
              int[][] rows = new int[height][width];
              gpu.upload(flat).download(rows);
              assertArrayEquals(flat, Arrays.stream(rows).flatMapToInt(IntStream::of).toArray());
              assertArrayEquals(flat, gpu.upload(rows).download());
            });
  }

  @OnEachDevice
  void aWrongArrayIsNamedAndNothingIsCopied(Gpu gpu) {
    IntMemory memory = gpu.upload(new int[] {1, 2, 3, 4});
    int open = gpu.openResources();
    assertRefused("[1] has length 1, not 3", () -> memory.upload(new int[][] {{5, 6, 7}, {8}}));
    assertRefused("[1][0] is null", () -> memory.upload(new int[][][] {{{5, 6}}, {null}}));
    int[][][] many = new int[3][5000][1];
    many[2][4321] = new int[2];
    assertRefused("[2][4321] has length 2, not 1", () -> gpu.upload(many));
    assertRefused("[1] has length 2, not 1", () -> gpu.upload(new int[][][] {{{1}}, {{2}, {3}}}));
    assertRefused("[0] is null", () -> gpu.upload(new int[2][]));
    assertRefused("4 ints, but the array has 6", () -> memory.download(new int[2][3]));
    assertArrayEquals(new int[] {1, 2, 3, 4}, memory.download());
    assertEquals(open, gpu.openResources());
  }

  @GpuTest(images = true, leakCheck = false)
  void anImageTakesItsOwnShapeOnly(Gpu gpu) {
    Image plane = gpu.image(ImageShape.of(TexelFormat.FLOAT, 3, 2));
    plane.upload(new float[][] {{1, 2, 3}, {4, 5, 6}});
    float[][] corner = new float[2][2];
    plane.region(1, 0, 2, 2).download(corner);
    assertArrayEquals(new float[][] {{2, 3}, {5, 6}}, corner);
    assertRefused("needs a float[2][3], not a float[3][2]", () -> plane.upload(new float[3][2]));
    assertRefused("can't use a double[2][3]", () -> plane.upload(new double[2][3]));
    assertRefused("primitives", () -> plane.upload(new Float[2][3]));

    Image volume = gpu.image(ImageShape.of(TexelFormat.FLOAT, 2, 1, 2));
    volume.upload(new float[][][] {{{1, 2}}, {{3, 4}}});
    float[] flat = new float[2];
    volume.layer(1).download(flat);
    assertArrayEquals(new float[] {3, 4}, flat);

    Image colors = gpu.image(ImageShape.of(TexelFormat.RGBA8, 1, 2));
    colors.upload(new byte[][][] {{{1, 2, 3, 4}}, {{5, 6, 7, 8}}});
    int[][] packed = new int[2][1];
    colors.download(packed);
    assertArrayEquals(new int[][] {{0x04030201}, {0x08070605}}, packed);
  }
}
