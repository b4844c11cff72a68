package dev.ferrogpu.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.Backend;
import dev.ferrogpu.Filter;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.Texture;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.junit.GpuTest;

/** The snippets of docs/textures.md. */
class TexturesPageTest {
  @GpuTest(images = true)
  void textureAndReference(Gpu device) {
    try (Gpu gpu = device.scope()) {
      Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, 4, 1));
      image.upload(new float[] {0, 10, 20, 40});
      Source source =
          Source.portable(
              """
              KERNEL void between(IMAGE2D(image), int n, GLOBAL float *out) {
                int i = GLOBAL_ID(0);
                if (i < n) out[i] = READ_IMAGE2D(image, i + 1, 0.5f).x;
              }
              """);
      FloatMemory out = gpu.floats(4);
      gpu.compile(source)
          .kernel("between")
          .launch(Grid.of(4), image.texture(Sampler.LINEAR), 4, out);
      float[] sampled = out.download(); // 5, 15, 30, 40
      assertArrayEquals(new float[] {5, 15, 30, 40}, sampled);

      if (gpu.device().backend() == Backend.CUDA) {
        CudaModule module =
            Cuda.of(gpu)
                .compile(
                    Source.cuda(
                        """
                        texture<float, 2> image;
                        __global__ void between(float *out) { out[threadIdx.x] = tex2D(image, threadIdx.x + 1, 0.5f); }
                        """));
        module
            .textureRef("image")
            .bind(image)
            .filter(Filter.LINEAR)
            .address(AddressMode.BORDER)
            .borderColor(100, 0, 0, 0);
        module.kernel("between").launch(Grid.groups(1, 4), out); // 5, 15, 30, 70
        assertArrayEquals(new float[] {5, 15, 30, 70}, out.download());
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void mipmaps(Gpu device) {
    Source source =
        Source.cuda(
            """
            __global__ void corner(cudaTextureObject_t t, float *out) {
              out[threadIdx.x] = tex2DLod<float>(t, 0.25f, 0.25f, threadIdx.x * 0.5f);
            }
            """);
    try (Gpu gpu = device.scope()) {
      Image mipmaps = gpu.image(ImageShape.of(TexelFormat.FLOAT, 2, 2).mipmapped());
      mipmaps.level(0).upload(new float[] {0, 10, 20, 30});
      mipmaps.level(1).upload(new float[] {15});
      Texture trilinear =
          mipmaps.texture(
              Sampler.LINEAR.withNormalizedCoordinates(true).withMipmapFilter(Filter.LINEAR));
      FloatMemory out = gpu.floats(3);
      gpu.compile(source).kernel("corner").launch(Grid.groups(1, 3), trilinear, out);
      assertArrayEquals(new float[] {0, 7.5f, 15}, out.download());
    }
  }
}
