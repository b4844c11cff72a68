package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.Lwjgl.check;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL11;

/** LWJGL, for one thread and small copies. JOCL is the faster peer for the rest. */
final class LwjglLibrary implements Library<Long> {
  private final IntBuffer code = BufferUtils.createIntBuffer(1);
  private final PointerBuffer items = BufferUtils.createPointerBuffer(1);
  private final PointerBuffer group = BufferUtils.createPointerBuffer(1);
  private final ByteBuffer region = BufferUtils.createByteBuffer(2 * Long.BYTES);
  private final long context;
  private final long queue;
  private final long add;
  private final long spin;

  LwjglLibrary(long context, long program, long queue) {
    this.context = context;
    this.queue = queue;
    add = made(CL10.clCreateKernel(program, "add", code));
    spin = made(CL10.clCreateKernel(program, "spin", code));
  }

  private long made(long object) {
    check(code.get(0));
    return object;
  }

  @Override
  public Long allocate(int floats) {
    return made(CL10.clCreateBuffer(context, 0, 4L * floats, code));
  }

  @Override
  public void free(Long memory) {
    check(CL10.clReleaseMemObject(memory));
  }

  @Override
  public void upload(Long to, int offset, float[] from) {
    check(CL10.clEnqueueWriteBuffer(queue, to, true, 4L * offset, from, null, null));
  }

  @Override
  public void download(Long from, int offset, float[] to) {
    check(CL10.clEnqueueReadBuffer(queue, from, true, 4L * offset, to, null, null));
  }

  @Override
  public void add(int count, Long x, Long y) {
    check(CL10.clSetKernelArg1i(add, 0, count));
    check(CL10.clSetKernelArg1f(add, 1, 1));
    check(CL10.clSetKernelArg1p(add, 2, x));
    check(CL10.clSetKernelArg1p(add, 3, y));
    launch(add, count, GROUP);
  }

  @Override
  public void addToSlice(Long x, Long y, int offset) {
    region.putLong(0, 4L * offset).putLong(Long.BYTES, 4L * GROUP);
    long slice =
        made(CL11.clCreateSubBuffer(y, 0, CL11.CL_BUFFER_CREATE_TYPE_REGION, region, code));
    add(GROUP, x, slice);
    free(slice);
  }

  @Override
  public void spin(int micros) {
    check(CL10.clSetKernelArg1i(spin, 0, micros));
    launch(spin, 1, 1);
  }

  private void launch(long kernel, long count, long size) {
    check(
        CL10.clEnqueueNDRangeKernel(
            queue, kernel, 1, null, items.put(0, count), group.put(0, size), null, null));
  }

  @Override
  public void finish() {
    check(CL10.clFinish(queue));
  }
}
