package dev.ferrogpu.kernels;

import static dev.ferrogpu.Backend.CUDA;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.junit.GpuTest;

/** Source that was written for nvcc, proved by the values that its kernels give. */
class WholeFilesTest {
  /** Runs one warp of a kernel, and returns the first values that it wrote. */
  private static float[] run(Gpu gpu, CudaModule module, String kernel, int count) {
    FloatMemory out = gpu.floats(count);
    module.kernel(kernel).launch(Grid.groups(1, 32), out);
    return out.download();
  }

  private static float[] run(Gpu gpu, String text, int count) {
    return run(gpu, Cuda.of(gpu).compile(Source.cuda(text)), "k", count);
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void aTemplateThatMainLaunchesReadsItsTexture(Gpu gpu) {
    Source source =
        Source.cuda(
            """
            #include <iostream>
            #include <vector>
            texture<float, 1> ramp(1, cudaFilterModeLinear, cudaAddressModeWrap);
            template <int Gain> __global__ void scale(float *out) {
              if (threadIdx.x < 3) out[threadIdx.x] = Gain * tex1D(ramp, threadIdx.x + 1.0f);
            }
            int main() {
              std::vector<float> values(3);
              scale<2><<<1, 32>>>(values.data());
              std::cout << values[0];
            }
            """);
    Image texels = gpu.image(ImageShape.of(TexelFormat.FLOAT, 4));
    texels.upload(new float[] {0, 10, 20, 40});
    CudaModule module = Cuda.of(gpu).compile(source);
    module.textureRef("ramp").bind(texels);
    // Point sampling at whole coordinates, since the settings in the declaration don't apply.
    assertArrayEquals(new float[] {20, 40, 80}, run(gpu, module, "scale<2>", 3));
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void removedFunctionsGiveTheirValues(Gpu gpu) {
    String text =
        """
        __global__ void k(float *out) {
          int lane = threadIdx.x, sum = lane;
          for (int step = 16; step; step /= 2) sum += __shfl_down(sum, step);
          int odd = __popc(__ballot(lane & 1)), last = __any(lane == 31), none = __all(lane);
          if (lane) return;
          float values[] = {
            (float) sum, (float) odd, (float) last, (float) none, saturate(lane + 1.5f),
            (float) mul24(lane - 3, 5), (float) float2int(lane + 2.5f, cudaRoundPosInf),
            int_as_float(0x40000000 + lane), (float) pow(lane + 9.0f, 0.5)};
          memcpy(out, values, sizeof values);
        }
        """;
    assertArrayEquals(new float[] {496, 16, 1, 0, 1, -15, 3, 2, 3}, run(gpu, text, 9), 1e-6f);
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void theToolkitsLibrariesGiveTheirValues(Gpu gpu) {
    String text =
        """
        #include <cub/cub.cuh>
        #include <limits>
        #include <thrust/complex.h>
        __global__ void k(float *out) {
          __shared__ cub::BlockReduce<int, 32>::TempStorage room;
          int sum = cub::BlockReduce<int, 32>(room).Sum((int) threadIdx.x);
          if (threadIdx.x) return;
          thrust::complex<float> i(0, 1);
          out[0] = sum;
          out[1] = (i * i).real();
          out[2] = std::numeric_limits<float>::max();
        }
        """;
    assertArrayEquals(new float[] {496, -1, Float.MAX_VALUE}, run(gpu, text, 3));
  }
}
