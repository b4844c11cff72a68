package dev.ferrogpu.bench.entrant;

import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_buffer_region;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/** JOCL. A kernel holds its arguments, so threads take turns to launch it. */
final class JoclLibrary implements Library<cl_mem> {
  private final cl_context context;
  private final cl_command_queue queue;
  private final cl_command_queue second;
  private final cl_kernel add;
  private final cl_kernel spin;

  JoclLibrary(
      cl_context context, cl_program program, cl_command_queue queue, cl_command_queue second) {
    this.context = context;
    this.queue = queue;
    this.second = second;
    add = CL.clCreateKernel(program, "add", null);
    spin = CL.clCreateKernel(program, "spin", null);
  }

  @Override
  public cl_mem allocate(int floats) {
    return CL.clCreateBuffer(context, 0, 4L * floats, null, null);
  }

  @Override
  public void free(cl_mem memory) {
    CL.clReleaseMemObject(memory);
  }

  @Override
  public void upload(cl_mem to, int offset, float[] from) {
    CL.clEnqueueWriteBuffer(
        queue, to, true, 4L * offset, 4L * from.length, Pointer.to(from), 0, null, null);
  }

  @Override
  public void download(cl_mem from, int offset, float[] to) {
    download(queue, from, offset, to);
  }

  @Override
  public void downloadApart(cl_mem from, float[] to) {
    download(second, from, 0, to);
  }

  private static void download(cl_command_queue queue, cl_mem from, int offset, float[] to) {
    CL.clEnqueueReadBuffer(
        queue, from, true, 4L * offset, 4L * to.length, Pointer.to(to), 0, null, null);
  }

  @Override
  public synchronized void add(int count, cl_mem x, cl_mem y) {
    CL.clSetKernelArg(add, 0, Sizeof.cl_int, Pointer.to(new int[] {count}));
    CL.clSetKernelArg(add, 1, Sizeof.cl_float, Pointer.to(new float[] {1}));
    CL.clSetKernelArg(add, 2, Sizeof.cl_mem, Pointer.to(x));
    CL.clSetKernelArg(add, 3, Sizeof.cl_mem, Pointer.to(y));
    launch(add, count, GROUP);
  }

  @Override
  public void addToSlice(cl_mem x, cl_mem y, int offset) {
    cl_buffer_region region = new cl_buffer_region(4L * offset, 4L * GROUP);
    cl_mem slice = CL.clCreateSubBuffer(y, 0L, CL.CL_BUFFER_CREATE_TYPE_REGION, region, null);
    add(GROUP, x, slice);
    free(slice);
  }

  @Override
  public void spin(int micros) {
    CL.clSetKernelArg(spin, 0, Sizeof.cl_int, Pointer.to(new int[] {micros}));
    launch(spin, 1, 1);
  }

  private void launch(cl_kernel kernel, long items, long group) {
    CL.clEnqueueNDRangeKernel(
        queue, kernel, 1, null, new long[] {items}, new long[] {group}, 0, null, null);
  }

  @Override
  public void finish() {
    CL.clFinish(queue);
  }
}
