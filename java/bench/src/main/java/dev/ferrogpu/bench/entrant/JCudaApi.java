package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.Copies.PITCHED_HEIGHT;
import static dev.ferrogpu.bench.entrant.Copies.PITCHED_WIDTH;
import static dev.ferrogpu.bench.entrant.Copies.SHAPED_BYTES;
import static dev.ferrogpu.bench.entrant.Copies.SHAPED_FLOATS;
import static dev.ferrogpu.bench.entrant.Jobs.SIDE;
import static dev.ferrogpu.bench.entrant.Launches.OF_16;
import static dev.ferrogpu.bench.entrant.Launches.OF_4;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_ARRAY;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;

import dev.ferrogpu.bench.entrant.Copies.Route;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUarray;
import jcuda.driver.CUarray_format;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfilter_mode;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.CUtexref;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;
import org.jspecify.annotations.Nullable;

/** One class file, run on JCuda and on the drop-in. */
public final class JCudaApi {
  private static final int LINEAR = CUfilter_mode.CU_TR_FILTER_MODE_LINEAR;

  private final Meter meter;
  private final CUdevice device = new CUdevice();
  private final CUcontext context = new CUcontext();
  private final CUmodule module = new CUmodule();
  private final CUtexref texture = new CUtexref();
  private final CUdeviceptr memory = new CUdeviceptr();

