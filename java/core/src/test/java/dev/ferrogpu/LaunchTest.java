package dev.ferrogpu;

import static dev.ferrogpu.Samples.assertRefused;
import static dev.ferrogpu.Samples.kernel;
import static dev.ferrogpu.Samples.ramp;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.junit.GpuTest;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;

class LaunchTest {
  private static final Source SHAPES =
      Source.portable(
          """
          typedef float real;
          typedef struct { int count; float scale; } Settings;
          KERNEL void typed(real a, GLOBAL real *x) { x[0] = a; }
          KERNEL void numbers(char a, unsigned short b, int c, unsigned int d, long e, GLOBAL long *out) {
            out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e;
          }
          KERNEL void values(float4 v, Settings s, GLOBAL float *out) {
            out[0] = v.x + 10 * v.w; out[1] = s.count * s.scale;
          }
          KERNEL void place(int w, int h, int d, GLOBAL int *out) {
            int x = GLOBAL_ID(0), y = GLOBAL_ID(1), z = GLOBAL_ID(2);
            if (x < w && y < h && z < d) out[(z * h + y) * w + x] += x + 100 * y + 10000 * z;
          }
          KERNEL void sizes(GLOBAL int *out) {
            if (GLOBAL_ID(0) + GLOBAL_ID(1) > 0) return;
            out[0] = LOCAL_SIZE(0); out[1] = LOCAL_SIZE(1); out[2] = NUM_GROUPS(0); out[3] = NUM_GROUPS(1);
          }
          KERNEL void reverse(GLOBAL float *x, LOCAL_PARAM(char) marks, LOCAL_PARAM(float) shared) {
            int i = LOCAL_ID(0), n = LOCAL_SIZE(0);
            marks[i] = 1;
            shared[i] = x[GLOBAL_ID(0)];
            BARRIER();
            x[GLOBAL_ID(0)] = shared[n - 1 - i] * marks[n - 1 - i];
          }
          KERNEL void difference(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out) {
            out[0] = a[0] - b[0];
          }
          """);

  @OnEachDevice
  void saxpy(Gpu gpu) {
    FloatMemory y = gpu.upload(ramp(1000));
    kernel(gpu, "saxpy").launch(Grid.of(1000), y.length(), 2f, gpu.upload(ramp(1000)), y);
    float[] result = y.download();
    IntStream.range(0, 1000).forEach(i -> assertEquals(3f * i, result[i]));
  }

  @OnEachDevice
  void aWrongArgumentIsNamed(Gpu gpu) {
    Kernel saxpy = kernel(gpu, "saxpy");
    Grid grid = Grid.of(1);
    FloatMemory x = gpu.floats(1);
    assertRefused(() -> saxpy.launch(grid, 1, 2f, x), "saxpy", "takes 4", "given 3");
    assertRefused(() -> saxpy.launch(grid, 1, 2f, x, x, x), "takes 4", "given 5");
    assertRefused(() -> saxpy.launch(grid, 1, 2, x, x), "argument 1 'a'", "a float", "the int 2");
    assertRefused(() -> saxpy.launch(grid, 1, 2.0, x, x), "argument 1 'a'", "the double 2.0");
    assertRefused(() -> saxpy.launch(grid, 1L << 40, 2f, x, x), "argument 0 'n'", "an int");
    assertRefused(() -> saxpy.launch(grid, 1, 2f, 64L, x), "argument 2 'x'", "the long 64");
    assertRefused(
        () -> saxpy.launch(grid, 1, 2f, x, gpu.ints(1)), "'y'", "needs float memory", "int memory");
    assertRefused(() -> saxpy.launch(grid, 1, 2f, new float[1], x), "'x'", "host float[1]");
    assertRefused(() -> saxpy.launch(grid, 1, 2f, new float[1 << 20], x), "argument 2", "upload");
    assertRefused(() -> saxpy.launch(grid, 1, 2f, x, null), "argument 3", "null", "gpu.floats(0)");
    assertRefused(() -> saxpy.launch(grid, "1", 2f, x, x), "argument 0", "String");
    assertRefused(() -> saxpy.program().kernel("daxpy"), "daxpy", "saxpy");
  }

  @OnEachDevice
  void typedefsAreSeenThrough(Gpu gpu) {
    Kernel typed = gpu.compile(SHAPES).kernel("typed");
    FloatMemory x = gpu.floats(1);
    assertRefused(() -> typed.launch(Grid.of(1), 1, x), "'a'", "a float");
    assertRefused(() -> typed.launch(Grid.of(1), 1f, gpu.ints(1)), "'x'", "float memory");
    typed.launch(Grid.of(1), 4f, x);
    assertArrayEquals(new float[] {4}, x.download());
  }

