package app;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import java.util.Arrays;
import jcuda.driver.CUresult;

/** The main job, as an application that knows only the published jars does it. */
public class Main {
  private static final String KERNEL =
      """
      KERNEL void between(IMAGE2D(image), GLOBAL float *out) {
        int i = GLOBAL_ID(0);
        if (i < 4) out[i] = READ_IMAGE2D(image, i + 1.0f, 0.5f).x;
      }\
      """;

  /** Samples halfway between each texel of a row and the next. */
  static float[] between(Gpu gpu, float... texels) {
    try (Gpu scope = gpu.scope()) {
      Image image = scope.image(ImageShape.of(TexelFormat.FLOAT, 4, 1));
      image.upload(texels);
      FloatMemory out = scope.floats(4);
      scope
          .compile(Source.portable(KERNEL))
          .kernel("between")
          .launch(Grid.of(4), image.texture(Sampler.LINEAR.withAddress(AddressMode.CLAMP)), out);
      return out.download();
    }
  }

  public static void main(String[] args) {
    Saxpy.main(args);
    try (Gpu gpu = Gpu.open()) {
      System.out.println(Arrays.toString(between(gpu, 0, 10, 20, 40)));
    }
    System.out.println(CUresult.stringFor(CUresult.CUDA_SUCCESS));
  }
}
