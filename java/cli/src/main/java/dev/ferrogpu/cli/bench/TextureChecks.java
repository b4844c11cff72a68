package dev.ferrogpu.cli.bench;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.Backend;
import dev.ferrogpu.Filter;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Launch;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cli.bench.Check.Trial;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Draws 1920 x 1080 frames of a tilted, distant chessboard whose squares are single texels.
 *
 * <p>The share of grey pixels tells the filters apart: none with nearest, many with linear, and all
 * with mipmaps.
 */
final class TextureChecks {
  private static final int WIDTH = 1920;
  private static final int HEIGHT = 1080;
  private static final int SIDE = 2048;
  private static final int BLACK = 0xff000000;
  private static final int GREY = 0xff808080;
  private static final int WHITE = 0xffffffff;

  private static final Source FRAME =
      Source.portable(
              """
              #ifdef MIPMAPS
              #define BOARD cudaTextureObject_t board
              #define SAMPLE(u, v) tex2DLod<float4>(board, u, v, 1.5f)
              #else
              #define BOARD IMAGE2D(board)
              #define SAMPLE(u, v) READ_IMAGE2D(board, u, v)
              #endif
              KERNEL void frame(BOARD, GLOBAL float *pixels) {
                int x = GLOBAL_ID(0), y = GLOBAL_ID(1);
                if (x >= WIDTH || y >= HEIGHT) return;
                float u = (2.713f * x - 0.837f * y) / SIDE, v = (0.837f * x + 2.713f * y) / SIDE;
                float4 texel = SAMPLE(u, v);
                pixels[y * WIDTH + x] = (texel.x + texel.y + texel.z) / 3;
              }
              """)
          .define("WIDTH", WIDTH)
          .define("HEIGHT", HEIGHT)
          .define("SIDE", SIDE);

  private TextureChecks() {}

  static List<Check> all() {
    return List.of(
        new Check("1080p frame, nearest", gpu -> frame(gpu, Filter.NEAREST, false, 0, 0)),
        new Check("1080p frame, linear", gpu -> frame(gpu, Filter.LINEAR, false, 0.3, 0.9)),
        new Check("1080p frame, mipmaps", gpu -> frame(gpu, Filter.LINEAR, true, 1, 1)));
  }

  private static Trial frame(
      Gpu gpu, Filter filter, boolean mipmaps, double leastGrey, double mostGrey) {
    if (!gpu.device().supportsImages()) {
      throw new UnsupportedOperationException("the device has no images");
    }
    if (mipmaps && gpu.device().backend() != Backend.CUDA) {
      throw new UnsupportedOperationException("mipmaps need CUDA");
    }
    Sampler sampler =
        Sampler.NEAREST
            .withFilter(filter)
            .withNormalizedCoordinates(true)
            .withAddress(AddressMode.WRAP);
    FloatMemory pixels = gpu.floats((long) WIDTH * HEIGHT);
    Launch launch =
        gpu.compile(mipmaps ? FRAME.define("MIPMAPS") : FRAME)
            .kernel("frame")
            .prepare(
                Grid.of(WIDTH, HEIGHT),
                board(gpu, mipmaps)
                    .texture(mipmaps ? sampler.withMipmapFilter(Filter.LINEAR) : sampler),
                pixels);
    return new Trial(
        launch::run,
        () -> looksRight(pixels.download(), leastGrey, mostGrey),
        seconds -> Check.format("%8.0f fps  %s", 1 / seconds, Check.duration(seconds)));
  }

  private static Image board(Gpu gpu, boolean mipmaps) {
    ImageShape flat = ImageShape.of(TexelFormat.RGBA8, SIDE, SIDE);
    Image board = gpu.image(mipmaps ? flat.mipmapped() : flat);
    int[] texels = new int[SIDE * SIDE];
    Arrays.setAll(texels, i -> (i + i / SIDE) % 2 == 0 ? BLACK : WHITE);
    board.level(0).upload(texels);
    Arrays.fill(texels, GREY);
    for (int level = 1; level < board.shape().levels(); level++) {
      board.level(level).upload(Arrays.copyOf(texels, texels.length >> (2 * level)));
    }
    return board;
  }

  private static boolean looksRight(float[] pixels, double leastGrey, double mostGrey) {
    double mean =
        IntStream.range(0, pixels.length).mapToDouble(i -> pixels[i]).sum() / pixels.length;
    long greys =
        IntStream.range(0, pixels.length).filter(i -> Math.abs(pixels[i] - 0.5) < 0.15).count();
    double grey = (double) greys / pixels.length;
    return Math.abs(mean - 0.5) < 0.05 && grey >= leastGrey && grey <= mostGrey;
  }
}
