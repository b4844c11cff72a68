package dev.ferrogpu.textures;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.Backend;
import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Filter;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Launch;
import dev.ferrogpu.Recording;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.cuda.PitchedMemory;
import dev.ferrogpu.cuda.TextureRef;
import dev.ferrogpu.junit.GpuTest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** What a reference is bound to, and which launches see that. */
class TextureRefTest {
  private static final Source SOURCE =
      Source.cuda(
          """
          texture<float, 2> image;
          texture<float> line;
          texture<uchar4, 2> raw;
          texture<uchar4, 2, cudaReadModeNormalizedFloat> scaled;

          // Samples late, so that a change made after the launch has time to arrive.
          __global__ void late(float *out, float x, long long cycles) {
            for (long long start = clock64(); clock64() - start < cycles;) {}
            *out = tex2D(image, x + (clock64() < 0), 0.5f);
          }
          __global__ void fetch(float *out, int index) { *out = tex1Dfetch(line, index); }
          __global__ void bytes(float *out) {
            out[0] = tex2D(raw, 0.5f, 0.5f).y;
            out[1] = tex2D(scaled, 0.5f, 0.5f).y;
          }
          __global__ void none(float *out) { *out = 1; }
          """);
  private static final long TWO_MILLISECONDS = 4_000_000;
  private static final Grid ONE = Grid.of(1);

  private Gpu gpu;
  private CudaModule module;
  private TextureRef image;
  private Kernel late;

  @BeforeEach
  void compile(Gpu device) {
    gpu = device.scope();
    module = Cuda.of(gpu).compile(SOURCE);
    image = module.textureRef("image");
    late = module.kernel("late");
  }

  @AfterEach
  void close() {
    gpu.close();
  }

  private Image row(float... texels) {
    Image row = gpu.image(ImageShape.of(TexelFormat.FLOAT, texels.length, 1));
    row.upload(texels);
    return row;
  }

  private float sample(float x) {
    FloatMemory out = gpu.floats(1);
    late.launch(ONE, out, x, 0);
    return out.download()[0];
  }

  private static void assertRefused(
      Class<? extends Exception> type, Executable call, String... words) {
    String message = assertThrows(type, call).getMessage();
    assertTrue(Arrays.stream(words).allMatch(message::contains), message);
  }

  @GpuTest(backends = Backend.CUDA)
  void aNewReferenceIsUnboundAndSamplesTheNearestTexel() {
    assertEquals(Optional.empty(), image.binding());
    assertEquals(Sampler.NEAREST, image.sampler());
    image.bind(row(0, 10, 20, 40));
    assertEquals(List.of(0f, 10f, 40f), List.of(sample(-3), sample(1.9f), sample(9)));
  }

  @GpuTest(backends = Backend.CUDA)
  void onlyAKernelThatSamplesAnUnboundReferenceIsRefused() {
    FloatMemory out = gpu.floats(1);
    assertRefused(IllegalStateException.class, () -> sample(0), "late", "'image'", "not bound");
    module.kernel("none").launch(ONE, out);
    assertEquals(1, out.download()[0]);

    image.bind(row(5));
    Launch prepared = late.prepare(ONE, out, 0f, 0);
    Recording recording = gpu.record(launches -> launches.add(prepared));
    assertEquals(5, sample(0));
    image.unbind();
    assertEquals(Optional.empty(), image.binding());
    assertRefused(IllegalStateException.class, () -> sample(0), "not bound");
    assertRefused(IllegalStateException.class, prepared::run, "not bound");
    assertRefused(IllegalStateException.class, recording::replay, "not bound");
  }

  @GpuTest(backends = Backend.CUDA)
  void whatDoesNotMatchTheDeclarationIsRefusedAndTheOldBindingStays() {
    image.bind(row(5));
    for (ImageShape shape :
        List.of(
            ImageShape.of(TexelFormat.FLOAT, 4),
            ImageShape.of(TexelFormat.FLOAT, 4, 4, 4),
            ImageShape.of(TexelFormat.FLOAT, 4, 4).layered(2),
            ImageShape.cubemap(TexelFormat.FLOAT, 4),
            ImageShape.of(TexelFormat.FLOAT4, 4, 4),
            ImageShape.of(new TexelFormat(ChannelType.INT32, 1), 4, 4),
            ImageShape.of(new TexelFormat(ChannelType.UNORM8, 1), 4, 4))) {
      assertRefused(
          IllegalArgumentException.class,
          () -> image.bind(gpu.image(shape)),
          "'image'",
          "declared");
    }
    assertRefused(IllegalArgumentException.class, () -> image.bind(gpu.floats(4)), "declared");
    assertRefused(
        IllegalArgumentException.class,
        () -> module.textureRef("line").bind(gpu.ints(4)),
        "IntMemory");
    assertRefused(
        IllegalArgumentException.class, () -> module.textureRef("imago"), "imago", "image");
    assertEquals(5, sample(0));
  }

