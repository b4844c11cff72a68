package dev.ferrogpu.kernels;

import static dev.ferrogpu.Backend.CUDA;
import static dev.ferrogpu.Backend.OPENCL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Program;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.junit.GpuTest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Ordinary source runs on each device, and the rest gets a message that names the cause. */
class KernelInputTest {
  private static final Grid ONE = Grid.groups(1, 1);

  private static void assertFails(Class<? extends Exception> type, String part, Executable call) {
    String message = assertThrows(type, call).getMessage();
    assertTrue(message.contains(part), part + " is not in: " + message);
  }

  private static int firstResult(Gpu gpu, Source source) {
    IntMemory out = gpu.ints(1);
    gpu.compile(source).kernel("k").launch(ONE, out);
    return out.download()[0];
  }

  @GpuTest(leakCheck = false)
  void filesFromOtherSystemsRunAndAChangedHeaderIsSeen(Gpu gpu, @TempDir Path temporary)
      throws IOException {
    boolean accents = "UTF-8".equals(System.getProperty("sun.jnu.encoding"));
    Path folder = Files.createDirectory(temporary.resolve(accents ? "mes données" : "my files"));
    String text =
        "\ufeff// größe 日本語 😀\r\n#include \"value.h\"\r\n"
            + "KERNEL void k(GLOBAL int *out) { *out = VALUE; }";
    Source source = Source.portable(Files.writeString(folder.resolve("k.c"), text));
    Files.writeString(folder.resolve("value.h"), "\ufeff#define VALUE 1\r\n");
    assertEquals(1, firstResult(gpu, source));
    Files.writeString(folder.resolve("value.h"), "// Latin-1 é\n#define VALUE 2", ISO_8859_1);
    assertEquals(2, firstResult(gpu, source));
  }

  @GpuTest(leakCheck = false)
  void anErrorHasTheUsersFileAndLine(Gpu gpu) {
    Source source =
        Source.portable("#include \"two.h\"\n\nKERNEL void k(GLOBAL int *out) { *out = nowhere; }")
            .header("two.h", "#define A\n#define B\n")
            .define("C")
            .named("mine.c");
    String log = assertThrows(CompileException.class, () -> gpu.compile(source)).log();
    assertTrue(log.matches("(?s).*mine\\.c[:(]3[:)].*nowhere.*"), log);
  }

  @GpuTest(leakCheck = false)
  void headersMeanWhatTheyMeanInC(Gpu gpu) {
    Source source =
        Source.portable(
                """
                #include <stdint.h>
                #ifndef NO_LIBRARY
                #include "chain24.h"
                #endif
                #include "lib/a.h"
                #include "again.h"
                #undef AGAIN_H
                #include "again.h"
                #include "self.h"
                #if 0
                it's off
                #endif
                KERNEL void k(GLOBAL int32_t *out) { *out = CHAIN + B + AGAIN + SELF; }
                """)
            .header("lib/a.h", "#if !defined(A)\n#define A\n#include \"b.h\"\n#endif")
            .header("lib/b.h", "#if !defined(B)\n#define B 20\n#include \"../lib/a.h\"\n#endif")
            .header(
                "again.h",
                """
                #if 0
                #pragma once
                #endif
                #ifndef AGAIN_H
                #define AGAIN_H
                #ifdef FIRST
                #define AGAIN 300
                #endif
                #define FIRST
                #endif
                """)
            .header(
                "self.h",
                """
                #ifdef TWICE
                #define SELF 4000
                #else
                #define TWICE
                #include "self.h"
                #endif\
                """);
    for (int i = 0; i < 25; i++) {
      String text = i == 0 ? "#define CHAIN 1\n" : "";
      for (int earlier = Math.max(0, i - 3); earlier < i; earlier++) {
        text += "#include \"chain" + earlier + ".h\"\n";
      }
      source =
          source.header(
              "chain" + i + ".h", "#ifndef C%1$d\n#define C%1$d\n%2$s#endif".formatted(i, text));
    }
    assertEquals(4321, firstResult(gpu, source));
  }

