package dev.ferrogpu.kernels;

import static dev.ferrogpu.Backend.CUDA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Filter;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaCompiler;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.junit.GpuTest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.function.Executable;

/** Every form of {@code texture<>} and {@code surface<>} source, proved by the values it reads. */
class OldKernelsTest {
  private static final Grid ONE = Grid.groups(1, 1);
  private static final ImageShape LINE = ImageShape.of(TexelFormat.FLOAT, 8);
  private static final ImageShape PLANE = ImageShape.of(TexelFormat.FLOAT, 8, 8);
  private static final ImageShape CUBE = ImageShape.cubemap(TexelFormat.FLOAT, 8);
  private static final Map<String, ImageShape> SHAPES =
      Map.of(
          "line", LINE,
          "plane", PLANE,
          "volume", ImageShape.of(TexelFormat.FLOAT, 8, 8, 8),
          "lines", LINE.layered(4),
          "planes", PLANE.layered(4),
          "cube", CUBE,
          "cubes", CUBE.layered(4));

  private static Source sample(String name) throws IOException {
    try (InputStream in = Objects.requireNonNull(OldKernelsTest.class.getResourceAsStream(name))) {
      return Source.cuda(new String(in.readAllBytes(), UTF_8));
    }
  }

  /** A texel's value tells where it is. */
  private static float label(int level, int x, int y, int z) {
    return 10_000 * level + 100 * z + 10 * y + x;
  }

  private static Image labelled(Gpu gpu, ImageShape shape) {
    Image image = gpu.image(shape);
    for (int index = 0; index < shape.levels(); index++) {
      Image level = image.level(index);
      int width = level.width();
      int area = width * level.height();
      float[] texels = new float[area * level.depth()];
      for (int i = 0; i < texels.length; i++) {
        texels[i] = label(index, i % width, i % area / width, i / area);
      }
      level.upload(texels);
    }
    return image;
  }

