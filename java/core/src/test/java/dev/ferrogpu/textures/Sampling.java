package dev.ferrogpu.textures;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Filter;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Program;
import dev.ferrogpu.Raster;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.Texture;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.cuda.TextureRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Samples texels in each way that a device has (a portable kernel; on CUDA also a texture object
 * and a reference) and compares with {@link CpuSampler}. Closing it fails with every difference.
 */
final class Sampling implements AutoCloseable {
  final Gpu gpu;
  private final Map<Source, Program> programs = new HashMap<>();
  private final List<String> faults = new ArrayList<>();
  private int compared;

  Sampling(Gpu device) {
    gpu = device.scope();
  }

  boolean onCuda() {
    return gpu.device().backend() == Backend.CUDA;
  }

  /** Samples random texels, within the image and beyond it. */
  void check(ImageShape shape, Sampler sampler) {
    List<Point> points = Point.around(shape, 2, sampler.normalizedCoordinates());
    check(Texels.random(shape), sampler, Fetch.PLAIN, points);
  }

  void check(Texels texels, Sampler sampler, Fetch fetch, List<Point> points) {
    check(texels.upload(gpu), texels, sampler, fetch, points);
  }

  /** {@code raster} should hold {@code texels}. */
  void check(Raster raster, Texels texels, Sampler sampler, Fetch fetch, List<Point> points) {
    Case sampled = new Case(new CpuSampler(texels, sampler), fetch, points);
    boolean portable =
        fetch == Fetch.PLAIN
            && texels.shape.kind().name().startsWith("IMAGE")
            && !texels.shape.format().type().name().contains("INT");
    if (portable) {
      sampled.compare(
          "portable kernel", () -> portable(texels.axes(), raster.texture(sampler), points));
    }
    if (onCuda()) {
      sampled.compareOnCuda(() -> raster.texture(sampler), reference -> reference.bind(raster));
    }
  }

  /** {@code memory} should hold {@code texels}, which are fetched by index. */
  void check(DeviceMemory memory, Texels texels, List<Point> points) {
    new Case(new CpuSampler(texels, Sampler.NEAREST), Fetch.INDEX, points)
        .compareOnCuda(
            () -> Cuda.of(gpu).texture(memory, texels.shape.format()),
            reference -> reference.bind(memory, texels.shape.format()));
  }

  /** Four floats for each point, from the portable kernel. */
  float[] portable(int axes, Texture texture, List<Point> points) {
    Program program = programs.computeIfAbsent(Kernels.PORTABLE, gpu::compile);
    return launch(program.kernel("sample" + axes), points, texture);
  }

  private float[] launch(Kernel kernel, List<Point> points, Texture... texture) {
    FloatMemory out = gpu.floats(4L * points.size());
    List<Object> arguments =
        new ArrayList<>(List.of(points.size(), gpu.upload(Point.flatten(points)), out));
    arguments.addAll(List.of(texture));
    kernel.launch(Grid.of(points.size()), arguments.toArray());
    return out.download();
  }

  @Override
  public void close() {
    gpu.close();
    assertTrue(
        faults.isEmpty(),
        () ->
            "%d of %d samplings are wrong:\n%s"
                .formatted(faults.size(), compared, String.join("\n", faults)));
  }

  private final class Case {
    private final CpuSampler cpu;
    private final Fetch fetch;
    private final List<Point> points;
    private final ImageShape shape;

    Case(CpuSampler cpu, Fetch fetch, List<Point> points) {
      this.cpu = cpu;
      this.fetch = fetch;
      this.points = points;
      shape = cpu.texels().shape;
    }

    void compareOnCuda(Supplier<Texture> object, Consumer<TextureRef> bind) {
      CudaModule module =
          (CudaModule) programs.computeIfAbsent(Kernels.cuda(shape, fetch), Cuda.of(gpu)::compile);
      compare("texture object", () -> launch(module.kernel("byObject"), points, object.get()));
      compare(
          "texture reference",
          () -> {
            TextureRef reference = module.textureRef("image");
            bind.accept(reference);
            setOneByOne(reference, cpu.sampler());
            if (!reference.sampler().equals(cpu.sampler())) {
              fault("texture reference", "the getters give " + reference.sampler());
            }
            return launch(module.kernel("byReference"), points);
          });
    }

    void compare(String way, Supplier<float[]> sample) {
      compared++;
      float[] sampled;
      try {
        sampled = sample.get();
      } catch (RuntimeException e) {
        fault(way, e.toString());
        return;
      }
      List<String> wrong = new ArrayList<>();
      for (int i = 0; i < points.size(); i++) {
        for (int channel = 0; channel < shape.format().channels(); channel++) {
          double expected = cpu.sample(fetch, points.get(i), channel);
          if (!(Math.abs(sampled[4 * i + channel] - expected) <= tolerance())) {
            wrong.add(
                "\n    %s channel %d: expected %.5f, sampled %.5f"
                    .formatted(points.get(i), channel, expected, sampled[4 * i + channel]));
            break;
          }
        }
      }
      if (!wrong.isEmpty()) {
        String first = String.join("", wrong.subList(0, Math.min(4, wrong.size())));
        fault(way, wrong.size() + " of " + points.size() + " points" + first);
      }
    }

    /** Hardware blends in steps of 1/256, on each axis and between levels, and tabulates sRGB. */
    private double tolerance() {
      Sampler sampler = cpu.sampler();
      int steps = sampler.filter() == Filter.LINEAR ? cpu.texels().axes() : 0;
      steps += sampler.mipmapFilter() == Filter.LINEAR ? 1 : 0;
      steps += sampler.srgb() ? 1 : 0;
      return 2e-5 + steps / 256.0;
    }

    private void fault(String way, String what) {
      faults.add(
          "- %s, %s fetch, %s,\n  %s:\n  %s".formatted(way, fetch, shape, cpu.sampler(), what));
    }
  }

  private static void setOneByOne(TextureRef reference, Sampler sampler) {
    float[] border = sampler.borderColor();
    reference
        .filter(sampler.filter())
        .address(sampler.address(0))
        .address(1, sampler.address(1))
        .address(2, sampler.address(2))
        .normalizedCoordinates(sampler.normalizedCoordinates())
        .srgb(sampler.srgb())
        .borderColor(border[0], border[1], border[2], border[3])
        .mipmapFilter(sampler.mipmapFilter())
        .maxAnisotropy(sampler.maxAnisotropy())
        .levelBias(sampler.levelBias())
        .levelClamp(sampler.minLevel(), sampler.maxLevel());
  }
}