  @GpuTest(leakCheck = false)
  void recursionAndWhatIsNeverDefinedAreCompileErrors(Gpu gpu) {
    String kernel = "\nKERNEL void k(GLOBAL int *out) { *out = f(*out + 9); }";
    Source direct =
        Source.portable(
            "FUNCTION int f(int v) { return v < 2 ? v : f(v - 1) + f(v - 2); }" + kernel);
    assertFails(CompileException.class, "ecursi", () -> gpu.compile(direct));
    Source mutual =
        Source.portable(
            """
            #define BOTH(g, v) (v < 2 ? v : g(v - 1) ^ g(v / 2) * 3)
            FUNCTION int f(int v);
            FUNCTION int g(int v) { return BOTH(f, v); }
            FUNCTION int f(int v) { return BOTH(g, v); }
            """
                + kernel);
    assertFails(CompileException.class, "ecursi", () -> gpu.compile(mutual));
    // Oclgrind links nothing, and names what is missing when the kernel runs.
    if (gpu.device().backend() == OPENCL && !gpu.device().name().contains("Oclgrind")) {
      // Twice, since a driver's own cache may keep what failed to link.
      for (String missing : new String[] {"int absent(int);", "extern constant int absent[16];"}) {
        String use = missing.contains("[") ? "[v]" : "(v)";
        Source source = Source.portable(missing + "\n#define f(v) absent" + use + kernel);
        assertFails(CompileException.class, "absent", () -> gpu.compile(source));
        assertFails(CompileException.class, "absent", () -> gpu.compile(source));
      }
    }
  }

  @GpuTest(leakCheck = false)
  void aLargePrivateArrayRunsOrIsRefused(Gpu gpu) {
    Source source =
        Source.portable(
            """
            typedef struct { char tag; int values[N]; } Table;
            FUNCTION int pick(int at) {
              Table table;
              for (int i = 0; i < N; i++) table.values[i] = i * at;
              BARRIER();
              return table.values[at];
            }
            KERNEL void k(GLOBAL int *x) { x[1 + GLOBAL_ID(0)] = pick(*x); }
            """);
    IntMemory x = gpu.upload(Arrays.copyOf(new int[] {3}, 1025));
    // On a processor, a group of the usual size would need more stack than a thread has.
    gpu.compile(source.define("N", 10_000)).kernel("k").launch(Grid.of(1024), x);
    assertEquals(9, x.download()[1024]);
    if (gpu.device().name().matches("(pthread|cpu)-.*")) {
      assertFails(
          UnsupportedOperationException.class,
          "private memory",
          () -> gpu.compile(source.define("N", 1 << 30)).kernel("k"));
    }
  }

  @GpuTest(leakCheck = false)
  void aConstPointerIsReadOnlyUnlessTheKernelWritesThroughIt(Gpu gpu) {
    String head = "KERNEL void k(GLOBAL const int *a, GLOBAL const int *b, GLOBAL int *out) ";
    IntMemory x = gpu.upload(new int[] {1, 2, 3, 4});
    IntMemory out = gpu.ints(1);
    // Slices that overlap would be refused on OpenCL if either counted as written.
    gpu.compile(Source.portable(head + "{ *out = *a * *b; }"))
        .kernel("k")
        .launch(ONE, x.slice(1, 2), x.slice(2, 2), out);
    assertEquals(6, out.download()[0]);
    // On OpenCL this slice is a copy, which has to be copied back.
    gpu.compile(Source.portable(head + "{ *(GLOBAL int *) a = 9; }"))
        .kernel("k")
        .launch(ONE, x.slice(1, 2), out, gpu.ints(1));
    assertArrayEquals(new int[] {1, 9, 3, 4}, x.download());
  }

  @GpuTest(leakCheck = false)
  void typedefsAndStructsAreChecked(Gpu gpu) {
    Source source =
        Source.portable(
            """
            typedef float real;
            typedef struct { int count; real scale[75]; } Settings;
            KERNEL void k(GLOBAL real *out, real a, Settings s) { *out = a * s.count * s.scale[74]; }
            """);
    ByteBuffer settings = ByteBuffer.allocate(304).order(ByteOrder.nativeOrder());
    settings.putInt(0, 3).putFloat(300, 5);
    FloatMemory out = gpu.floats(1);
    // The second program comes from the cache.
    for (int round = 0; round < 2; round++) {
      Kernel k = gpu.compile(source).kernel("k");
      k.launch(ONE, out, 2f + round, settings);
      assertEquals(30 + 15 * round, out.download()[0]);
      Class<IllegalArgumentException> refusal = IllegalArgumentException.class;
      assertFails(refusal, "'out'", () -> k.launch(ONE, gpu.ints(1), 2f, settings));
      assertFails(refusal, "'a'", () -> k.launch(ONE, out, 2, settings));
      assertFails(refusal, "'s'", () -> k.launch(ONE, out, 2f, new int[2]));
    }
  }

