package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.Launches.OF_4;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.system.MemoryUtil;

/** LWJGL, on the first GPU or else the first device. */
public final class Lwjgl {
  private final PointerBuffer warp = BufferUtils.createPointerBuffer(1).put(0, 32);
  private final long context;
  private final long program;
  private final long queue;
  private final long kernel;
  private final long memory;

  private Lwjgl(Meter meter) {
    IntBuffer code = BufferUtils.createIntBuffer(1);
    long device = firstDevice();
    ByteBuffer name = BufferUtils.createByteBuffer(1024);
    check(CL10.clGetDeviceInfo(device, CL10.CL_DEVICE_NAME, name, null));
    meter.requireDevice(MemoryUtil.memUTF8(MemoryUtil.memAddress(name)));
    context = CL10.clCreateContext(null, device, null, 0, code);
    program = CL10.clCreateProgramWithSource(context, meter.kernels("cl"), code);
    check(CL10.clBuildProgram(program, device, "", null, 0));
    kernel = CL10.clCreateKernel(program, "args4", code);
    queue = CL10.clCreateCommandQueue(context, device, 0, code);
    memory = CL10.clCreateBuffer(context, 0, Copies.room(meter, "cl."), code);
    check(code.get(0));
  }

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    Meter meter = new Meter(args);
    Lwjgl entrant = new Lwjgl(meter);
    Runnable finish = () -> check(CL10.clFinish(entrant.queue));
    Launches launches = new Launches(meter, finish, entrant::takeResult);
    entrant.setAndLaunch();
    launches.time("cl.launch", OF_4, entrant::launch);
    launches.time("cl.launch.fresh", OF_4, entrant::setAndLaunch);
    new Copies(meter, finish).flat("cl.", entrant::route);
    new Workloads<>(meter, "cl.", new LwjglLibrary(entrant.context, entrant.program, entrant.queue))
        .calls();
  }

  private static long firstDevice() {
    PointerBuffer platforms = BufferUtils.createPointerBuffer(16);
    PointerBuffer device = BufferUtils.createPointerBuffer(1);
    IntBuffer count = BufferUtils.createIntBuffer(1);
    check(CL10.clGetPlatformIDs(platforms, count));
    for (long type : new long[] {CL10.CL_DEVICE_TYPE_GPU, CL10.CL_DEVICE_TYPE_ALL}) {
      for (int i = 0; i < count.get(0); i++) {
        if (CL10.clGetDeviceIDs(platforms.get(i), type, device, (IntBuffer) null) == 0) {
          return device.get(0);
        }
      }
    }
    throw new IllegalStateException("LWJGL found no device");
  }

  private void launch() {
    check(CL10.clEnqueueNDRangeKernel(queue, kernel, 1, null, warp, warp, null, null));
  }

  private void setAndLaunch() {
    check(CL10.clSetKernelArg1i(kernel, 0, 1));
    check(CL10.clSetKernelArg1f(kernel, 1, 2));
    check(CL10.clSetKernelArg1p(kernel, 2, memory));
    check(CL10.clSetKernelArg1p(kernel, 3, memory));
    launch();
  }

  /** Its calls that take arrays copy them to new memory each time, which is slower still. */
  private Copies.Route route(float[] from, float[] to, int floats) {
    FloatBuffer kept = BufferUtils.createFloatBuffer(floats);
    return new Copies.Route(
        () -> {
          kept.put(0, from, 0, floats);
          check(CL10.clEnqueueWriteBuffer(queue, memory, true, 0, kept, null, null));
        },
        () -> {
          check(CL10.clEnqueueReadBuffer(queue, memory, true, 0, kept, null, null));
          kept.get(0, to, 0, floats);
        });
  }

  private double takeResult() {
    float[] result = new float[1];
    Copies.Route route = route(new float[1], result, 1);
    route.down().run();
    route.up().run();
    return result[0];
  }

  static void check(int code) {
    if (code != 0) {
      throw new IllegalStateException("OpenCL error " + code);
    }
  }
}
