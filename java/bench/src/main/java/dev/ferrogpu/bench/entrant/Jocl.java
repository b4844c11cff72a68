package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.Launches.OF_4;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;

/** JOCL, on the first GPU or else the first device. */
public final class Jocl {
  private static final long[] WARP = {32};

  private final cl_context context;
  private final cl_program program;
  private final cl_command_queue secondQueue;
  private final cl_command_queue queue;
  private final cl_kernel kernel;
  private final cl_mem memory;

  private Jocl(Meter meter) {
    cl_device_id[] devices = {firstDevice()};
    CL.setExceptionsEnabled(true);
    byte[] name = new byte[1024];
    CL.clGetDeviceInfo(devices[0], CL.CL_DEVICE_NAME, name.length, Pointer.to(name), null);
    meter.requireDevice(new String(name, StandardCharsets.UTF_8).replace("\0", ""));
    context = CL.clCreateContext(null, 1, devices, null, null, null);
    String[] source = {meter.kernels("cl")};
    program = CL.clCreateProgramWithSource(context, 1, source, null, null);
    CL.clBuildProgram(program, 1, devices, "", null, null);
    kernel = CL.clCreateKernel(program, "args4", null);
    queue = CL.clCreateCommandQueueWithProperties(context, devices[0], null, null);
    secondQueue = CL.clCreateCommandQueueWithProperties(context, devices[0], null, null);
    memory = CL.clCreateBuffer(context, 0, Copies.room(meter, "cl."), null, null);
  }

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    Meter meter = new Meter(args);
    Jocl entrant = new Jocl(meter);
    Runnable finish = () -> CL.clFinish(entrant.queue);
    Launches launches = new Launches(meter, finish, entrant::takeResult);
    entrant.setAndLaunch();
    launches.time("cl.launch", OF_4, entrant::launch);
    launches.time("cl.launch.fresh", OF_4, entrant::setAndLaunch);
    new Copies(meter, finish).flat("cl.", entrant::route);
    JoclLibrary library =
        new JoclLibrary(entrant.context, entrant.program, entrant.queue, entrant.secondQueue);
    new Workloads<>(meter, "cl.", library).run();
  }

  private static cl_device_id firstDevice() {
    cl_platform_id[] platforms = new cl_platform_id[16];
    cl_device_id[] device = new cl_device_id[1];
    int[] count = new int[1];
    CL.clGetPlatformIDs(platforms.length, platforms, count);
    for (long type : new long[] {CL.CL_DEVICE_TYPE_GPU, CL.CL_DEVICE_TYPE_ALL}) {
      for (cl_platform_id platform : Arrays.copyOf(platforms, count[0])) {
        if (CL.clGetDeviceIDs(platform, type, 1, device, null) == CL.CL_SUCCESS) {
          return device[0];
        }
      }
    }
    throw new IllegalStateException("JOCL found no device");
  }

  private void launch() {
    CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, WARP, WARP, 0, null, null);
  }

  private void setAndLaunch() {
    CL.clSetKernelArg(kernel, 0, Sizeof.cl_int, Pointer.to(new int[] {1}));
    CL.clSetKernelArg(kernel, 1, Sizeof.cl_float, Pointer.to(new float[] {2}));
    CL.clSetKernelArg(kernel, 2, Sizeof.cl_mem, Pointer.to(memory));
    CL.clSetKernelArg(kernel, 3, Sizeof.cl_mem, Pointer.to(memory));
    launch();
  }

  private Copies.Route route(float[] from, float[] to, int floats) {
    long bytes = 4L * floats;
    Pointer source = Pointer.to(from);
    Pointer target = Pointer.to(to);
    return new Copies.Route(
        () -> CL.clEnqueueWriteBuffer(queue, memory, true, 0, bytes, source, 0, null, null),
        () -> CL.clEnqueueReadBuffer(queue, memory, true, 0, bytes, target, 0, null, null));
  }

  private double takeResult() {
    float[] result = new float[1];
    Copies.Route route = route(new float[1], result, 1);
    route.down().run();
    route.up().run();
    return result[0];
  }
}
