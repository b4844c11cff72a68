package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.Backend;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Source;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.InChildJvm;
import java.util.List;

/** Callers that nobody had in mind. */
class OddCallerTest {
  @GpuTest
  void aNameWithANulFindsNothing(Gpu gpu) {
    try (Kernels kernels = new Kernels(gpu)) {
      for (String name : List.of("spin\0", "spin\0x", "", "\ud800")) {
        assertRefused(
            IllegalArgumentException.class, "mix_ints", () -> kernels.program.kernel(name));
      }
      assertThrows(GpuException.class, () -> Gpu.open(gpu.device().id() + "\0"));
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void aVariableOrReferenceWithANulIsNotFound(Gpu gpu) {
    try (CudaModule module =
        Cuda.of(gpu)
            .compile(
                Source.cuda(
                    "__device__ int v; texture<int> t; __global__ void k() { v = tex1Dfetch(t, 0);"
                        + " }"))) {
      assertEquals(4, module.global("v").byteSize());
      assertThrows(IllegalArgumentException.class, () -> module.global("v\0"));
      assertThrows(IllegalArgumentException.class, () -> module.textureRef("t\0"));
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void theDefaultGroupKeepsWithinTheKernelsOwnLimit(Gpu gpu) {
    String text = "__global__ void __launch_bounds__(48) k(int *size) { *size = blockDim.x; }";
    try (Gpu scope = gpu.scope()) {
      Kernel kernel = scope.compile(Source.cuda(text)).kernel("k");
      IntMemory size = scope.ints(1);
      kernel.launch(Grid.of(100_000), size);
      assertArrayEquals(new int[] {32}, size.download());
    }
  }

  /** Compilers recurse deeply, and a native stack overflow ends the process. */
  @GpuTest(images = true)
  @InChildJvm
  void aThreadWithTheSmallestStackCanDoEverything(Gpu gpu) {
    String sum = "(1 + ".repeat(60) + (System.nanoTime() & 0xffffff) + " * 0" + ")".repeat(60);
    Checks.inParallel(
        work -> new Thread(null, work, "small", 1).start(),
        1,
        thread -> {
          try (Gpu own = Gpu.open(gpu.device())) {
            IntMemory out = own.ints(1);
            own.compile(Source.portable("KERNEL void k(GLOBAL int *p) { *p = " + sum + "; }"))
                .kernel("k")
                .launch(Grid.of(1), out);
            assertArrayEquals(new int[] {60}, out.download());
            new Everything(own).runJob();
          }
        });
  }
}
