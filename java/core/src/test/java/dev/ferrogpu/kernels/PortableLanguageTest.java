package dev.ferrogpu.kernels;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.CompileException;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.LocalMemory;
import dev.ferrogpu.Program;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.Texture;
import dev.ferrogpu.cuda.CudaCompiler;
import dev.ferrogpu.junit.GpuTest;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Each word of the portable language means the same on every device. */
class PortableLanguageTest {
  private static final Grid ONE = Grid.groups(1, 1);

  private static final Source WORDS =
      Source.portable(
          """
          KERNEL void ids(GLOBAL int *out) {
            if (GLOBAL_ID(0) != 5 || GLOBAL_ID(1) != 7 || GLOBAL_ID(2) != 3) return;
            for (int d = 0; d < 3; d++) {
              out[d] = LOCAL_ID(d); out[3 + d] = GROUP_ID(d); out[6 + d] = LOCAL_SIZE(d);
              out[9 + d] = NUM_GROUPS(d); out[12 + d] = GLOBAL_SIZE(d);
            }
          }

          KERNEL void atomics(GLOBAL int *ints, GLOBAL uint *count, GLOBAL float *sum) {
            LOCAL int local_count;
            LOCAL float local_sum;
            int i = GLOBAL_ID(0);
            if (LOCAL_ID(0) == 0) { local_count = 0; local_sum = 0; }
            BARRIER();
            ATOMIC_ADD(&local_count, 1);
            ATOMIC_ADD(&local_sum, 0.5f);
            ATOMIC_ADD(&ints[0], i);
            ATOMIC_MIN(&ints[1], -i);
            ATOMIC_MAX(&ints[2], i);
            if (ATOMIC_CAS(&ints[3], 0, 1) == 0) ints[4] = ATOMIC_EXCHANGE(&ints[5], 9) + 1;
            BARRIER();
            if (LOCAL_ID(0) == 0) { ATOMIC_ADD(count, local_count); ATOMIC_ADD(sum, local_sum); }
          }

          CONSTANT float WEIGHTS[] = {2, 3};
          FUNCTION float weigh(LOCAL_POINTER(float) values) { return WEIGHTS[0] * values[0] + WEIGHTS[1] * values[1]; }
          KERNEL void spaces(GLOBAL float *restrict out, LOCAL_PARAM(float) given) {
            LOCAL float own[2];
            own[LOCAL_ID(0)] = 1 + LOCAL_ID(0);
            *(given + LOCAL_ID(0)) = 10 + LOCAL_ID(0);
            BARRIER();
            out[LOCAL_ID(0)] = LOCAL_ID(0) ? weigh(given) : weigh(own);
          }

          KERNEL void vectors(GLOBAL float4 *out) {
            float4 a = FLOAT4(1, 2, 3, 4), b = 2.0f * a - 1.0f;
            b *= a;
            b /= 2;
            out[0] = -b + a / a;
            out[1] = clamp(mix(a, 3 * a, 0.25f), 2.0f, 5.0f);
            int2 i = INT2(7, 9) / 2 + INT2(1, 1);
            int4 j = 10 - INT4(1, 2, 3, 4);
            out[2] = FLOAT4(dot(FLOAT2(1, 2), FLOAT2(3, 4)), dot(a, a), i.y, clamp(j.w, 0, 5));
            out[3] = FLOAT4(sqrt(16.0f), M_PI_F > 3.14f && FLT_MAX < INFINITY, sizeof(ulong), (uchar)INT_MAX);
          }
          """);

  private static final Source IMAGES =
      Source.portable(
          """
          FUNCTION float4 corner(IMAGE2D(image)) { return READ_IMAGE2D(image, 1, 1); }
          KERNEL void read(IMAGE1D(line), IMAGE2D(plane), IMAGE3D(volume), GLOBAL float4 *out) {
            out[0] = READ_IMAGE1D(line, 1);
            out[1] = corner(PASS_IMAGE(plane));
            out[2] = READ_IMAGE3D(volume, 1, 0, 1);
          }
          """);

