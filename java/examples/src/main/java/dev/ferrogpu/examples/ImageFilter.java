package dev.ferrogpu.examples;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import java.util.Arrays;

/**
 * Blurs an image by 1 2 1 along each axis. Four linear samples at a texel's corners do the work of
 * nine reads, and the sampler takes care of the edges.
 */
public final class ImageFilter {
  private static final Source SOURCE =
      Source.portable(
          """
          KERNEL void blur(IMAGE2D(image), int width, int height, GLOBAL float *out) {
            int x = GLOBAL_ID(0), y = GLOBAL_ID(1);
            if (x >= width || y >= height) return;
            float4 sum = READ_IMAGE2D(image, x, y) + READ_IMAGE2D(image, x + 1, y)
                + READ_IMAGE2D(image, x, y + 1) + READ_IMAGE2D(image, x + 1, y + 1);
            out[y * width + x] = sum.x / 4;
          }
          """);

  private ImageFilter() {}

  /** Prints a blurred dot. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      System.out.println(
          Arrays.toString(blur(gpu, new float[] {0, 0, 0, 0, 16, 0, 0, 0, 0}, 3, 3)));
    }
  }

  static float[] blur(Gpu device, float[] pixels, int width, int height) {
    try (Gpu gpu = device.scope()) {
      Kernel blur = gpu.compile(SOURCE).kernel("blur");
      Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, width, height));
      image.upload(pixels);
      FloatMemory out = gpu.floats(pixels.length);
      blur.launch(Grid.of(width, height), image.texture(Sampler.LINEAR), width, height, out);
      return out.download();
    }
  }
}
