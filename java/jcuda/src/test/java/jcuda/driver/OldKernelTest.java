package jcuda.driver;

import static jcuda.driver.CUfilter_mode.CU_TR_FILTER_MODE_LINEAR;
import static jcuda.driver.JCudaDriver.CU_TRSA_OVERRIDE_FORMAT;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuModuleGetTexRef;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuTexRefSetArray;
import static jcuda.driver.JCudaDriver.cuTexRefSetFilterMode;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTX;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import jcuda.Pointer;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.Test;

/** A JCuda program of the time when CUDA still had texture references. */
class OldKernelTest extends OnCuda {
  @Test
  void compilesBindsAndSamples() {
    String source =
        """
        texture<float, 2> image;
        extern "C" __global__ void blend(float *out) {
          out[threadIdx.x] = tex2D(image, threadIdx.x + 1.f, 0.5f);
        }
        """;
    JNvrtc.setExceptionsEnabled(true);
    nvrtcProgram program =
        made(new nvrtcProgram(), out -> nvrtcCreateProgram(out, source, null, 0, null, null));
    nvrtcCompileProgram(program, 0, null);
    CUmodule old =
        made(
            new CUmodule(),
            out -> cuModuleLoadData(out, made(new String[1], ptx -> nvrtcGetPTX(program, ptx))[0]));
    CUarray array = array(floats(4, 1, 0, 0));
    cuMemcpy2D(toArray(Pointer.to(new float[] {0, 10, 20, 40}), array, 16, 1));
    CUtexref image = made(new CUtexref(), out -> cuModuleGetTexRef(out, old, "image"));
    cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT);
    cuTexRefSetFilterMode(image, CU_TR_FILTER_MODE_LINEAR);
    CUdeviceptr out = allocate(16);
    cuLaunchKernel(
        kernel(old, "blend"), 1, 1, 1, 4, 1, 1, 0, null, Pointer.to(Pointer.to(out)), null);
    assertArrayEquals(
        new float[] {5, 15, 30, 40},
        made(new float[4], result -> cuMemcpyDtoH(Pointer.to(result), out, 16)));
  }
}