  @OnEachDevice
  void numbersVectorsAndStructsArrive(Gpu gpu) {
    Program program = gpu.compile(SHAPES);
    LongMemory numbers = gpu.longs(5);
    program.kernel("numbers").launch(Grid.of(1), (byte) 5, 60_000, -7L, -1, -3, numbers);
    assertArrayEquals(new long[] {5, 60_000, -7, 0xffff_ffffL, -3}, numbers.download());

    Kernel values = program.kernel("values");
    FloatMemory out = gpu.floats(2);
    ByteBuffer settings = ByteBuffer.allocate(8).order(ByteOrder.nativeOrder());
    values.launch(
        Grid.of(1), new float[] {1, 2, 3, 4}, settings.putInt(0, 3).putFloat(4, 0.5f), out);
    assertArrayEquals(new float[] {41, 1.5f}, out.download());
    assertRefused(() -> values.launch(Grid.of(1), new float[3], settings, out), "float[4]");
    assertRefused(() -> values.launch(Grid.of(1), new float[4], new int[3], out), "8 bytes");
    assertRefused(
        () -> values.launch(Grid.of(1), new float[4], ByteBuffer.allocate(8), out), "order");
  }

  @OnEachDevice
  void eachItemOfAGridRunsOnce(Gpu gpu) {
    Kernel place = gpu.compile(SHAPES).kernel("place");
    IntMemory out = gpu.ints(19 * 17 * 5);
    place.launch(Grid.of(19, 17, 5), 19, 17, 5, out);
    place.launch(Grid.of(0, 17, 5), 19, 17, 5, out);
    int[] expected = new int[19 * 17 * 5];
    Arrays.setAll(expected, i -> i % 19 + 100 * (i / 19 % 17) + 10_000 * (i / 19 / 17));
    assertArrayEquals(expected, out.download());
  }

  @OnEachDevice
  void aGridRoundsUpToGroupsInTheSameWayEverywhere(Gpu gpu) {
    Kernel sizes = gpu.compile(SHAPES).kernel("sizes");
    IntMemory out = gpu.ints(4);
    sizes.launch(Grid.of(100, 3), out);
    assertArrayEquals(new int[] {16, 4, 7, 1}, out.download());
    sizes.launch(Grid.of(100, 3).group(30, 2), out);
    assertArrayEquals(new int[] {30, 2, 4, 2}, out.download());
    assertRefused(() -> sizes.launch(Grid.of(1).group(sizes.maxGroupSize() + 1), out), "limit");
  }

  @OnEachDevice
  void eachLocalArgumentHasItsOwnRoom(Gpu gpu) {
    Kernel reverse = gpu.compile(SHAPES).kernel("reverse");
    FloatMemory x = gpu.upload(ramp(6));
    reverse.launch(Grid.groups(2, 3), x, new LocalMemory(3), LocalMemory.floats(3));
    assertArrayEquals(new float[] {2, 1, 0, 5, 4, 3}, x.download());
    LocalMemory huge = new LocalMemory(1L << 33);
    assertRefused(() -> reverse.launch(Grid.of(1), x, huge, huge), "local memory");
  }

  @OnEachDevice
  void aSliceAtAnyOffsetIsAnArgument(Gpu gpu) {
    Kernel affine = kernel(gpu, "affine");
    for (int offset : new int[] {0, 1, 3, 1024}) {
      IntMemory memory = gpu.ints(2000);
      affine.launch(Grid.of(100), 100, 1, 7, memory.slice(offset, 100));
      int[] expected = new int[2000];
      Arrays.fill(expected, offset, offset + 100, 7);
      assertArrayEquals(expected, memory.download());
    }
    FloatMemory x = gpu.upload(ramp(9));
    FloatMemory out = gpu.floats(1);
    gpu.compile(SHAPES).kernel("difference").launch(Grid.of(1), x.slice(3, 6), x.slice(1, 6), out);
    kernel(gpu, "saxpy").launch(Grid.of(2), 2, 1f, x.slice(1, 2), x.slice(1, 2));
    assertArrayEquals(new float[] {2}, out.download());
    assertArrayEquals(new float[] {0, 2, 4, 3}, x.slice(0, 4).download());
  }

