package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Program;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;

/** Kernels that mean the same on every device and on the CUDA double, which plays them by name. */
final class Kernels implements AutoCloseable {
  static final Source SOURCE =
      Source.portable(
          """
          KERNEL void mix_ints(GLOBAL int *to, GLOBAL const int *from, int count, int add) {
            int i = GLOBAL_ID(0);
            if (i < count) to[i] = 3u * to[i] + from[i] + add;
          }

          KERNEL void spin(int milliseconds, int steps, GLOBAL int *unchanged) {
          #if defined(__CUDA_ARCH__) || defined(__NV_CL_C_VERSION)
            unsigned start, now;
            asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(start));
            do {
              asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(now));
            } while (now - start < 1000000u * milliseconds);
          #else
            unsigned x = 1;
            for (int i = 0; i < milliseconds * steps; i++) x = (x * 1664525u + 1) ^ (x >> 7);
            if (x == 12345 && steps == 1) *unchanged = x;
          #endif
          }

          KERNEL void illegal(GLOBAL int *memory, int far) { memory[(size_t) far << 12] = 1; }
          """);

  final Program program;
  final Kernel mix;
  private final Kernel spin;

  /** A device with no clock counts steps, which an interpreter takes far longer over. */
  private final int stepsPerMillisecond;

  Kernels(Gpu gpu) {
    program = compile(gpu, SOURCE);
    mix = program.kernel("mix_ints");
    spin = program.kernel("spin");
    stepsPerMillisecond = gpu.device().name().contains("Oclgrind") ? 200 : 600_000;
  }

  /** Compiles a source, or skips the test on a CUDA device without NVRTC. */
  static Program compile(Gpu gpu, Source source) {
    try {
      return gpu.compile(source);
    } catch (GpuException e) {
      assumeFalse(String.valueOf(e.getMessage()).contains("needs NVRTC"), "NVRTC is not installed");
      throw e;
    }
  }

  /** Queues {@code to[i] = 3 * to[i] + from[i] + add}, whose result shows the order of the work. */
  void mix(Stream stream, IntMemory to, IntMemory from, int add) {
    mix.launch(stream, Grid.of(to.length()), to, from, (int) to.length(), add);
  }

  /** Does to arrays what the kernel does to memory. */
  static void mix(int[] to, int toOffset, int[] from, int fromOffset, int count, int add) {
    for (int i = 0; i < count; i++) {
      to[toOffset + i] = 3 * to[toOffset + i] + from[fromOffset + i] + add;
    }
  }

  /** Keeps the stream, and all later work on the memory, waiting for about that long. */
  void spin(Stream stream, int milliseconds, IntMemory memory) {
    spin.launch(stream, Grid.of(1), milliseconds, stepsPerMillisecond, memory);
  }

  @Override
  public void close() {
    program.close();
  }
}
