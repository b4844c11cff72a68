package dev.ferrogpu.textures;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.Backend;
import dev.ferrogpu.Filter;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.junit.GpuTest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

class MipmapTest {
  private static final ImageShape SQUARE = ImageShape.of(TexelFormat.FLOAT, 64, 64).mipmapped();
  private static final Sampler NEAREST = Sampler.NEAREST.withNormalizedCoordinates(true);
  private static final Sampler TRILINEAR =
      Sampler.LINEAR.withNormalizedCoordinates(true).withMipmapFilter(Filter.LINEAR);
  private static final Point MIDDLE = Point.at(0.4, 0.6, 0);

  /** From below the first level to beyond the last, and never half way between two. */
  private static final List<Point> ALL_LEVELS =
      IntStream.range(-4, 32).mapToObj(i -> MIDDLE.atLevel(i / 4.0 + 0.125)).toList();

  /** Equal steps along both axes, from half a texel to twice the image. */
  private static final List<Point> ALL_STEPS =
      IntStream.range(-1, 8).mapToObj(i -> steps(Math.pow(2, i), Math.pow(2, i))).toList();

  private static Point steps(double texelsAlongX, double texelsAlongY) {
    return MIDDLE.withSteps(texelsAlongX / SQUARE.width(), texelsAlongY / SQUARE.height());
  }

  @GpuTest(backends = Backend.CUDA)
  void eachLevelOfEachKindHasItsOwnTexels(Gpu gpu) {
    ImageShape plane = ImageShape.of(TexelFormat.FLOAT4, 16, 4);
    try (Sampling sampling = new Sampling(gpu)) {
      for (ImageShape flat :
          List.of(
              ImageShape.of(TexelFormat.FLOAT, 16),
              plane,
              plane.layered(3),
              ImageShape.of(TexelFormat.RGBA8, 8, 4, 16))) {
        ImageShape shape = flat.mipmapped();
        List<Point> points = new ArrayList<>();
        for (Point point : Point.around(shape, 1, true)) {
          points.add(point.atLevel(points.size() % 20 / 4.0 + 0.125));
        }
        sampling.check(Texels.random(shape), NEAREST, Fetch.LEVEL, points);
        sampling.check(
            Texels.random(shape), TRILINEAR.withAddress(AddressMode.MIRROR), Fetch.LEVEL, points);
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void aPlainFetchReadsTheFirstLevel(Gpu gpu) {
    try (Sampling sampling = new Sampling(gpu)) {
      sampling.check(SQUARE, TRILINEAR);
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void theMipmapFilterPicksOrBlendsLevels(Gpu gpu) {
    checkLevels(gpu, NEAREST, NEAREST.withMipmapFilter(Filter.LINEAR), TRILINEAR);
  }

  @GpuTest(backends = Backend.CUDA)
  void theBiasShiftsTheLevel(Gpu gpu) {
    checkLevels(
        gpu,
        NEAREST.withLevelBias(2),
        TRILINEAR.withLevelBias(1.25f),
        TRILINEAR.withLevelBias(-1.5f));
  }

  @GpuTest(backends = Backend.CUDA)
  void theClampBoundsTheLevel(Gpu gpu) {
    checkLevels(
        gpu,
        NEAREST.withLevelClamp(2, 4),
        TRILINEAR.withLevelClamp(1.5f, 3.25f),
        TRILINEAR.withLevelClamp(0, 0),
        TRILINEAR.withLevelClamp(0, 1000),
        TRILINEAR.withLevelClamp(2, 4).withLevelBias(1));
  }

  private static void checkLevels(Gpu gpu, Sampler... samplers) {
    try (Sampling sampling = new Sampling(gpu)) {
      for (Sampler sampler : samplers) {
        sampling.check(Texels.numberedLevels(SQUARE), sampler, Fetch.LEVEL, ALL_LEVELS);
        sampling.check(Texels.numberedLevels(SQUARE), sampler, Fetch.GRADIENT, ALL_STEPS);
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void anisotropyLetsALongFootprintUseAFinerLevel(Gpu gpu) {
    List<Point> footprints = List.of(steps(32, 2), steps(2, 32), steps(16, 4), steps(8, 8));
    try (Sampling sampling = new Sampling(gpu)) {
      for (int samples = 1; samples <= 16; samples *= 2) {
        Sampler sampler = TRILINEAR.withMaxAnisotropy(samples);
        sampling.check(Texels.numberedLevels(SQUARE), sampler, Fetch.GRADIENT, footprints);
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void oneLevelCanBeSampledAsAnImageOfItsOwn(Gpu gpu) {
    Texels third = Texels.random(ImageShape.of(TexelFormat.FLOAT, 16, 16));
    try (Sampling sampling = new Sampling(gpu)) {
      Image level = sampling.gpu.image(SQUARE).level(2);
      level.upload(third.bytes(0));
      sampling.check(
          level, third, Sampler.LINEAR, Fetch.PLAIN, Point.around(third.shape, 1, false));
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void mipmapsNeedNormalizedCoordinates(Gpu gpu) {
    try (Image image = gpu.image(SQUARE)) {
      String message =
          assertThrows(IllegalArgumentException.class, () -> image.texture(Sampler.LINEAR))
              .getMessage();
      assertTrue(message.contains("normalized coordinates"), message);
    }
  }
}