  @GpuTest(leakCheck = false)
  void aKernelWithoutParametersLeavesTheOthersChecked(Gpu gpu) {
    Program program =
        gpu.compile(
            Source.portable(
                """
                typedef float real;
                KERNEL void idle(void) {}
                KERNEL void rest() {}
                KERNEL void k(GLOBAL real *out) { *out = 1; }
                """));
    assertFalse(program.log().matches("(?si).*(warning|error).*"), program.log());
    program.kernel("idle").launch(ONE);
    program.kernel("rest").launch(ONE);
    Kernel k = program.kernel("k");
    assertFails(IllegalArgumentException.class, "'out'", () -> k.launch(ONE, gpu.ints(1)));
  }

  @GpuTest(backends = OPENCL, images = true, leakCheck = false)
  void aTypedefOfASamplerOrAnImageWorksOrIsRefused(Gpu gpu) {
    Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, 1, 1));
    image.upload(new float[] {7});
    String types = "typedef sampler_t S; typedef read_only image2d_t I;";
    String body = ", global float *out) { *out = read_imagef(i, s, (int2) 0).x; }";
    for (String params : new String[] {"read_only image2d_t i, S s", "I i, sampler_t s"}) {
      FloatMemory out = gpu.floats(1);
      try {
        Kernel k = gpu.compile(Source.openCl(types + "kernel void k(" + params + body)).kernel("k");
        assertFails(IllegalArgumentException.class, "'s'", () -> k.launch(ONE, image, 1L, out));
        k.launch(ONE, image, Sampler.NEAREST, out);
        assertEquals(7, out.download()[0]);
      } catch (UnsupportedOperationException e) {
        assertTrue(e.getMessage().contains("through the typedef"), e.getMessage());
      }
    }
  }

  @GpuTest(leakCheck = false)
  void sourceThatIsNotForThisDeviceOrPastALimitIsRefused(Gpu gpu) {
    Source foreign = gpu.device().backend() == CUDA ? Source.openCl("") : Source.cuda("");
    assertFails(RuntimeException.class, "Source.portable", () -> gpu.compile(foreign));
    Class<IllegalArgumentException> refusal = IllegalArgumentException.class;
    assertFails(refusal, "NUL", () -> gpu.compile(Source.portable("int a;\0 int b;")));
    assertFails(refusal, "limit of 256", () -> gpu.compile(Source.portable("(".repeat(100_000))));
    Program program = gpu.compile(Source.portable("KERNEL void k(GLOBAL int *out) {}"));
    assertFails(refusal, "the program has k", () -> program.kernel("k\0"));
  }

  @GpuTest(leakCheck = false)
  void sourceAtTheLimitsRuns(Gpu gpu) {
    String deep = "(".repeat(250) + "~".repeat(19_700) + "*out + 1" + ")".repeat(250);
    String text = "KERNEL void k(GLOBAL int *out) { *out = " + deep + "; }";
    assertEquals(1, firstResult(gpu, Source.portable(text)));
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void cppKernelsWithTheUsualHeadersRun(Gpu gpu) {
    Source source =
        Source.cuda(
                """
                #include <cuda_fp16.h>
                #include <math.h>
                #include <stdint.h>
                namespace demo {
                template <class T, int N> __global__ void fill(T *out, T value) { out[N] = value; }
                }
                static __global__ void round_pi(float *out, uint8_t at) { out[at] = __float2half(M_PI); }
                """)
            .instantiate("demo::fill<float, 1>", "round_pi");
    Program program = gpu.compile(source);
    FloatMemory out = gpu.floats(2);
    program.kernel("demo::fill<float, 1>").launch(ONE, out, 5f);
    program.kernel("round_pi").launch(ONE, out, (byte) 0);
    assertArrayEquals(new float[] {3.140625f, 5}, out.download());
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void ptxThatCannotRunHereIsExplained(Gpu gpu) {
    Cuda cuda = Cuda.of(gpu);
    String ptx = ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry k() { ret; }\n";
    assertEquals("k", cuda.loadPtx("\ufeff// é\r\n" + ptx).kernel("k").name());
    assertFails(CompileException.class, "truncated", () -> cuda.loadPtx(ptx.replace("}", "")));
    assertFails(CompileException.class, "line 4", () -> cuda.loadPtx(ptx.replace("ret", "oops")));
    assertFails(GpuException.class, "99.0", () -> cuda.loadPtx(ptx.replace("7.0", "99.0")));
    assertFails(GpuException.class, "sm_990", () -> cuda.loadPtx(ptx.replace("sm_50", "sm_990")));
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void aCubinForAnotherArchitectureIsExplained(Gpu gpu) {
    int major = gpu.device().computeCapability().orElseThrow().major();
    Source source =
        Source.cuda("__global__ void k() {}")
            .withOptions(major == 7 ? "-arch=sm_80" : "-arch=sm_75");
    assertFails(GpuException.class, "architecture", () -> gpu.compile(source).kernel("k"));
  }
}
