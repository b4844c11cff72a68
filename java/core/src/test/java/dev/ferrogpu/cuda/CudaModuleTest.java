package dev.ferrogpu.cuda;

import static dev.ferrogpu.Samples.assertRefused;
import static dev.ferrogpu.Samples.ramp;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Backend;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.junit.GpuTest;
import java.util.List;

class CudaModuleTest {
  private static final String PTX =
      """
      .version 7.0
      .target sm_52
      .address_size 64
      .visible .global .align 4 .u32 base = 40;
      .visible .entry add(.param .u32 n, .param .u64 out) {
        .reg .b32 %r<3>; .reg .b64 %d;
        ld.param.u32 %r0, [n]; ld.global.u32 %r1, [base]; add.u32 %r2, %r0, %r1;
        ld.param.u64 %d, [out]; st.u32 [%d], %r2;
        ret;
      }
      """;

  private static final Source SOURCE =
      Source.cuda(
          """
          __constant__ float weights[2];
          __device__ int calls;
          __global__ void weigh(float *x) { x[0] = weights[0] * x[0] + weights[1]; calls++; }
          __global__ void far_end(int n, int *out) {
            extern __shared__ int room[];
            if (threadIdx.x == 1) room[n - 1] = 9;
            __syncthreads();
            out[0] = room[n - 1];
          }
          __global__ void twice(float *rows, size_t pitch) {
            ((float *)((char *)rows + threadIdx.y * pitch))[threadIdx.x] *= 2;
          }
          __global__ void paint(cudaSurfaceObject_t out, cudaTextureObject_t in) {
            surf2Dwrite(tex1Dfetch<float>(in, threadIdx.x + 1), out, 4 * threadIdx.x, 0);
          }
          """);

  @GpuTest(backends = Backend.CUDA, leakCheck = false)
  void ptxRunsAndItsParametersSizesAreChecked(Gpu gpu) {
    CudaModule module = Cuda.of(gpu).loadPtx(PTX);
    Kernel add = module.kernel("add");
    IntMemory out = gpu.ints(1);
    add.launch(Grid.of(1), 2, out);
    assertArrayEquals(new int[] {42}, out.download());
    assertArrayEquals(new int[] {40}, module.global("base").asInts().download());
    assertEquals(List.of("add"), module.kernelNames());
    assertRefused(() -> add.launch(Grid.of(1), out, out), "argument 0", "4 bytes");
    assertRefused(() -> module.global("bass"), "bass");
  }

  @GpuTest(backends = Backend.CUDA, leakCheck = false)
  void globalsKeepTheirOrderWithLaunchesOnOtherStreams(Gpu gpu) {
    CudaModule module = Cuda.of(gpu).compile(SOURCE);
    FloatMemory weights = module.global("weights").asFloats();
    FloatMemory x = gpu.upload(new float[] {1});
    for (float weight : new float[] {2, 3}) {
      weights.upload(new float[] {weight, 1});
      module.kernel("weigh").launch(gpu.newStream(), Grid.of(1), x);
    }
    assertArrayEquals(new int[] {2}, module.global("calls").asInts().download());
    assertArrayEquals(new float[] {10}, x.download());
    module.close();
    assertRefused(IllegalStateException.class, weights::download, "closed");
  }

  @GpuTest(backends = Backend.CUDA, computeCapability = "7.0", leakCheck = false)
  void aLaunchMayHaveMoreThan48KibOfSharedMemory(Gpu gpu) {
    IntMemory out = gpu.ints(1);
    Grid grid = Grid.groups(1, 2).sharedBytes(64 << 10);
    Cuda.of(gpu).compile(SOURCE).kernel("far_end").launch(grid, 16 << 10, out);
    assertArrayEquals(new int[] {9}, out.download());
  }

  @GpuTest(backends = Backend.CUDA, leakCheck = false)
  void pitchedMemoryIsAPointerAndCopiesWithoutItsPadding(Gpu gpu) {
    Cuda cuda = Cuda.of(gpu);
    PitchedMemory rows = cuda.pitched(TexelFormat.FLOAT, 3, 2);
    rows.upload(ramp(6));
    cuda.compile(SOURCE).kernel("twice").launch(Grid.of(3, 2).group(3, 2), rows, rows.pitch());
    Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, 3, 2));
    image.copyFrom(rows);
    float[] back = new float[6];
    image.download(back);
    assertArrayEquals(new float[] {0, 2, 4, 6, 8, 10}, back);
    assertEquals(6f, rows.memory().asFloats().download()[(int) rows.pitch() / Float.BYTES]);
  }

  @GpuTest(backends = Backend.CUDA, leakCheck = false)
  void anImageIsASurfaceAndLinearMemoryATexture(Gpu gpu) {
    Cuda cuda = Cuda.of(gpu);
    Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, 2, 2));
    FloatMemory in = gpu.upload(ramp(4));
    Kernel paint = cuda.compile(SOURCE).kernel("paint");
    paint.launch(Grid.of(2), image, cuda.texture(in, TexelFormat.FLOAT));
    float[] back = new float[4];
    image.download(back);
    assertArrayEquals(new float[] {1, 2, 0, 0}, back);
    assertRefused(() -> cuda.texture(in.slice(1, 2), TexelFormat.FLOAT), "multiple of");
    assertRefused(() -> cuda.texture(in.asInts(), TexelFormat.FLOAT), "IntMemory");
    assertRefused(() -> paint.launch(Grid.of(2), image, image), "argument 1", "Texture");
  }

  @GpuTest(backends = Backend.CUDA, leakCheck = false)
  void rawHandlesCanBeBorrowedBack(Gpu gpu) {
    Cuda cuda = Cuda.of(gpu);
    IntMemory memory = gpu.ints(2);
    IntMemory second = cuda.borrowMemory(memory.slice(1, 1).nativeHandle(), 4).asInts();
    CudaModule module = cuda.borrowModule(cuda.loadPtx(PTX).nativeHandle());
    module
        .kernel("add")
        .launch(cuda.borrowStream(gpu.stream().nativeHandle()), Grid.of(1), 1, second);
    assertArrayEquals(new int[] {0, 41}, memory.download());
    Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, 3, 2).layered(2));
    assertEquals(image.shape(), cuda.borrowArray(image.nativeHandle()).shape());
    assertRefused(() -> cuda.borrowMemory(memory.nativeHandle(), 1L << 40), "allocation");
  }
}
