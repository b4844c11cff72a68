package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Program;
import dev.ferrogpu.junit.GpuTest;
import org.junit.jupiter.api.Test;

class EarlierCellsTest {
  private final EarlierCells earlier = new EarlierCells();

  private Program cell(Gpu gpu, String text) {
    return KernelCell.parse("%%gpu\n" + text).compile(name -> gpu, earlier);
  }

  private static int[] run(Gpu gpu, Program program) {
    IntMemory out = gpu.ints(2);
    program.kernel("k").launch(Grid.of(1), out);
    return out.download();
  }

  @GpuTest(leakCheck = false)
  void aLaterCellUsesTheLatestDefinitionsAndMayHaveItsOwn(Gpu gpu) {
    cell(
        gpu,
        """
        #define STEP 10
        typedef struct { int a, b; } Pair; // not a brace: }
        FUNCTION int twice(int x) { return 2 * x; }
        FUNCTION int sum(Pair p) { return twice(p.a) + p.b + STEP; }
        KERNEL void k(GLOBAL int *out) {}
        """);
    String user =
        "KERNEL void k(GLOBAL int *out) { Pair p = {1, 2}; out[0] = sum(p); out[1] = twice(STEP);"
            + " }";
    assertArrayEquals(new int[] {14, 20}, run(gpu, cell(gpu, user)));
    String own = "#define STEP 100\nFUNCTION int twice(int x) { return 3 * x; }\n";
    assertArrayEquals(new int[] {14, 300}, run(gpu, cell(gpu, own + user)));
    CompileException wrong =
        assertThrows(
            CompileException.class,
            () -> cell(gpu, "FUNCTION int twice(int x) { return STEP + y; }"));
    assertTrue(CompileReport.of(wrong).contains("<b>   2  FUNCTION"), wrong::getMessage);
    assertArrayEquals(new int[] {105, 300}, run(gpu, cell(gpu, user)));
  }

  @Test
  void aCellGetsWhatItUsesInOrderAndNoStateOrKernels() {
    earlier.add(
        """
        #include <stdint.h>
        enum Mode { OFF, ON = 2 };
        struct __align__(8) P { int x; };
        __device__ int counter;
        static const float WEIGHTS[2] = {1, 2}, SCALE = ON;
        #if A
        __device__ int pick() { return 1; }
        #else
        __device__ int pick() { return "}"[0]; }
        #endif
        template <class T = int> __device__ T unused(T t) { return t; }
        __global__ void __launch_bounds__(32) k() {}
        """);
    assertEquals("", earlier.headerFor("__global__ void j() { counter++; k(); } // pick"));
    assertEquals(
        """
        #include <stdint.h>
        enum Mode { OFF, ON = 2 };
        static const float WEIGHTS[2] = {1, 2}, SCALE = ON;
        """,
        earlier.headerFor("__global__ void j() { SCALE; }"));
    String header = earlier.headerFor("__global__ void j(P p) { unused(pick()); }");
    assertTrue(header.matches("(?s).*struct __align.*template.*#if A.*#endif\n"), header);
  }
}
