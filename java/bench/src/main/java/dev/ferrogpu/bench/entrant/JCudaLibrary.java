package dev.ferrogpu.bench.entrant;

import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** JCuda or the drop-in, on the null stream, with which alone they copy Java arrays. */
final class JCudaLibrary implements Library<CUdeviceptr> {
  private final CUcontext context;
  private final CUfunction add = new CUfunction();
  private final CUfunction spin = new CUfunction();

  JCudaLibrary(CUcontext context, CUmodule module) {
    this.context = context;
    JCudaDriver.cuModuleGetFunction(add, module, "add");
    JCudaDriver.cuModuleGetFunction(spin, module, "spin");
  }

  @Override
  public void enter() {
    JCudaDriver.cuCtxSetCurrent(context);
  }

  @Override
  public CUdeviceptr allocate(int floats) {
    CUdeviceptr memory = new CUdeviceptr();
    JCudaDriver.cuMemAlloc(memory, 4L * floats);
    return memory;
  }

  @Override
  public void free(CUdeviceptr memory) {
    JCudaDriver.cuMemFree(memory);
  }

  @Override
  public void upload(CUdeviceptr to, int offset, float[] from) {
    JCudaDriver.cuMemcpyHtoD(to.withByteOffset(4L * offset), Pointer.to(from), 4L * from.length);
  }

  @Override
  public void download(CUdeviceptr from, int offset, float[] to) {
    JCudaDriver.cuMemcpyDtoH(Pointer.to(to), from.withByteOffset(4L * offset), 4L * to.length);
  }

  @Override
  public void add(int count, CUdeviceptr x, CUdeviceptr y) {
    Pointer arguments =
        Pointer.to(
            Pointer.to(new int[] {count}),
            Pointer.to(new float[] {1}),
            Pointer.to(x),
            Pointer.to(y));
    JCudaDriver.cuLaunchKernel(add, count / GROUP, 1, 1, GROUP, 1, 1, 0, null, arguments, null);
  }

  @Override
  public void addToSlice(CUdeviceptr x, CUdeviceptr y, int offset) {
    add(GROUP, x, y.withByteOffset(4L * offset));
  }

  @Override
  public void spin(int micros) {
    Pointer arguments = Pointer.to(Pointer.to(new int[] {micros}));
    JCudaDriver.cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, arguments, null);
  }

  @Override
  public void finish() {
    JCudaDriver.cuCtxSynchronize();
  }
}
