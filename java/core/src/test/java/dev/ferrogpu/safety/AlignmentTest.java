package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Backend;
import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Program;
import dev.ferrogpu.Source;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.InChildJvm;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Memory may start at any element, whatever alignment the kernel or the driver wants. */
class AlignmentTest {
  private static final Source TWICE =
      Source.portable(
          """
          typedef struct { float4 lanes; } Wrapped;

          KERNEL void vectors(GLOBAL float4 *v) { v[GLOBAL_ID(0)] = v[GLOBAL_ID(0)] * 2.0f; }

          KERNEL void structs(GLOBAL Wrapped *v) {
            v[GLOBAL_ID(0)].lanes = v[GLOBAL_ID(0)].lanes * 2.0f;
          }
          """);

  /** NVIDIA's OpenCL driver crashes when it frees sub-buffers that overlap. */
  @GpuTest(checked = false)
  @InChildJvm
  void memoryWhoseSlicesOverlappedCanBeFreed(Gpu gpu) {
    Kernel twice = Kernels.compile(gpu, TWICE).kernel("vectors");
    SplittableRandom random = new SplittableRandom(1);
    for (int round = 0; round < 50; round++) {
      float[] expected = new float[4096];
      Arrays.fill(expected, 1);
      try (FloatMemory whole = gpu.upload(expected)) {
        for (int launch = 0; launch < 10; launch++) {
          int first = 256 * random.nextInt(1, 8);
          int vectors = random.nextInt(1, 500);
          twice.launch(Grid.of(vectors).group(1), whole.slice(first, 4L * vectors));
          IntStream.range(first, first + 4 * vectors).forEach(i -> expected[i] *= 2);
        }
        assertArrayEquals(expected, whole.download());
      }
      gpu.trim();
    }
  }

  /** In a JVM of its own, since a misaligned access costs a process its CUDA context. */
  @GpuTest
  @InChildJvm
  void aSliceAtAnyElementServesAVectorOrStructPointer(Gpu gpu) {
    Program program = Kernels.compile(gpu, TWICE);
    for (String name : new String[] {"vectors", "structs"}) {
      Kernel twice = program.kernel(name);
      FloatMemory whole = gpu.upload(new float[] {9, 1, 2, 3, 4, 9});
      FloatMemory slice = whole.slice(1, 4);
      twice.launch(Grid.of(1), slice);
      twice.prepare(Grid.of(1), slice).run();
      gpu.record(steps -> steps.launch(twice, Grid.of(1), slice)).replay();
      assertArrayEquals(new float[] {9, 8, 16, 24, 32, 9}, whole.download(), name);
    }
  }

  @Test
  @OnCudaDouble
  void theDriverIsGivenAlignedVectorAndStructPointers() {
    try (Gpu gpu = Gpu.open()) {
      Program program = Kernels.compile(gpu, TWICE);
      for (String name : new String[] {"vectors", "structs"}) {
        program.kernel(name).launch(Grid.of(1), gpu.floats(6).slice(1, 4));
        assertEquals(0, CudaDouble.lastLaunch().arguments().get(0).getLong(0) & 15, name);
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void borrowedMemoryAtAnOddAddressCanBeFilled(Gpu gpu) {
    try (Gpu scope = gpu.scope()) {
      for (int width = 1; width <= 8; width *= 2) {
        ByteMemory whole = scope.upload(new byte[19]);
        ByteMemory odd = Cuda.of(scope).borrowMemory(whole.nativeHandle() + 1, 16);
        switch (width) {
          case 1 -> odd.fill((byte) 1);
          case 2 -> odd.asShorts().fill((short) 0x0201);
          case 4 -> odd.asInts().fill(0x04030201);
          default -> odd.asLongs().fill(0x0807060504030201L);
        }
        scope.synchronize();
        byte[] expected = new byte[19];
        for (int i = 0; i < 16; i++) {
          expected[1 + i] = (byte) (1 + i % width);
        }
        assertArrayEquals(expected, whole.download(), "values of " + width + " bytes");
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void aModulesPackedArraysCanBeFilled(Gpu gpu) {
    Source source =
        Source.cuda(
            """
            __constant__ char a[3], b[8], c[1];
            __constant__ short d[4];
            __device__ char e[3], f[8], g[1];
            __global__ void k(int i, int *out) {
              *out = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i];
            }
            """);
    byte[] sevens = new byte[8];
    Arrays.fill(sevens, (byte) 7);
    try (CudaModule module = Cuda.of(gpu).compile(source)) {
      for (String name : new String[] {"b", "d", "f"}) {
        module.global(name).fill((byte) 7);
        assertArrayEquals(sevens, module.global(name).download(), name);
      }
    }
  }
}
