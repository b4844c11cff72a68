package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.Launches.OF_16;
import static dev.ferrogpu.bench.entrant.Launches.OF_4;

import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.cudart.CUtexref_st;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/** JavaCPP's cuda preset. It takes no arrays, so they pass through pinned memory that is kept. */
public final class JavaCppCuda {
  private final CUmod_st module = new CUmod_st();
  private final CUstream_st stream = new CUstream_st();
  private final LongPointer memory = new LongPointer(1);
  private final FloatPointer pinned = new FloatPointer();
  private final IntPointer n = new IntPointer(1).put(1);
  private final FloatPointer a = new FloatPointer(1).put(2f);

  private JavaCppCuda(Meter meter) {
    CUctx_st context = new CUctx_st();
    check(cudart.cuInit(0));
    check(cudart.cuDevicePrimaryCtxRetain(context, 0));
    check(cudart.cuCtxSetCurrent(context));
    check(cudart.cuModuleLoadData(module, new BytePointer(meter.kernels("ptx"))));
    check(cudart.cuStreamCreate(stream, cudart.CU_STREAM_NON_BLOCKING));
    check(cudart.cuMemAlloc(memory, Copies.room(meter, "")));
    check(cudart.cuMemAllocHost(pinned, Copies.room(meter, "")));
  }

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    Meter meter = new Meter(args);
    JavaCppCuda entrant = new JavaCppCuda(meter);
    Runnable finish = () -> check(cudart.cuCtxSynchronize());
    Launches launches = new Launches(meter, finish, entrant::takeResult);
    launches.time("launch.4", OF_4, entrant.launch(4));
    launches.time("launch.16", OF_16, entrant.launch(16));
    entrant.smallCalls(meter);
    new Copies(meter, finish).flat("", entrant::route);
  }

  private Runnable launch(int count) {
    CUfunc_st function = new CUfunc_st();
    check(cudart.cuModuleGetFunction(function, module, "args" + count));
    PointerPointer<Pointer> arguments = new PointerPointer<>(count);
    Pointer[] four = {n, a, memory, memory};
    for (int i = 0; i < count; i++) {
      arguments.put(i, four[i % 4]);
    }
    return () ->
        check(cudart.cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments, null));
  }

  private void smallCalls(Meter meter) {
    IntPointer out = new IntPointer(1);
    CUtexref_st texture = new CUtexref_st();
    check(cudart.cuModuleGetTexRef(texture, module, "image"));
    meter.timeTiny(
        "attribute",
        32,
        () -> {
          check(cudart.cuDeviceGetAttribute(out, cudart.CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
          return out.get();
        });
    meter.timeTiny(
        "texref",
        cudart.CU_TR_FILTER_MODE_LINEAR,
        () -> {
          check(cudart.cuTexRefSetFilterMode(texture, cudart.CU_TR_FILTER_MODE_LINEAR));
          check(cudart.cuTexRefGetFilterMode(out, texture));
          return out.get();
        });
  }

  private Copies.Route route(float[] from, float[] to, int floats) {
    long address = memory.get();
    return new Copies.Route(
        () -> check(cudart.cuMemcpyHtoD(address, pinned.put(from, 0, floats), 4L * floats)),
        () -> {
          check(cudart.cuMemcpyDtoH(pinned, address, 4L * floats));
          pinned.get(to, 0, floats);
        });
  }

  private double takeResult() {
    check(cudart.cuMemcpyDtoH(pinned, memory.get(), 4));
    check(cudart.cuMemsetD32(memory.get(), 0, 1));
    check(cudart.cuCtxSynchronize());
    return pinned.get();
  }

  static void check(int code) {
    if (code != 0) {
      throw new IllegalStateException("CUDA error " + code);
    }
  }
}
