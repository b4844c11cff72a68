package dev.ferrogpu.cli.demo;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Launch;
import dev.ferrogpu.ShortMemory;
import dev.ferrogpu.TexelFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Rotates and rescales a PNG on the default device, and checks the result against the CPU. */
@Command(
    name = "demo",
    description = "Rotates and rescales a PNG with the texture hardware of the best device.")
public final class DemoCommand implements Callable<Integer> {
  private static final double DEGREES = 30;
  private static final double SCALE = 0.75;

  /** Hardware weighs neighbours in steps of 1/256 along each axis, and coordinates are floats. */
  private static final double TOLERANCE = 3.0 / 255;

  private static final TexelFormat RGBA16 = new TexelFormat(ChannelType.UNORM16, Picture.CHANNELS);

  @SuppressWarnings("NullAway.Init") // picocli sets it.
  @Spec
  private CommandSpec spec;

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "in.png",
      description = "The picture, up to " + Png.MAX_SIDE + " pixels a side. Default: a test card.")
  private @Nullable Path in;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "out.png",
      description = "Where the result goes. Default: ${DEFAULT-VALUE}.")
  private Path out = Path.of("build", "demo.png");

  @Override
  public Integer call() throws IOException {
    try {
      Picture input = in == null ? TestCard.draw() : Png.read(in);
      if (in != null && Files.exists(out) && Files.isSameFile(in, out)) {
        throw new IOException("the result would replace " + in + "; name another file for it");
      }
      Warp warp = Warp.of(input, DEGREES, SCALE);
      Picture result = onDevice(input, warp);
      check(input, warp, result);
      Png.write(result, out);
      print("Wrote", "%s, %d x %d", out, result.width, result.height);
      return 0;
    } catch (OutOfMemoryError e) {
      throw new IOException("the picture is too large for Java's heap; raise it with -Xmx", e);
    }
  }

  private Picture onDevice(Picture input, Warp warp) {
    Picture result = new Picture(warp.width(), warp.height());
    try (Gpu gpu = Gpu.open()) {
      print("Device", "%s (%s)", gpu.device().name(), gpu.device().id());
      print("Kernel", "%s", WarpKernel.describe(gpu));
      print(
          "Job",
          "%d x %d, turned %.0f degrees, scaled by %s",
          input.width,
          input.height,
          DEGREES,
          SCALE);
      Image image = gpu.image(ImageShape.of(RGBA16, input.width, input.height));
      ShortMemory output = gpu.shorts(result.samples.length);
      String uploaded = megabytes(image.byteSize());
      String downloaded = megabytes(output.byteSize());

      long start = System.nanoTime();
      Launch launch = WarpKernel.prepare(gpu, warp, image, output);
      // Drivers finish compiling at the first launch, and set up their staging at the first copy.
      image.upload(input.samples);
      launch.run();
      output.download(result.samples);
      start = lap("Set-up", start, "compiling, and a first run");

      image.upload(input.samples);
      gpu.synchronize();
      start = lap("Upload", start, uploaded);
      launch.run();
      gpu.synchronize();
      start = lap("Launch", start, "and the wait for it");
      output.download(result.samples);
      lap("Download", start, downloaded);
    }
    return result;
  }

  private void check(Picture input, Warp warp, Picture result) {
    long start = System.nanoTime();
    double worst = warp.worstDifference(input, result);
    lap("CPU", start, "the same sampling on one Java thread");
    String verdict = String.format(Locale.ROOT, "%.2f of 255 at worst", worst * 255);
    if (worst > TOLERANCE) {
      throw new IllegalStateException("the device's result differs from the CPU's by " + verdict);
    }
    print("Check", "matches the CPU: off by %s", verdict);
  }

  /** Prints the time since {@code start}, and returns the start of the next step. */
  private long lap(String step, long start, String note) {
    print(step, "%8.2f ms  %s", (System.nanoTime() - start) / 1e6, note);
    return System.nanoTime();
  }

  private static String megabytes(long bytes) {
    return String.format(Locale.ROOT, "%.1f MB", bytes / 1e6);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private void print(String label, String format, Object... values) {
    spec.commandLine()
        .getOut()
        .printf("%-9s %s%n", label, String.format(Locale.ROOT, format, values));
  }
}
