package dev.ferrogpu.textures;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.Backend;
import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.junit.GpuTest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

class FilterAndAddressTest {
  private static final ImageShape LINE = ImageShape.of(TexelFormat.FLOAT4, 5);
  private static final ImageShape PLANE = ImageShape.of(TexelFormat.FLOAT4, 5, 3);
  private static final ImageShape VOLUME = ImageShape.of(TexelFormat.FLOAT4, 5, 3, 4);
  private static final List<Sampler> FILTERS = List.of(Sampler.NEAREST, Sampler.LINEAR);

  @GpuTest(images = true)
  void aRowOfFourGivesTheKnownValues(Gpu gpu) {
    try (Sampling sampling = new Sampling(gpu)) {
      Image row = sampling.gpu.image(ImageShape.of(TexelFormat.FLOAT, 4, 1));
      row.upload(new float[] {0, 10, 20, 40});
      assertEquals(List.of(10f, 20f, 40f, 40f), alongRow(sampling, row, Sampler.NEAREST));
      assertEquals(List.of(5f, 15f, 30f, 40f), alongRow(sampling, row, Sampler.LINEAR));
      Sampler bordered = Sampler.LINEAR.withAddress(AddressMode.BORDER);
      assertEquals(List.of(5f, 15f, 30f, 20f), alongRow(sampling, row, bordered));
    }
  }

  private static List<Float> alongRow(Sampling sampling, Image row, Sampler sampler) {
    List<Point> points = IntStream.rangeClosed(1, 4).mapToObj(x -> Point.at(x, 0.5, 0)).toList();
    float[] sampled = sampling.portable(2, row.texture(sampler), points);
    return IntStream.range(0, 4).mapToObj(i -> sampled[4 * i]).toList();
  }

  @GpuTest(images = true)
  void eachFilterAndAddressModeIn1D(Gpu gpu) {
    eachFilterAndAddressMode(gpu, LINE);
  }

  @GpuTest(images = true)
  void eachFilterAndAddressModeIn2D(Gpu gpu) {
    eachFilterAndAddressMode(gpu, PLANE);
  }

  @GpuTest(images = true)
  void eachFilterAndAddressModeIn3D(Gpu gpu) {
    eachFilterAndAddressMode(gpu, VOLUME);
  }

  @GpuTest(backends = Backend.CUDA)
  void eachFilterAndAddressModeInLayers(Gpu gpu) {
    assertAll(
        () -> eachFilterAndAddressMode(gpu, LINE.layered(3)),
        () -> eachFilterAndAddressMode(gpu, PLANE.layered(3)));
  }

  private static void eachFilterAndAddressMode(Gpu gpu, ImageShape shape) {
    try (Sampling sampling = new Sampling(gpu)) {
      for (Sampler filter : FILTERS) {
        sampling.check(shape, filter);
        sampling.check(shape, filter.withAddress(AddressMode.BORDER));
        for (AddressMode mode : AddressMode.values()) {
          sampling.check(shape, filter.withNormalizedCoordinates(true).withAddress(mode));
        }
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void eachAxisHasItsOwnAddressMode(Gpu gpu) {
    AddressMode[] modes = AddressMode.values();
    try (Sampling sampling = new Sampling(gpu)) {
      for (int first = 0; first < modes.length; first++) {
        Sampler sampler = Sampler.LINEAR.withNormalizedCoordinates(true);
        for (int axis = 0; axis < 3; axis++) {
          sampler = sampler.withAddress(axis, modes[(first + axis) % modes.length]);
        }
        sampling.check(PLANE, sampler);
        sampling.check(VOLUME, sampler);
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void theBorderHasItsColor(Gpu gpu) {
    try (Sampling sampling = new Sampling(gpu)) {
      for (Sampler filter : FILTERS) {
        Sampler sampler =
            filter.withAddress(AddressMode.BORDER).withBorderColor(0.2f, 0.4f, 0.6f, 0.8f);
        for (ImageShape shape :
            List.of(LINE, PLANE, VOLUME, ImageShape.of(TexelFormat.RGBA8, 5, 3))) {
          sampling.check(shape, sampler);
        }
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void theBorderOfIntegersIsReadAsIntegers(Gpu gpu) {
    Sampler bordered = Sampler.NEAREST.withAddress(AddressMode.BORDER);
    try (Sampling sampling = new Sampling(gpu)) {
      for (ChannelType type : List.of(ChannelType.UINT8, ChannelType.INT16, ChannelType.INT32)) {
        float green = type == ChannelType.UINT8 ? 200 : -200;
        sampling.check(
            ImageShape.of(new TexelFormat(type, 4), 5, 3),
            bordered.withBorderColor(7, green, 0, 1));
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void aCubemapIsSampledByDirection(Gpu gpu) {
    // Filtering across the edge of a face differs between devices, so these stay clear of it.
    List<Point> directions = new ArrayList<>();
    for (int sign = -1; sign <= 1; sign += 2) {
      for (double a : new double[] {-0.6, -0.1, 0.3}) {
        for (double b : new double[] {-0.4, 0.2, 0.7}) {
          directions.add(Point.at(sign, a, b));
          directions.add(Point.at(2 * a, 2 * sign, 2 * b).inLayer(1));
          directions.add(Point.at(a, b, sign).inLayer(1));
        }
      }
    }
    ImageShape cube = ImageShape.cubemap(TexelFormat.FLOAT, 4);
    try (Sampling sampling = new Sampling(gpu)) {
      for (Sampler filter : FILTERS) {
        for (Sampler sampler : List.of(filter, filter.withNormalizedCoordinates(true))) {
          sampling.check(Texels.random(cube), sampler, Fetch.PLAIN, directions);
          sampling.check(Texels.random(cube.layered(2)), sampler, Fetch.PLAIN, directions);
        }
      }
    }
  }

  @GpuTest(images = true)
  void repeatingNeedsNormalizedCoordinates(Gpu gpu) {
    try (Image image = gpu.image(PLANE)) {
      for (AddressMode mode : List.of(AddressMode.WRAP, AddressMode.MIRROR)) {
        Sampler sampler = Sampler.NEAREST.withAddress(mode);
        String message =
            assertThrows(IllegalArgumentException.class, () -> image.texture(sampler)).getMessage();
        assertTrue(message.contains("normalized coordinates"), message);
      }
    }
  }

  @GpuTest(backends = Backend.OPENCL, images = true)
  void openClRefusesWhatItWouldIgnore(Gpu gpu) {
    try (Image image = gpu.image(ImageShape.of(TexelFormat.RGBA8, 4, 4))) {
      for (Sampler sampler :
          List.of(
              Sampler.NEAREST.withAddress(1, AddressMode.BORDER),
              Sampler.NEAREST.withAddress(AddressMode.BORDER).withBorderColor(1, 0, 0, 1),
              Sampler.NEAREST.withSrgb(true))) {
        assertThrows(
            UnsupportedOperationException.class, () -> image.texture(sampler), sampler::toString);
      }
    }
    assertThrows(UnsupportedOperationException.class, () -> gpu.image(PLANE.mipmapped()));
  }
}