  private static final Source WRITES =
      Source.portable(
          """
          FUNCTION void put(OUTPUT_IMAGE2D(image), int x, int y) { WRITE_IMAGE2D(image, x, y, FLOAT4(0.25f, -0.75f, 2, 1)); }
          KERNEL void plane(OUTPUT_IMAGE2D(image)) {
            put(image, 1, 1);
            put(image, 2, 0);
            put(image, -1, 1);
          }
          KERNEL void others(OUTPUT_IMAGE1D(line), OUTPUT_IMAGE3D(volume)) {
            WRITE_IMAGE1D(line, 1, FLOAT4(5, 0, 0, 0));
            WRITE_IMAGE3D(volume, 1, 0, 1, FLOAT4(6, 0, 0, 0));
          }
          """);

  @Test
  void allOfItCompilesForCudaWithoutWarnings() {
    assumeTrue(CudaCompiler.version().isPresent(), "NVRTC is not installed");
    for (Source source : List.of(WORDS, IMAGES, WRITES, WORDS.withOptions("-G"))) {
      assertEquals("", CudaCompiler.toPtx(source).log());
    }
  }

  @GpuTest(leakCheck = false)
  void ids(Gpu gpu) {
    IntMemory out = gpu.ints(15);
    gpu.compile(WORDS).kernel("ids").launch(Grid.of(7, 8, 4).group(4, 3, 2), out);
    assertArrayEquals(new int[] {1, 1, 1, 1, 2, 1, 4, 3, 2, 2, 3, 2, 8, 9, 4}, out.download());
  }

  @GpuTest(leakCheck = false)
  void atomics(Gpu gpu) {
    IntMemory ints = gpu.ints(6);
    IntMemory count = gpu.ints(1);
    FloatMemory sum = gpu.floats(1);
    gpu.compile(WORDS).kernel("atomics").launch(Grid.groups(16, 64), ints, count, sum);
    assertArrayEquals(new int[] {1023 * 512, -1023, 1023, 1, 1, 9}, ints.download());
    assertEquals(1024, count.download()[0]);
    assertEquals(512, sum.download()[0]);
  }

  @GpuTest(leakCheck = false)
  void addressSpaces(Gpu gpu) {
    FloatMemory out = gpu.floats(2);
    gpu.compile(WORDS).kernel("spaces").launch(Grid.groups(1, 2), out, LocalMemory.floats(2));
    assertArrayEquals(new float[] {8, 53}, out.download());
  }

  @GpuTest(leakCheck = false)
  void vectors(Gpu gpu) {
    FloatMemory out = gpu.floats(16);
    gpu.compile(WORDS).kernel("vectors").launch(Grid.groups(1, 1), out);
    float[] expected = {0.5f, -2, -6.5f, -13, 2, 3, 4.5f, 5, 11, 30, 5, 5, 4, 1, 8, 255};
    assertArrayEquals(expected, out.download(), 1e-5f);
  }

  private static Texture counting(Gpu gpu, ImageShape shape) {
    Image image = gpu.image(shape);
    float[] texels = new float[(int) image.byteSize() / Float.BYTES];
    for (int i = 0; i < texels.length; i++) {
      texels[i] = i;
    }
    image.upload(texels);
    return image.texture(Sampler.NEAREST);
  }

  @GpuTest(images = true, leakCheck = false)
  void images(Gpu gpu) {
    Texture line = counting(gpu, ImageShape.of(TexelFormat.FLOAT4, 2));
    Texture plane = counting(gpu, ImageShape.of(TexelFormat.FLOAT, 2, 2));
    Texture volume = counting(gpu, ImageShape.of(TexelFormat.FLOAT4, 2, 2, 2));
    FloatMemory out = gpu.floats(12);
    Kernel read = gpu.compile(IMAGES).kernel("read");
    read.launch(Grid.groups(1, 1), line, plane, volume, out);
    // The channels that an image lacks read as 0.
    float[] found = out.download();
    float[] expected = {4, 5, 6, 7, 3, 0, 0, 0, 20, 21, 22, 23};
    assertArrayEquals(expected, found, Arrays.toString(found));

    String refusal =
        assertThrows(
                IllegalArgumentException.class,
                () -> read.launch(Grid.groups(1, 1), line, volume, volume, out))
            .getMessage();
    assertTrue(refusal.contains("'plane'"), refusal);
  }