  @OnEachDevice
  void aLaunchInALoopIsCheckedEachTimeAndHoldsNothingBack(Gpu gpu) {
    Kernel affine = kernel(gpu, "affine");
    IntMemory x = gpu.ints(4);
    for (int i = 1; i <= 8; i++) {
      affine.launch(Grid.groups(i < 8 ? 1 : 3, 1), 4L, 1, i, x);
    }
    assertRefused(() -> affine.launch(Grid.of(1), 1L << 40, 1, 0, x), "argument 0");
    assertRefused(() -> affine.launch(Grid.of(1), 4L, 1f, 0, x), "argument 1");
    assertRefused(() -> affine.launch(Grid.of(1).group(1 << 20), 4L, 1, 0, x), "limit");
    for (int i = 0; i < 3; i++) {
      affine.launch(Grid.groups(1, 1), 4L, 1, 100, x);
    }
    assertArrayEquals(new int[] {336, 8, 8, 0}, x.download());
    x.close();
    assertEquals(512, gpu.pooledBytes());
    assertRefused(
        IllegalStateException.class,
        () -> affine.launch(Grid.groups(1, 1), 4L, 1, 100, x),
        "argument 3");
  }

  @OnEachDevice
  void aPreparedLaunchRunsAsItWasAtEachRun(Gpu gpu) {
    IntMemory first = gpu.upload(new int[] {1, 1});
    IntMemory second = gpu.upload(new int[] {5, 5});
    Launch launch = kernel(gpu, "affine").prepare(Grid.of(1), 2, 2, 0, first);
    launch.run();
    launch.set(2, 10).run();
    assertRefused(() -> launch.set(1, 2f), "argument 1");
    assertRefused(() -> launch.set(3, gpu.floats(2)), "argument 3");
    launch.set(3, second).grid(Grid.of(2)).run(gpu.newStream());
    assertArrayEquals(new int[] {14, 1}, first.download());
    assertArrayEquals(new int[] {20, 20}, second.download());
    second.close();
    assertRefused(IllegalStateException.class, launch::run, "argument 3", "closed");
  }

  @OnEachDevice
  void aPreparedLaunchInALoopSeesEachChangeAndHoldsNothingBack(Gpu gpu) {
    IntMemory x = gpu.ints(2);
    IntMemory y = gpu.ints(2);
    Stream stream = gpu.newStream();
    Launch launch = kernel(gpu, "affine").prepare(Grid.groups(1, 1), 2, 1, 1, x);
    Consumer<Stream> loop = on -> IntStream.range(0, 4).forEach(i -> launch.run(on));
    loop.accept(stream);
    launch.set(2, 10);
    loop.accept(stream);
    launch.grid(Grid.groups(2, 1));
    loop.accept(stream);
    launch.set(3, y);
    assertArrayEquals(new int[] {84, 40}, x.download());
    x.close();
    assertEquals(512, gpu.pooledBytes());
    loop.accept(stream);
    stream.close();
    assertRefused(IllegalStateException.class, () -> launch.run(stream), "Stream is closed");
    loop.accept(gpu.stream());
    assertArrayEquals(new int[] {80, 80}, y.download());
    y.close();
    assertRefused(IllegalStateException.class, launch::run, "argument 3", "closed");
    launch.set(3, gpu.ints(2));
    loop.accept(gpu.stream());
    launch.close();
    assertRefused(IllegalStateException.class, launch::run, "Launch is closed");
  }

  @OnEachDevice
  void aPreparedLaunchMakesNoGarbage(Gpu gpu) {
    IntMemory x = gpu.ints(1);
    Launch launch = kernel(gpu, "affine").prepare(Grid.of(1), 1, 1, 1, x);
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    launch.set(2, 1).set(3, x).run();
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < 2000; i++) {
      launch.set(2, 1).set(3, x).run();
    }
    long garbage = threads.getCurrentThreadAllocatedBytes() - before;
    assertTrue(garbage < 2000, garbage + " bytes");
    assertArrayEquals(new int[] {2001}, x.download());
  }

  @GpuTest(backends = Backend.OPENCL, leakCheck = false)
  void theDefaultGroupIsTheOneThatAKernelRequires(Gpu gpu) {
    String text =
        """
        __kernel __attribute__((reqd_work_group_size(6, 1, 1)))
        void size(__global int *out, float3 v) { out[0] = get_local_size(0) + v.z; }
        """;
    Kernel size = gpu.compile(Source.openCl(text)).kernel("size");
    IntMemory out = gpu.ints(1);
    size.launch(Grid.of(1000), out, new float[] {0, 0, 100});
    assertArrayEquals(new int[] {106}, out.download());
    assertRefused(() -> size.launch(Grid.of(8).group(8), out, new float[3]), "[6, 1, 1]");
  }

  @OnEachDevice
  void emptyMemoryIsANullPointer(Gpu gpu) {
    String text =
        "KERNEL void k(GLOBAL const int *mask, GLOBAL int *out) { *out = mask ? *mask : 7; }";
    Kernel optional = gpu.compile(Source.portable(text)).kernel("k");
    IntMemory out = gpu.ints(1);
    optional.launch(Grid.of(1), gpu.ints(0), out);
    assertArrayEquals(new int[] {7}, out.download());
  }
}