  @GpuTest(backends = Backend.CUDA)
  void settingsThatContradictEachOtherAreRefusedAtTheLaunch() {
    image.bind(row(0, 10, 20, 40)).address(AddressMode.WRAP);
    assertRefused(IllegalStateException.class, () -> sample(0), "'image'", "normalized");
    image.normalizedCoordinates(true);
    assertEquals(10, sample(1.3f));
  }

  @GpuTest(backends = Backend.CUDA)
  void theDeclarationDecidesHowBytesAreRead() {
    for (ChannelType type : List.of(ChannelType.UNORM8, ChannelType.UINT8)) {
      Image bytes = gpu.image(ImageShape.of(new TexelFormat(type, 4), 1, 1));
      bytes.upload(new byte[] {0, 51, 0, 0});
      TextureRef.Binding raw = module.textureRef("raw").bind(bytes).binding().orElseThrow();
      TextureRef.Binding scaled = module.textureRef("scaled").bind(bytes).binding().orElseThrow();
      FloatMemory out = gpu.floats(2);
      module.kernel("bytes").launch(ONE, out);
      assertArrayEquals(new float[] {51, 0.2f}, out.download(), 1e-6f);
      assertEquals(new TexelFormat(ChannelType.UINT8, 4), raw.format());
      assertEquals(TexelFormat.RGBA8, scaled.format());
      assertEquals(List.of(1, 0), List.of(raw.flags(), scaled.flags()), "CU_TRSF_READ_AS_INTEGER");
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void theGettersFollowTheBindingFromOneKindOfStorageToTheNext() {
    Image array = row(1);
    Image mipmaps = gpu.image(ImageShape.of(TexelFormat.FLOAT, 2, 2).mipmapped());
    mipmaps.upload(new float[] {2, 2, 2, 2});
    PitchedMemory pitched = Cuda.of(gpu).pitched(TexelFormat.FLOAT, 1, 1);
    pitched.upload(new float[] {3});
    image.normalizedCoordinates(true);
    for (int round = 0; round < 2; round++) {
      assertBinding(image.bind(array), 0, array.nativeHandle(), 0);
      assertEquals(1, sample(0.5f));
      assertBinding(image.bind(mipmaps), 0, 0, mipmaps.nativeHandle());
      assertEquals(2, sample(0.5f));
      assertBinding(image.bind(pitched), pitched.memory().nativeHandle(), 0, 0);
      assertEquals(3, sample(0.5f));
    }
    assertEquals(2, image.binding().orElseThrow().flags(), "CU_TRSF_NORMALIZED_COORDINATES");

    FloatMemory linear = gpu.upload(new float[] {4, 5});
    assertBinding(module.textureRef("line").bind(linear), linear.nativeHandle(), 0, 0);
    FloatMemory out = gpu.floats(1);
    module.kernel("fetch").launch(ONE, out, 1);
    assertEquals(5, out.download()[0]);
  }

  private static void assertBinding(TextureRef reference, long address, long array, long mipmaps) {
    TextureRef.Binding binding = reference.binding().orElseThrow();
    assertEquals(
        new TextureRef.Binding(TexelFormat.FLOAT, binding.flags(), address, array, mipmaps),
        binding);
  }

  @GpuTest(backends = Backend.CUDA)
  void aFetchByIndexIgnoresTheSettings() {
    TextureRef line = module.textureRef("line").bind(gpu.upload(new float[] {4, 6, 8}));
    line.filter(Filter.LINEAR).normalizedCoordinates(true).address(AddressMode.WRAP);
    FloatMemory out = gpu.floats(1);
    module.kernel("fetch").launch(ONE, out, 1);
    assertEquals(6, out.download()[0]);
  }

  @GpuTest(backends = Backend.CUDA)
  void settingsOutlastRebinding() {
    image.filter(Filter.LINEAR).bind(row(0, 10));
    assertEquals(5, sample(1));
    image.unbind();
    assertEquals(Sampler.LINEAR, image.bind(row(20, 30)).sampler());
    assertEquals(25, sample(1));
  }

  @GpuTest(backends = Backend.CUDA)
  void aBindingKeepsItsImageAlive() {
    try (Image closed = row(7, 7)) {
      image.bind(closed);
    }
    gpu.synchronize();
    row(9, 9);
    assertEquals(7, sample(0.5f));
  }

  @GpuTest(backends = Backend.CUDA)
  void eachModuleHasItsOwnReferences() {
    image.bind(row(1));
    Cuda.of(gpu).compile(SOURCE).textureRef("image").bind(row(2)).filter(Filter.LINEAR);
    assertEquals(1, sample(0.5f));
    assertEquals(Sampler.NEAREST, module.textureRef("image").sampler());
  }

  @GpuTest(backends = Backend.CUDA)
  void aQueuedLaunchKeepsTheBindingOfItsCall() {
    assertEachLaunchSeesItsOwn(List.of(gpu.stream()));
  }

  @GpuTest(backends = Backend.CUDA)
  void aQueuedLaunchKeepsTheBindingOfItsCallAcrossStreams() {
    assertEachLaunchSeesItsOwn(List.of(gpu.newStream(), gpu.newStream(), gpu.stream()));
  }

  /** Changes the image or the filter between slow launches, and never waits for one. */
  private void assertEachLaunchSeesItsOwn(List<Stream> streams) {
    List<Image> rows = IntStream.range(0, 6).mapToObj(i -> row(i * 10f, i * 10f + 2)).toList();
    List<FloatMemory> outs = IntStream.range(0, 12).mapToObj(i -> gpu.floats(1)).toList();
    List<Float> expected = new ArrayList<>();
    for (int i = 0; i < outs.size(); i++) {
      boolean linear = i % 2 == 1;
      if (!linear) {
        image.bind(rows.get(i / 2));
      }
      image.filter(linear ? Filter.LINEAR : Filter.NEAREST);
      late.launch(streams.get(i % streams.size()), ONE, outs.get(i), 1f, TWO_MILLISECONDS);
      expected.add((float) (i / 2 * 10 + (linear ? 1 : 2)));
    }
    assertEquals(expected, outs.stream().map(out -> out.download()[0]).toList());
  }

  @GpuTest(backends = Backend.CUDA)
  void anUploadWaitsForTheLaunchThatSamplesTheImageOnAnotherStream() {
    Image row = row(1);
    image.bind(row);
    FloatMemory before = gpu.floats(1);
    FloatMemory after = gpu.floats(1);
    late.launch(gpu.newStream(), ONE, before, 0.5f, 10 * TWO_MILLISECONDS);
    row.on(gpu.newStream()).upload(new float[] {2});
    late.launch(gpu.newStream(), ONE, after, 0.5f, 0);
    assertEquals(List.of(1f, 2f), List.of(before.download()[0], after.download()[0]));
  }

  @GpuTest(backends = Backend.CUDA)
  void aReplayAndAPreparedLaunchSampleWhatIsBoundWhenTheyRun() {
    FloatMemory out = gpu.floats(1);
    image.bind(row(0, 10));
    Launch prepared = late.prepare(ONE, out, 1f, 0);
    Recording recording = gpu.record(launches -> launches.launch(late, ONE, out, 1f, 0));
    for (Runnable run : List.<Runnable>of(prepared::run, recording::replay)) {
      image.bind(row(20, 30)).filter(Filter.NEAREST);
      run.run();
      assertEquals(30, out.download()[0]);
      image.bind(row(40, 50)).filter(Filter.LINEAR);
      run.run();
      assertEquals(45, out.download()[0]);
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void aLaunchNeverSeesHalfABinding() {
    Image floats = row(3);
    PitchedMemory halves = Cuda.of(gpu).pitched(new TexelFormat(ChannelType.FLOAT16, 1), 1, 1);
    halves.upload(new short[] {0x4500});
    image.bind(floats);
    CompletableFuture<Void> rebinding =
        CompletableFuture.runAsync(
            () -> IntStream.range(0, 2000).forEach(i -> image.bind(i % 2 == 0 ? halves : floats)));
    FloatMemory out = gpu.floats(500);
    for (int i = 0; i < out.length(); i++) {
      late.launch(ONE, out.slice(i, 1), 0.5f, 0);
    }
    rebinding.join();
    for (float value : out.download()) {
      assertTrue(value == 3 || value == 5, "expected 3 or 5, sampled " + value);
    }
  }
}
