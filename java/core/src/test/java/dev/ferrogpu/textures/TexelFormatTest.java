package dev.ferrogpu.textures;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.junit.GpuTest;
import java.util.Arrays;
import java.util.List;

class TexelFormatTest {
  @GpuTest(images = true)
  void normalizedAndFloatChannelsAreReadAsFloats(Gpu gpu) {
    try (Sampling sampling = new Sampling(gpu)) {
      for (ChannelType type : ChannelType.values()) {
        for (int channels = 1; channels <= 4 && !isInteger(type); channels *= 2) {
          ImageShape shape = ImageShape.of(new TexelFormat(type, channels), 7, 6);
          if (sampling.onCuda() || exists(gpu, shape)) {
            sampling.check(shape, Sampler.NEAREST);
            sampling.check(shape, Sampler.LINEAR);
          }
        }
      }
    }
  }

  /** OpenCL promises only some formats with four channels, and may refuse the others. */
  private static boolean exists(Gpu gpu, ImageShape shape) {
    try {
      gpu.image(shape).close();
      return true;
    } catch (UnsupportedOperationException e) {
      TexelFormat format = shape.format();
      assertTrue(format.channels() < 4 || format.type().name().startsWith("SNORM"), e::toString);
      return false;
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void integerChannelsAreReadAsTheyAre(Gpu gpu) {
    try (Sampling sampling = new Sampling(gpu)) {
      for (ChannelType type : ChannelType.values()) {
        for (int channels = 1; channels <= 4 && isInteger(type); channels *= 2) {
          sampling.check(ImageShape.of(new TexelFormat(type, channels), 7, 6), Sampler.NEAREST);
        }
      }
    }
  }

  private static boolean isInteger(ChannelType type) {
    return type.name().contains("INT");
  }

  @GpuTest(images = true)
  void aPortableKernelReadsMissingChannelsAlikeEverywhere(Gpu gpu) {
    try (Sampling sampling = new Sampling(gpu)) {
      Image image = sampling.gpu.image(ImageShape.of(TexelFormat.FLOAT, 1, 1));
      image.upload(new float[] {7});
      float[] sampled =
          sampling.portable(2, image.texture(Sampler.NEAREST), List.of(Point.at(0.5, 0.5, 0)));
      assertEquals("[7.0, 0.0, 0.0, 0.0]", Arrays.toString(sampled));
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void srgbMakesColorsLinearBeforeFilteringAndLeavesAlpha(Gpu gpu) {
    try (Sampling sampling = new Sampling(gpu)) {
      for (int channels = 1; channels <= 4; channels *= 2) {
        ImageShape shape = ImageShape.of(new TexelFormat(ChannelType.UNORM8, channels), 7, 6);
        sampling.check(shape, Sampler.NEAREST.withSrgb(true));
        sampling.check(shape, Sampler.LINEAR.withSrgb(true));
        sampling.check(shape, Sampler.LINEAR);
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void srgbNeedsUnsignedBytesThatAreReadAsFloats(Gpu gpu) {
    for (ChannelType type : List.of(ChannelType.FLOAT32, ChannelType.UNORM16, ChannelType.UINT8)) {
      assertRefused(gpu, type, Sampler.NEAREST.withSrgb(true), "sRGB");
    }
  }

  @GpuTest(images = true)
  void integersCannotBeBlended(Gpu gpu) {
    assertRefused(gpu, ChannelType.UINT8, Sampler.LINEAR, "LINEAR");
  }

  private static void assertRefused(Gpu gpu, ChannelType type, Sampler sampler, String word) {
    try (Image image = gpu.image(ImageShape.of(new TexelFormat(type, 4), 2, 2))) {
      String message =
          assertThrows(IllegalArgumentException.class, () -> image.texture(sampler), type::name)
              .getMessage();
      assertTrue(message.contains(word), message);
    }
  }
}
