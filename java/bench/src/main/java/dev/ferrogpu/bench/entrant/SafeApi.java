package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.Copies.PITCHED_HEIGHT;
import static dev.ferrogpu.bench.entrant.Copies.PITCHED_WIDTH;
import static dev.ferrogpu.bench.entrant.Copies.SHAPED_BYTES;
import static dev.ferrogpu.bench.entrant.Copies.SHAPED_FLOATS;
import static dev.ferrogpu.bench.entrant.Jobs.SIDE;
import static dev.ferrogpu.bench.entrant.Launches.OF_16;
import static dev.ferrogpu.bench.entrant.Launches.OF_4;

import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.Filter;
import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Launch;
import dev.ferrogpu.Program;
import dev.ferrogpu.Raster;
import dev.ferrogpu.Recording;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.bench.entrant.Copies.Route;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.opencl.Device;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/**
 * ferrogpu's safe API. The first argument is {@code cuda} or {@code opencl}.
 *
 * <p>Sizes are passed as longs here and in the classes that this uses, so that the same class files
 * also run on a build that has no overloads for ints.
 */
public final class SafeApi {
  private static final Grid WARP = Grid.groups(1, 32);

  private final Meter meter;
  private final Gpu gpu;
  private final Stream stream;
  private final FloatMemory results;
  private final FloatMemory y;
  private final Copies copies;
  private final Launches launches;