  private JCudaApi(Meter meter) {
    this.meter = meter;
    JCudaDriver.setExceptionsEnabled(true);
    JCudaDriver.cuInit(0);
    JCudaDriver.cuDeviceGet(device, 0);
    JCudaDriver.cuDevicePrimaryCtxRetain(context, device);
    JCudaDriver.cuCtxSetCurrent(context);
    JCudaDriver.cuModuleLoadData(module, meter.kernels("ptx"));
    JCudaDriver.cuModuleGetTexRef(texture, module, "image");
    JCudaDriver.cuMemAlloc(memory, Copies.room(meter, ""));
  }

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    JCudaApi entrant = new JCudaApi(new Meter(args));
    Launches launches =
        new Launches(entrant.meter, JCudaDriver::cuCtxSynchronize, entrant::takeResult);
    entrant.launches(launches);
    entrant.smallCalls();
    entrant.jobs();
    entrant.copies(new Copies(entrant.meter, JCudaDriver::cuCtxSynchronize));
    launches.threads(entrant::lane);
    new Workloads<>(entrant.meter, "", new JCudaLibrary(entrant.context, entrant.module)).run();
  }

  private void launches(Launches launches) {
    CUstream stream = stream();
    CUfunction args4 = function("args4");
    CUfunction args16 = function("args16");
    Pointer four = arguments(4, memory);
    Pointer sixteen = arguments(16, memory);
    launches.time("launch.4", OF_4, () -> launch(args4, stream, four));
    launches.time("launch.4.fresh", OF_4, () -> launch(args4, stream, arguments(4, memory)));
    launches.time("launch.16", OF_16, () -> launch(args16, stream, sixteen));
    launches.time("launch.16.fresh", OF_16, () -> launch(args16, stream, arguments(16, memory)));
    launches.garbage(() -> launch(args4, stream, four));
    launches.time("launch.wait", OF_4, thenWait(stream, () -> launch(args4, stream, four)));

    CUgraph graph = new CUgraph();
    CUgraphExec recording = new CUgraphExec();
    JCudaDriver.cuStreamBeginCapture(stream, 0);
    for (int i = 0; i < Launches.RECORDED; i++) {
      launch(args4, stream, four);
    }
    JCudaDriver.cuStreamEndCapture(stream, graph);
    JCudaDriver.cuGraphInstantiate(recording, graph, 0);
    launches.time(
        "replay", OF_4, thenWait(stream, () -> JCudaDriver.cuGraphLaunch(recording, stream)));

    CUdeviceptr block = new CUdeviceptr();
    Runnable allocate =
        () -> {
          JCudaDriver.cuMemAllocAsync(block, 4 << 20, stream);
          JCudaDriver.cuMemFreeAsync(block, stream);
        };
    meter.row(() -> meter.time("allocate", allocate, 1, JCudaDriver::cuCtxSynchronize), "allocate");
  }

  private Launches.Lane lane(int index) {
    CUstream stream = stream();
    CUfunction args4 = function("args4");
    Pointer four = arguments(4, memory.withByteOffset(256L * index));
    return new Launches.Lane(
        () -> JCudaDriver.cuCtxSetCurrent(context),
        () -> launch(args4, stream, four),
        () -> JCudaDriver.cuStreamSynchronize(stream));
  }

  private void smallCalls() {
    int[] out = new int[1];
    int warpSize = CUdevice_attribute.CU_DEVICE_ATTRIBUTE_WARP_SIZE;
    meter.timeTiny(
        "attribute",
        32,
        () -> {
          JCudaDriver.cuDeviceGetAttribute(out, warpSize, device);
          return out[0];
        });
    meter.timeTiny(
        "texref",
        LINEAR,
        () -> {
          JCudaDriver.cuTexRefSetFilterMode(texture, LINEAR);
          JCudaDriver.cuTexRefGetFilterMode(out, texture);
          return out[0];
        });
  }

  private void jobs() {
    Jobs.image(
        meter,
        (image, result) -> {
          CUarray array = array(SIDE, SIDE, 0);
          JCudaDriver.cuTexRefSetArray(texture, array, JCudaDriver.CU_TRSA_OVERRIDE_FORMAT);
          JCudaDriver.cuTexRefSetFilterMode(texture, LINEAR);
          Runnable upload = shaped(image, result, array, SIDE, SIDE, 1).up();
          CUfunction resample = function("resample");
          Pointer out = Pointer.to(Pointer.to(memory));
          return () -> {
            upload.run();
            JCudaDriver.cuLaunchKernel(
                resample, SIDE / 16, SIDE / 16, 1, 16, 16, 1, 0, null, out, null);
            JCudaDriver.cuMemcpyDtoH(Pointer.to(result), memory, SHAPED_BYTES);
          };
        });
    Jobs.pause(
        meter,
        () -> {
          new JCudaLibrary(context, module).spin(1_000_000);
          JCudaDriver.cuMemcpyDtoH(Pointer.to(new float[1024]), memory, 4096);
        });
  }

  private void copies(Copies copies) {
    copies.flat("", (from, to, n) -> flat(Pointer.to(from), Pointer.to(to), memory, 4L * n));
    copies.flat("runtime.", (from, to, n) -> runtime(Pointer.to(from), Pointer.to(to), 4L * n));
    copies.arrays(
        "%s.2d",
        SHAPED_FLOATS, (from, to, n) -> shaped(from, to, array(SIDE, SIDE, 0), SIDE, SIDE, 1));
    copies.arrays(
        "%s.3d",
        SHAPED_FLOATS, (from, to, n) -> shaped(from, to, array(256, 256, 256), 256, 256, 256));
    copies.arrays(
        "%s.pitched",
        PITCHED_WIDTH * PITCHED_HEIGHT,
        (from, to, n) -> shaped(from, to, null, PITCHED_WIDTH, PITCHED_HEIGHT, 1));
    buffers(copies, "%s.direct", 0, () -> ByteBuffer.allocateDirect(SHAPED_BYTES));
    buffers(copies, "%s.heap", 0, () -> ByteBuffer.allocate(SHAPED_BYTES));
    buffers(copies, "%s.odd", 5, Copies::oddBuffer);
    buffers(
        copies,
        "%s.pinned",
        0,
        () -> {
          Pointer pinned = new Pointer();
          JCudaDriver.cuMemAllocHost(pinned, Copies.PINNED_BYTES);
          return pinned.getByteBuffer(0, Copies.PINNED_BYTES);
        });
  }

  private void buffers(Copies copies, String rows, int offset, Supplier<ByteBuffer> allocator) {
    CUdeviceptr at = memory.withByteOffset(offset);
    copies.buffers(
        rows,
        allocator,
        (from, to) -> flat(Pointer.toBuffer(from), Pointer.toBuffer(to), at, from.limit()));
  }

  private static Route flat(Pointer from, Pointer to, CUdeviceptr at, long bytes) {
    return new Route(
        () -> JCudaDriver.cuMemcpyHtoD(at, from, bytes),
        () -> JCudaDriver.cuMemcpyDtoH(to, at, bytes));
  }

  private Route runtime(Pointer from, Pointer to, long bytes) {
    JCuda.setExceptionsEnabled(true);
    return new Route(
        () -> JCuda.cudaMemcpy(memory, from, bytes, cudaMemcpyKind.cudaMemcpyHostToDevice),
        () -> JCuda.cudaMemcpy(to, memory, bytes, cudaMemcpyKind.cudaMemcpyDeviceToHost));
  }

  /** Copies with {@code array}, or if that is null with pitched memory. */
  private Route shaped(
      float[] from, float[] to, @Nullable CUarray array, int width, int height, int depth) {
    CUDA_MEMCPY3D up = new CUDA_MEMCPY3D();
    CUDA_MEMCPY3D down = new CUDA_MEMCPY3D();
    up.srcMemoryType = down.dstMemoryType = CU_MEMORYTYPE_HOST;
    up.srcHost = Pointer.to(from);
    down.dstHost = Pointer.to(to);
    up.srcPitch = down.dstPitch = up.WidthInBytes = down.WidthInBytes = 4L * width;
    up.srcHeight = down.dstHeight = up.Height = down.Height = height;
    up.Depth = down.Depth = depth;
    if (array != null) {
      up.dstMemoryType = down.srcMemoryType = CU_MEMORYTYPE_ARRAY;
      up.dstArray = down.srcArray = array;
    } else {
      up.dstMemoryType = down.srcMemoryType = CU_MEMORYTYPE_DEVICE;
      up.dstDevice = down.srcDevice = memory;
      up.dstPitch = down.srcPitch = (4L * width + 511) / 512 * 512;
      up.dstHeight = down.srcHeight = height;
    }
    return new Route(() -> JCudaDriver.cuMemcpy3D(up), () -> JCudaDriver.cuMemcpy3D(down));
  }

  private static CUarray array(int width, int height, int depth) {
    CUDA_ARRAY3D_DESCRIPTOR shape = new CUDA_ARRAY3D_DESCRIPTOR();
    shape.Width = width;
    shape.Height = height;
    shape.Depth = depth;
    shape.Format = CUarray_format.CU_AD_FORMAT_FLOAT;
    shape.NumChannels = 1;
    CUarray array = new CUarray();
    JCudaDriver.cuArray3DCreate(array, shape);
    return array;
  }

  private static Pointer arguments(int count, CUdeviceptr y) {
    Pointer[] each = new Pointer[count];
    for (int i = 0; i < count; i += 4) {
      each[i] = Pointer.to(new int[] {1});
      each[i + 1] = Pointer.to(new float[] {2});
      each[i + 2] = Pointer.to(y);
      each[i + 3] = Pointer.to(y);
    }
    return Pointer.to(each);
  }

  private static void launch(CUfunction function, CUstream stream, Pointer arguments) {
    JCudaDriver.cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments, null);
  }

  private static Runnable thenWait(CUstream stream, Runnable work) {
    return () -> {
      work.run();
      JCudaDriver.cuStreamSynchronize(stream);
    };
  }

  private static CUstream stream() {
    CUstream stream = new CUstream();
    JCudaDriver.cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING);
    return stream;
  }

  private CUfunction function(String name) {
    CUfunction function = new CUfunction();
    JCudaDriver.cuModuleGetFunction(function, module, name);
    return function;
  }

  private double takeResult() {
    float[] result = new float[1];
    JCudaDriver.cuMemcpyDtoH(Pointer.to(result), memory, 4);
    JCudaDriver.cuMemsetD32(memory, 0, 1);
    JCudaDriver.cuCtxSynchronize();
    return result[0];
  }
}
