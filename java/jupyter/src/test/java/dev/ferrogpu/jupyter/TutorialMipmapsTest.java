package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.Backend;
import dev.ferrogpu.Filter;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.Texture;
import dev.ferrogpu.junit.GpuTest;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The tutorial's last pictures need CUDA, which the Kotlin kernel's test doesn't have. */
class TutorialMipmapsTest {
  private static final int SIDE = 192;

  @GpuTest(backends = Backend.CUDA)
  void mipmapsCalmTheDistanceAndAnisotropyKeepsMoreOfIt(Gpu device) {
    String cell =
        NotebookRun.tutorialCells().stream()
            .filter(source -> source.contains("void ground"))
            .findFirst()
            .orElseThrow();
    try (Gpu gpu = device.scope()) {
      Kernel ground =
          KernelCell.parse(cell).compile(name -> gpu, new EarlierCells()).kernel("ground");
      Image tiles = gpu.image(ImageShape.of(TexelFormat.RGBA8, 64, 64).mipmapped());
      for (int level = 0; level < tiles.shape().levels(); level++) {
        int side = 64 >> level;
        int square = side / 8;
        int[] texels = new int[side * side];
        Arrays.setAll(
            texels, i -> square == 0 ? 128 : (i % side / square + i / side / square) % 2 * 255);
        tiles.level(level).upload(texels);
      }
      Sampler wrapped =
          Sampler.LINEAR.withNormalizedCoordinates(true).withAddress(AddressMode.WRAP);
      Sampler trilinear = wrapped.withMipmapFilter(Filter.LINEAR);
      double none = contrast(gpu, ground, tiles.level(0).texture(wrapped));
      double mipmaps = contrast(gpu, ground, tiles.texture(trilinear));
      double anisotropic = contrast(gpu, ground, tiles.texture(trilinear.withMaxAnisotropy(16)));
      assertTrue(
          none > anisotropic && anisotropic > mipmaps && none > 0.3 && mipmaps < 0.1,
          "contrast without mipmaps %s, with %s, anisotropic %s"
              .formatted(none, mipmaps, anisotropic));
    }
  }

  /** How far the farthest quarter of the floor is from grey, on average. */
  private static double contrast(Gpu gpu, Kernel ground, Texture tiles) {
    FloatMemory out = gpu.floats(4L * SIDE * SIDE);
    ground.launch(Grid.of(SIDE, SIDE), tiles, SIDE, out);
    float[] pixels = out.download();
    return IntStream.range(0, SIDE * SIDE / 4)
        .mapToDouble(i -> Math.abs(pixels[4 * i] - 0.5))
        .average()
        .orElseThrow();
  }
}
