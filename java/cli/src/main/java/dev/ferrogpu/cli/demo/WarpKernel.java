package dev.ferrogpu.cli.demo;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.Backend;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.Launch;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.ShortMemory;
import dev.ferrogpu.Source;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;

/** The device's side of a {@link Warp}: an old-style kernel on CUDA, a portable one elsewhere. */
final class WarpKernel {
  private static final String WITH_REFERENCE =
      """
      texture<ushort4, 2, cudaReadModeNormalizedFloat> picture;

      __global__ void warp(unsigned short *out, int width, int height, float4 m) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x >= width || y >= height) return;
        float u = x + 0.5f, v = y + 0.5f;
        float4 c = tex2D(picture, m.x * u - m.y * v + m.z, m.y * u + m.x * v + m.w);
        ((ushort4 *)out)[y * width + x] = make_ushort4(
            c.x * 65535 + 0.5f, c.y * 65535 + 0.5f, c.z * 65535 + 0.5f, c.w * 65535 + 0.5f);
      }
      """;

  private static final String PORTABLE =
      """
      KERNEL void warp(GLOBAL ushort *out, int width, int height, float4 m, IMAGE2D(picture)) {
        int x = GLOBAL_ID(0), y = GLOBAL_ID(1);
        if (x >= width || y >= height) return;
        float u = x + 0.5f, v = y + 0.5f;
        float4 c = READ_IMAGE2D(picture, m.x * u - m.y * v + m.z, m.y * u + m.x * v + m.w);
        c = c * 65535.0f + 0.5f;
        out += 4 * (size_t)(y * width + x);
        out[0] = c.x, out[1] = c.y, out[2] = c.z, out[3] = c.w;
      }
      """;

  private static final Sampler SAMPLER = Sampler.LINEAR.withAddress(AddressMode.BORDER);

  private WarpKernel() {}

  /** Says which of the two kernels {@code gpu} gets. */
  static String describe(Gpu gpu) {
    return hasReferences(gpu) ? "CUDA, with a texture<> reference" : "portable, with a sampler";
  }

  /** Compiles the kernel, and sets it up to sample {@code input} and fill {@code output}. */
  static Launch prepare(Gpu gpu, Warp warp, Image input, ShortMemory output) {
    Grid grid = Grid.of(warp.width(), warp.height());
    float[] matrix = {warp.cos(), warp.sin(), warp.left(), warp.top()};
    if (hasReferences(gpu)) {
      CudaModule module = Cuda.of(gpu).compile(Source.cuda(WITH_REFERENCE));
      module.textureRef("picture").bind(input).sampler(SAMPLER);
      return module.kernel("warp").prepare(grid, output, warp.width(), warp.height(), matrix);
    }
    return gpu.compile(Source.portable(PORTABLE))
        .kernel("warp")
        .prepare(grid, output, warp.width(), warp.height(), matrix, input.texture(SAMPLER));
  }

  private static boolean hasReferences(Gpu gpu) {
    return gpu.device().backend() == Backend.CUDA;
  }
}