  private SafeApi(Meter meter, Gpu gpu) {
    this.meter = meter;
    this.gpu = gpu;
    stream = gpu.newStream();
    results = gpu.floats(1024L);
    y = results.slice(0L, 1L);
    copies = new Copies(meter, gpu.stream()::synchronize);
    launches = new Launches(meter, stream::synchronize, this::takeResult);
  }

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open(args[0])) {
      SafeApi entrant = new SafeApi(new Meter(Arrays.copyOfRange(args, 1, args.length)), gpu);
      if (args[0].equals("cuda")) {
        entrant.cuda();
      } else {
        entrant.openCl();
      }
    }
  }

  private void openCl() {
    Program program = gpu.compile(Source.openCl(meter.kernels("cl")));
    launch4("cl.launch", program.kernel("args4"));
    flatCopies("cl.");
    Device device = Device.getDefault();
    IntSupplier four =
        () ->
            device.maxComputeUnits()
                + device.addressBits()
                + (int) device.maxWorkGroupSize()
                + (int) device.localMemSize();
    meter.timeTiny("accessor", four.getAsInt(), four);
    useAndLoad("cl.", program);
  }

  private void useAndLoad(String prefix, Program program) {
    SafeLibrary library = new SafeLibrary(gpu, program);
    new Workloads<>(meter, prefix, library).run();
    new SafeWorkloads(meter, prefix, gpu).run();
    new Loads(meter, prefix, library).run();
  }

  private void cuda() {
    CudaModule module = Cuda.of(gpu).compile(Source.cuda(meter.kernels("cu")));
    Kernel args4 = module.kernel("args4");
    Launch four = launch4("launch.4", args4);
    launch16(module.kernel("args16"));
    launches.garbage(() -> four.run(stream));
    launches.time("launch.wait", OF_4, thenWait(() -> four.run(stream)));
    Recording recording =
        gpu.record(
            recorder -> {
              for (int i = 0; i < Launches.RECORDED; i++) {
                recorder.add(four);
              }
            });
    launches.time("replay", OF_4, thenWait(() -> recording.replay(stream)));
    meter.row(
        () -> meter.time("allocate", () -> gpu.bytes(4L << 20).close(), 1, gpu::synchronize),
        "allocate");
    Jobs.image(meter, (image, result) -> imageJob(module, image, result));
    Jobs.pause(
        meter,
        () -> {
          module.kernel("spin").launch(Grid.of(1L), 1_000_000);
          results.download(new float[1024]);
        });
    flatCopies("");
    shapedCopies();
    launches.threads(
        lane -> {
          Stream own = gpu.newStream();
          FloatMemory out = lane == 0 ? y : gpu.floats(1L);
          Launch launch = args4.prepare(WARP, 1, 2f, out, out);
          return new Launches.Lane(() -> {}, () -> launch.run(own), own::synchronize);
        });
    useAndLoad("", module);
  }

  private Launch launch4(String row, Kernel kernel) {
    Launch launch = kernel.prepare(WARP, 1, 2f, y, y);
    launches.time(row, OF_4, () -> launch.run(stream));
    launches.time(row + ".fresh", OF_4, () -> kernel.launch(stream, WARP, 1, 2f, y, y));
    return launch;
  }

  private void launch16(Kernel kernel) {
    Supplier<Object[]> arguments =
        () -> new Object[] {1, 2f, y, y, 1, 2f, y, y, 1, 2f, y, y, 1, 2f, y, y};
    Launch launch = kernel.prepare(WARP, arguments.get());
    launches.time("launch.16", OF_16, () -> launch.run(stream));
    launches.time("launch.16.fresh", OF_16, () -> kernel.launch(stream, WARP, arguments.get()));
  }

  private Runnable thenWait(Runnable work) {
    return () -> {
      work.run();
      stream.synchronize();
    };
  }

  private double takeResult() {
    float result = y.download()[0];
    y.fill(0);
    gpu.synchronize();
    return result;
  }

  private Runnable imageJob(CudaModule module, float[] texels, float[] result) {
    Image image = gpu.image(ImageShape.of(TexelFormat.FLOAT, SIDE, SIDE));
    FloatMemory out = gpu.floats((long) result.length);
    module.textureRef("image").bind(image).filter(Filter.LINEAR);
    Kernel resample = module.kernel("resample");
    return () -> {
      image.upload(texels);
      resample.launch(Grid.of((long) SIDE, (long) SIDE).group(16, 16), out);
      out.download(result);
    };
  }

  private void flatCopies(String prefix) {
    try (FloatMemory room = gpu.floats(Copies.room(meter, prefix) / Float.BYTES)) {
      copies.flat(
          prefix,
          (from, to, floats) -> {
            FloatMemory memory = room.slice(0L, (long) floats);
            return new Route(() -> memory.upload(from, 0), () -> memory.download(to, 0));
          });
    }
  }

  private void shapedCopies() {
    TexelFormat format = TexelFormat.FLOAT;
    raster("%s.2d", SHAPED_FLOATS, () -> gpu.image(ImageShape.of(format, SIDE, SIDE)));
    raster("%s.3d", SHAPED_FLOATS, () -> gpu.image(ImageShape.of(format, 256, 256, 256)));
    raster(
        "%s.pitched",
        PITCHED_WIDTH * PITCHED_HEIGHT,
        () -> Cuda.of(gpu).pitched(format, PITCHED_WIDTH, PITCHED_HEIGHT));
    buffers("%s.direct", 0, () -> ByteBuffer.allocateDirect(SHAPED_BYTES));
    buffers("%s.heap", 0, () -> ByteBuffer.allocate(SHAPED_BYTES));
    buffers("%s.odd", 5, Copies::oddBuffer);
    buffers("%s.pinned", 0, () -> gpu.pinned((long) Copies.PINNED_BYTES).buffer());
  }

  private void raster(String rows, int size, Supplier<Raster> allocator) {
    copies.arrays(
        rows,
        size,
        (from, to, floats) -> {
          Raster raster = allocator.get();
          return new Route(
              () -> raster.upload(FloatBuffer.wrap(from, 0, floats)),
              () -> raster.download(FloatBuffer.wrap(to, 0, floats)));
        });
  }

  private void buffers(String rows, int offset, Supplier<ByteBuffer> allocator) {
    copies.buffers(
        rows,
        allocator,
        (from, to) -> {
          ByteMemory memory =
              gpu.bytes((long) offset + from.limit()).slice((long) offset, (long) from.limit());
          return new Route(
              () -> memory.upload(from.duplicate()), () -> memory.download(to.duplicate()));
        });
  }
}