  private static Image pair(Gpu gpu, float second) {
    Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, 2, 1));
    image.upload(new float[] {-1, second});
    return image;
  }

  private static void checkDeclarations(Gpu gpu, CudaModule module) {
    List<String> names = new ArrayList<>(module.kernelNames());
    names.removeAll(List.of("choose", "untextured"));
    assertEquals(21, names.size());
    FloatMemory out = gpu.floats(64);
    List<Executable> checks = new ArrayList<>();
    // Each kernel first runs while the references after its own are still unbound.
    for (int round = 0; round < 2; round++) {
      for (String name : names) {
        float value = 100 * round + names.indexOf(name) + 1;
        checks.add(
            () -> {
              module.textureRef(name + "_texture").bind(pair(gpu, value));
              module.kernel(name).launch(ONE, out);
              assertEquals(value, out.download()[0], name);
            });
      }
    }
    assertAll(checks);

    module.textureRef("left").bind(pair(gpu, 1));
    module.textureRef("right").bind(pair(gpu, 2));
    Executable choose = () -> module.kernel("choose").launch(Grid.groups(1, 32), out);
    assertThrows(IllegalStateException.class, choose);
    module.textureRef("tex").bind(pair(gpu, 3));
    assertAll(choose);
    float[] expected = new float[64];
    for (int i = 0; i < 32; i++) {
      expected[i] = 2 - i % 2;
      expected[32 + i] = 1 + i % 3;
    }
    assertArrayEquals(expected, out.download());
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void eachWayOfDeclaringAndPassing(Gpu gpu) throws IOException {
    checkDeclarations(gpu, Cuda.of(gpu).compile(sample("declarations.cu")));
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void theSameWhenCompiledForDebugging(Gpu gpu) throws IOException {
    checkDeclarations(gpu, Cuda.of(gpu).compile(sample("declarations.cu").withOptions("-G")));
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void theSameFromPtxThatWasBuiltAhead(Gpu gpu) throws IOException {
    String ptx = CudaCompiler.toPtx(sample("declarations.cu")).text();
    checkDeclarations(gpu, Cuda.of(gpu).loadPtx(ptx));
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void eachShapeAtEachLevelOfDetail(Gpu gpu) throws IOException {
    CudaModule module = Cuda.of(gpu).compile(sample("fetches.cu"));
    assertAll(SHAPES.keySet().stream().map(name -> () -> checkFetches(gpu, module, name)));
  }

  private static void checkFetches(Gpu gpu, CudaModule module, String name) {
    boolean isCube = name.startsWith("cube");
    module.textureRef(name).bind(labelled(gpu, SHAPES.get(name).withLevels(4)));
    module.textureRef(name).normalizedCoordinates(true).levelClamp(0, 3);
    FloatMemory out = gpu.floats(3);
    module.kernel("read_" + name).launch(ONE, out, 0.3f, 0.6f, isCube ? 1f : 0.9f, 2);

    // The direction meets the face +z, whose number is 4, at these coordinates.
    double u = isCube ? (1 + 0.3) / 2 : 0.3;
    double v = isCube ? (1 - 0.6) / 2 : name.startsWith("line") ? 0 : 0.6;
    float[] expected = new float[3];
    for (int level = 0; level < 3; level++) {
      int side = 8 >> level;
      int z =
          switch (name) {
            case "volume" -> (int) (0.9 * side);
            case "lines", "planes" -> 2;
            case "cube" -> 4;
            case "cubes" -> 2 * 6 + 4;
            default -> 0;
          };
      expected[level] = label(level, (int) (u * side), (int) (v * side), z);
    }
    float[] found = out.download();
    assertArrayEquals(expected, found, name + " gave " + Arrays.toString(found));
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void fetchAndGather(Gpu gpu) throws IOException {
    CudaModule module = Cuda.of(gpu).compile(sample("fetches.cu"));
    FloatMemory out = gpu.floats(8);
    module.textureRef("linear").bind(gpu.upload(new float[] {5, 6, 7, 8}));
    module.kernel("read_linear").launch(ONE, out, 0f, 0f, 0f, 2);
    assertEquals(7, out.download()[0]);

    // A gather lists the texels at (0, 1), (1, 1), (1, 0) and (0, 0).
    Image pairs = gpu.image(ImageShape.of(new TexelFormat(ChannelType.FLOAT32, 2), 2, 2));
    pairs.upload(new float[] {1, 10, 2, 20, 3, 30, 4, 40});
    module.textureRef("pairs").bind(pairs);
    module.kernel("read_pairs").launch(ONE, out, 1f, 1f, 0f, 0);
    assertArrayEquals(new float[] {3, 4, 2, 1, 30, 40, 20, 10}, out.download());

    Image colors = gpu.image(ImageShape.of(TexelFormat.RGBA8, 2, 2));
    colors.upload(new byte[] {9, 9, 0, 9, 9, 9, 51, 9, 9, 9, 102, 9, 9, 9, -1, 9});
    module.textureRef("colors").bind(colors);
    module.kernel("read_colors").launch(ONE, out, 1f, 1f, 0f, 0);
    assertArrayEquals(new float[] {0.4f, 1, 0.2f, 0}, out.slice(0, 4).download(), 1e-6f);
  }

  /** A C type, the stem of its vectors, the format that suits it, and a texel's divisor. */
  private record Texel(String scalar, String stem, ChannelType type, float scale) {
    String name(int lanes) {
      return type + "x" + lanes;
    }

    /** With no lanes, the texel is a scalar. */
    String source(int lanes) {
      return """
      texture<$TYPE, 2, $MODE> $NAME_texture;
      extern "C" __global__ void $NAME(float *out) { put(out, tex2D($NAME_texture, 1, 0)); }
      """
          .replace("$TYPE", lanes == 0 ? scalar : stem + lanes)
          .replace("$MODE", scale == 1 ? "cudaReadModeElementType" : "cudaReadModeNormalizedFloat")
          .replace("$NAME", name(lanes));
    }
  }

  private static final List<Texel> TEXELS =
      List.of(
          new Texel("signed char", "char", ChannelType.INT8, 1),
          new Texel("signed char", "char", ChannelType.SNORM8, 127),
          new Texel("unsigned char", "uchar", ChannelType.UINT8, 1),
          new Texel("unsigned char", "uchar", ChannelType.UNORM8, 255),
          new Texel("short", "short", ChannelType.INT16, 1),
          new Texel("short", "short", ChannelType.SNORM16, 32_767),
          new Texel("unsigned short", "ushort", ChannelType.UINT16, 1),
          new Texel("unsigned short", "ushort", ChannelType.UNORM16, 65_535),
          new Texel("int", "int", ChannelType.INT32, 1),
          new Texel("unsigned", "uint", ChannelType.UINT32, 1),
          new Texel("float", "float", ChannelType.FLOAT32, 1));

  @GpuTest(backends = CUDA, leakCheck = false)
  void eachTexelTypeInEachReadMode(Gpu gpu) {
    StringBuilder text =
        new StringBuilder(
            """
            template <class T> __device__ auto put(float *out, T v) -> decltype(void(v + 0)) { *out = v; }
            template <class T> __device__ auto put(float *out, T v) -> decltype(void(v.x)) {
              for (int i = 0; i < sizeof v / sizeof v.x; i++) out[i] = (&v.x)[i];
            }
            """);
    int[] counts = {0, 1, 2, 4};
    for (Texel texel : TEXELS) {
      for (int lanes : counts) {
        text.append(texel.source(lanes));
      }
    }
    CudaModule module = Cuda.of(gpu).compile(Source.cuda(text.toString()));
    List<Executable> checks = new ArrayList<>();
    for (Texel texel : TEXELS) {
      for (int lanes : counts) {
        checks.add(() -> checkTexel(gpu, module, texel, lanes));
      }
    }
    assertAll(checks);
  }

  private static void checkTexel(Gpu gpu, CudaModule module, Texel texel, int lanes) {
    TexelFormat format = new TexelFormat(texel.type(), Math.max(lanes, 1));
    ByteBuffer bytes = ByteBuffer.allocate(2 * format.bytes()).order(ByteOrder.nativeOrder());
    bytes.position(format.bytes());
    float[] expected = new float[format.channels()];
    for (int lane = 0; lane < expected.length; lane++) {
      // Negative, so that a wrong sign or width shows.
      int value = -100 - lane;
      long range = texel.stem().startsWith("u") ? 1L << (8 * texel.type().bytes()) : 0;
      expected[lane] = (float) (value + range) / texel.scale();
      switch (texel.type().bytes()) {
        case 1 -> bytes.put((byte) value);
        case 2 -> bytes.putShort((short) value);
        default -> bytes.putInt(texel.stem().equals("float") ? Float.floatToIntBits(value) : value);
      }
    }
    Image image = gpu.image(ImageShape.of(format, 2, 1));
    image.upload(bytes.flip());
    FloatMemory out = gpu.floats(expected.length);
    module.textureRef(texel.name(lanes) + "_texture").bind(image);
    module.kernel(texel.name(lanes)).launch(ONE, out);
    assertArrayEquals(expected, out.download(), 1e-6f, texel.name(lanes));
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void eachShapeOfSurface(Gpu gpu) throws IOException {
    CudaModule module = Cuda.of(gpu).compile(sample("surfaces.cu"));
    assertAll(SHAPES.keySet().stream().map(name -> () -> checkSurface(gpu, module, name)));
    FloatMemory out = gpu.upload(new float[] {-1, -1});
    module.kernel("read_outside").launch(ONE, out);
    assertArrayEquals(new float[] {7, 0}, out.download());
  }

  private static void checkSurface(Gpu gpu, CudaModule module, String name) {
    Image image = labelled(gpu, SHAPES.get(name));
    float[] expected = new float[8 * image.height() * image.depth()];
    float[] found = expected.clone();
    image.download(expected);
    int row = 8 * ((image.depth() > 1 ? 3 * image.height() : 0) + (image.height() > 1 ? 2 : 0));
    expected[row] = expected[row + 1];
    expected[row + 1] += 1000;
    module.surfaceRef(name).bind(image);
    module.kernel("update_" + name).launch(ONE);
    image.download(found);
    assertArrayEquals(expected, found, name);
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void surfacesMoveTexelsOfEachSize(Gpu gpu) throws IOException {
    CudaModule module = Cuda.of(gpu).compile(sample("surfaces.cu"));
    for (int size : new int[] {1, 2, 4, 8, 16}) {
      TexelFormat format =
          size <= 4
              ? new TexelFormat(ChannelType.UINT8, size)
              : new TexelFormat(ChannelType.UINT32, size / 4);
      ByteBuffer texels = ByteBuffer.allocate(2 * size).order(ByteOrder.nativeOrder());
      for (int i = 0; i < size; i++) {
        texels.put(i, (byte) (200 + i));
      }
      Image image = gpu.image(ImageShape.of(format, 2, 1));
      image.upload(texels.clear());
      module.surfaceRef("sized").bind(image);
      module.kernel("copy" + size).launch(ONE);
      image.download(texels.clear());
      assertEquals(texels.clear().slice(0, size), texels.slice(size, size), size + " bytes");
    }
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void aSurfaceThatIsChosenAtRunTimeNeedsNoOtherBound(Gpu gpu) {
    String text =
        """
        surface<void, 2> even, odd, other, idle;
        extern "C" __global__ void choose() {
          surf2Dwrite(7.f, threadIdx.x % 2 ? odd : even, 4 * threadIdx.x, 0);
        }
        extern "C" __global__ void paint() { surf2Dwrite(9.f, other, 0, 0); }
        extern "C" __global__ void rest() { surf2Dwrite(0.f, idle, 0, 0); }
        """;
    for (Source source : List.of(Source.cuda(text), Source.cuda(text).withOptions("-G"))) {
      CudaModule module = Cuda.of(gpu).compile(source);
      Image other = pair(gpu, -1);
      module.surfaceRef("other").bind(other);
      module.kernel("paint").launch(ONE);
      Image even = pair(gpu, -1);
      Image odd = pair(gpu, -1);
      module.surfaceRef("even").bind(even);
      module.surfaceRef("odd").bind(odd);
      module.kernel("choose").launch(Grid.groups(1, 2));
      float[][] found = new float[3][2];
      other.download(found[0]);
      even.download(found[1]);
      odd.download(found[2]);
      assertArrayEquals(new float[][] {{9, -1}, {7, -1}, {-1, 7}}, found);
    }
  }

  @GpuTest(backends = CUDA, leakCheck = false)
  void theExampleInTheManual(Gpu gpu) {
    Source source =
        Source.cuda(
            """
            texture<float, 2> image;
            extern "C" __global__ void row(float *out) {
              out[threadIdx.x] = tex2D(image, threadIdx.x + 1.0f, 0.5f);
            }
            """);
    Image texels = gpu.image(ImageShape.of(TexelFormat.FLOAT, 4, 1));
    texels.upload(new float[] {0, 10, 20, 40});
    FloatMemory out = gpu.floats(4);

    CudaModule module = Cuda.of(gpu).compile(source);
    module.textureRef("image").bind(texels).filter(Filter.LINEAR);
    module.kernel("row").launch(Grid.groups(1, 4), out);

    assertArrayEquals(new float[] {5, 15, 30, 40}, out.download());
  }
}