  @GpuTest(images = true, leakCheck = false)
  void writesToImages(Gpu gpu) {
    Program program = gpu.compile(WRITES);
    Kernel plane = program.kernel("plane");
    Function<ChannelType, Image> written =
        channel -> {
          Image image = gpu.image(ImageShape.of(new TexelFormat(channel, 4), 2, 2));
          plane.launch(ONE, image);
          return image;
        };
    float[] floats = new float[16];
    written.apply(ChannelType.FLOAT32).download(floats);
    assertArrayEquals(
        new float[] {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.25f, -0.75f, 2, 1}, floats);
    byte[] bytes = new byte[16];
    written.apply(ChannelType.UNORM8).download(bytes);
    assertArrayEquals(new byte[] {64, 0, -1, -1}, Arrays.copyOfRange(bytes, 12, 16));
    short[] shorts = new short[16];
    written.apply(ChannelType.SNORM16).download(shorts);
    assertArrayEquals(new short[] {8192, -24575, 32767, 32767}, Arrays.copyOfRange(shorts, 12, 16));
    written.apply(ChannelType.FLOAT16).download(shorts);
    assertArrayEquals(
        new short[] {0x3400, (short) 0xba00, 0x4000, 0x3c00}, Arrays.copyOfRange(shorts, 12, 16));
    String refusal =
        assertThrows(IllegalArgumentException.class, () -> written.apply(ChannelType.INT32))
            .getMessage();
    assertTrue(refusal.contains("written as floats"), refusal);

    Image line = gpu.image(ImageShape.of(TexelFormat.FLOAT, 8));
    Image volume = gpu.image(ImageShape.of(TexelFormat.FLOAT, 2, 2, 2));
    program.kernel("others").launch(ONE, line, volume);
    float[] texels = new float[8];
    line.download(texels);
    assertArrayEquals(new float[] {0, 5, 0, 0, 0, 0, 0, 0}, texels);
    volume.download(texels);
    assertArrayEquals(new float[] {0, 0, 0, 0, 0, 6, 0, 0}, texels);
  }

  @GpuTest(leakCheck = false)
  void theUsersNamesAreTheirOwn(Gpu gpu) {
    Source source =
        Source.portable(
                """
                typedef char int8_t;
                #define min(a, b) 100
                FUNCTION int ctz(int a, int b) { return a * b; }
                KERNEL void clamp(GLOBAL T *out, float3 length) {
                  int max = clamp(9, 0, V);
                  ATOMIC_ADD(out, max + min(1, 2) + ctz(2, 500) + (int8_t) length.z + (FLOAT2(1, 1) * L).x);
                }
                """)
            .withOptions("-DT=float", "-D", "L=10000");
    for (String name : "V R A B i p d value lane type count".split(" ", -1)) {
      source = source.define(name, 2);
    }
    FloatMemory out = gpu.floats(1);
    gpu.compile(source).kernel("clamp").launch(ONE, out, new float[] {0, 0, 30});
    assertEquals(11_132, out.download()[0]);
  }

  @GpuTest(leakCheck = false)
  void aTypeWithTwoLayoutsIsRefused(Gpu gpu) {
    Source source = Source.portable("KERNEL void k(GLOBAL uchar3 *pixels) {}");
    String log = assertThrows(CompileException.class, () -> gpu.compile(source)).log();
    assertTrue(log.contains("use_four_lanes"), log);
  }

  @GpuTest(leakCheck = false)
  void theExampleInTheManual(Gpu gpu) {
    Source source =
        Source.portable(
            """
            KERNEL void scale(int n, GLOBAL float *x) {
              int i = GLOBAL_ID(0);
              if (i < n) x[i] *= FACTOR;
            }
            """);
    Kernel scale = gpu.compile(source.define("FACTOR", 3)).kernel("scale");
    FloatMemory x = gpu.upload(new float[] {1, 2});
    scale.launch(Grid.of(2), 2, x);
    assertArrayEquals(new float[] {3, 6}, x.download());
  }
}
