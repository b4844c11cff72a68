package dev.ferrogpu.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.ArrayLength;
import dev.ferrogpu.Backend;
import dev.ferrogpu.BufferedImages;
import dev.ferrogpu.Event;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Launch;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.Recording;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;
import dev.ferrogpu.StructMemory;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.VectorType;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaCompiler;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.junit.GpuTest;
import java.awt.image.BufferedImage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The snippets of docs/safe-api.md. */
@SuppressWarnings("ArrayRecordComponent") // Bodies are never compared.
class SafeApiPageTest {
  @GpuTest
  void scopes(Gpu gpu) {
    try (Gpu job = gpu.scope()) {
      FloatMemory scratch = job.floats(1 << 20);
      scratch.fill(1);
    } // frees scratch; gpu stays open
    assertTrue(gpu.isOpen());
    assertEquals(0, gpu.openResources());
  }

  @GpuTest
  void memoryLaunchesAndStreams(Gpu device) {
    try (Gpu gpu = device.scope()) {
      FloatMemory x = gpu.upload(new float[] {1, 2, 3, 4});
      FloatMemory y = gpu.floats(4); // zeros
      y.slice(0, 2).copyFrom(x.slice(2, 2));
      y.slice(3, 1).fill(9);
      float[] result = y.download(); // 3, 4, 0, 9
      assertArrayEquals(new float[] {3, 4, 0, 9}, result);

      Source source =
          Source.portable(
              """
              KERNEL void scale(int n, float a, GLOBAL float *x) {
                int i = GLOBAL_ID(0);
                if (i < n) x[i] *= a;
              }
              """);
      Kernel scale = gpu.compile(source).kernel("scale");
      scale.launch(Grid.of(4), 4, 2f, x);
      assertArrayEquals(new float[] {2, 4, 6, 8}, x.download());

      Launch launch = scale.prepare(Grid.of(4), 4, 1f, x);
      for (int step = 1; step <= 3; step++) {
        launch.set(1, (float) step).run();
      }
      Recording twice =
          gpu.record(
              launches -> {
                launches.add(launch);
                launches.launch(scale, Grid.of(4), 4, 0.5f, x);
              });
      twice.replay();
      assertArrayEquals(new float[] {18, 36, 54, 72}, x.download());

      Stream stream = gpu.newStream();
      Event start = stream.record();
      scale.launch(stream, Grid.of(4), 4, 10f, x);
      Event end = stream.record();
      CompletableFuture<float[]> later = x.on(stream).downloadAsync();
      Duration time = end.elapsedSince(start);
      assertArrayEquals(new float[] {180, 360, 540, 720}, later.join());
      assertFalse(time.isNegative());

      PinnedMemory host = gpu.pinned(x.byteSize());
      x.download(host);
      float first = host.buffer().getFloat(0);
      assertEquals(180, first);
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void modules(Gpu device) {
    String ptx =
        CudaCompiler.toPtx(
                Source.cuda(
                    """
                    __constant__ float factor;
                    extern "C" __global__ void scale(float *x) { x[threadIdx.x] *= factor; }
                    """))
            .text();
    try (Gpu gpu = device.scope()) {
      FloatMemory x = gpu.upload(new float[] {1, 2, 3, 4});
      CudaModule module = Cuda.of(gpu).loadPtx(ptx);
      module.global("factor").asFloats().upload(new float[] {3});
      module.kernel("scale").launch(Grid.groups(1, 4), x);
      assertArrayEquals(new float[] {3, 6, 9, 12}, x.download());
    }
  }

  @GpuTest(images = true, leakCheck = false)
  void pictures(Gpu gpu) {
    BufferedImage picture = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB);
    picture.setRGB(0, 0, 0x123456);
    Image image = BufferedImages.upload(gpu, picture);
    Image floats = BufferedImages.upload(gpu, picture, TexelFormat.FLOAT4); // from 0 to 1
    BufferedImage result = BufferedImages.download(floats);
    assertEquals(TexelFormat.RGBA8, image.format());
    assertEquals(0xff123456, result.getRGB(0, 0));
  }

  @VectorType
  record Float4(float x, float y, float z, float w) {}

  record Body(int id, Float4 position, @ArrayLength(2) float[] charges) {}

  record Step(float timeStep, int count) {}

  @GpuTest(leakCheck = false)
  void structs(Gpu gpu) {
    List<Body> start = List.of(new Body(7, new Float4(1, 2, 3, 4), new float[] {5, 6}));
    Kernel move =
        gpu.compile(
                Source.portable(
                    """
                    typedef struct { int id; float4 position; float charges[2]; } Body;
                    typedef struct { float time_step; int count; } Step;
                    KERNEL void move(Step step, GLOBAL Body *bodies) {
                      int i = GLOBAL_ID(0);
                      if (i < step.count) bodies[i].position.x += step.time_step * bodies[i].charges[1];
                    }
                    """))
            .kernel("move");
    StructMemory<Body> bodies = gpu.upload(Body.class, start);
    move.launch(Grid.of(start.size()), new Step(0.5f, start.size()), bodies);
    List<Body> moved = bodies.download();
    assertEquals(new Float4(4, 2, 3, 4), moved.get(0).position());
  }

  @GpuTest
  void keeping(Gpu gpu) {
    FloatMemory result;
    try (Gpu job = gpu.scope()) {
      FloatMemory scratch = job.upload(new float[] {1, 2});
      result = job.keep(job.floats(2));
      result.copyFrom(scratch);
    } // frees scratch; result now belongs to gpu
    assertArrayEquals(new float[] {1, 2}, result.download());
    result.close();
  }
}
