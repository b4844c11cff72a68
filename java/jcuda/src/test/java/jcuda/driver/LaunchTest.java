package jcuda.driver;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
import static jcuda.driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.JCudaDriver.CU_LAUNCH_PARAM_BUFFER_POINTER;
import static jcuda.driver.JCudaDriver.CU_LAUNCH_PARAM_BUFFER_SIZE;
import static jcuda.driver.JCudaDriver.CU_LAUNCH_PARAM_END;
import static jcuda.driver.JCudaDriver.cuDeviceTotalMem;
import static jcuda.driver.JCudaDriver.cuFuncGetAttribute;
import static jcuda.driver.JCudaDriver.cuFuncGetParamInfo;
import static jcuda.driver.JCudaDriver.cuFuncSetAttribute;
import static jcuda.driver.JCudaDriver.cuFuncSetBlockShape;
import static jcuda.driver.JCudaDriver.cuFuncSetSharedSize;
import static jcuda.driver.JCudaDriver.cuLaunch;
import static jcuda.driver.JCudaDriver.cuLaunchCooperativeKernel;
import static jcuda.driver.JCudaDriver.cuLaunchCooperativeKernelMultiDevice;
import static jcuda.driver.JCudaDriver.cuLaunchGrid;
import static jcuda.driver.JCudaDriver.cuLaunchGridAsync;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuLaunchKernelEx;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuOccupancyAvailableDynamicSMemPerBlock;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxActiveBlocksPerMultiprocessor;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxPotentialBlockSize;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxPotentialBlockSizeWithFlags;
import static jcuda.driver.JCudaDriver.cuParamSetSize;
import static jcuda.driver.JCudaDriver.cuParamSetf;
import static jcuda.driver.JCudaDriver.cuParamSeti;
import static jcuda.driver.JCudaDriver.cuParamSetv;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.junit.jupiter.api.Test;

@SuppressWarnings("deprecation")
class LaunchTest extends OnCuda {
  private static void assertShape(Consumer<Pointer> launch, int... expected) {
    CUdeviceptr out = upload(new int[7]);
    launch.accept(Pointer.to(Pointer.to(out)));
    assertHolds(out, expected);
  }

  private static CUlaunchConfig config(int blocks, CUlaunchAttribute... attributes) {
    CUlaunchConfig config = new CUlaunchConfig();
    config.gridDimX = blocks;
    config.gridDimY = 3;
    config.gridDimZ = 4;
    config.blockDimX = 5;
    config.blockDimY = 6;
    config.blockDimZ = 7;
    config.sharedMemBytes = 128;
    config.hStream = stream();
    config.attrs = attributes;
    config.numAttrs = attributes.length;
    return config;
  }

  @Test
  void everyFormOfLaunchHasItsShape() {
    CUfunction f = kernel("shape");
    assertShape(
        arguments -> cuLaunchKernel(f, 2, 3, 4, 5, 6, 7, 128, stream(), arguments, null),
        2,
        3,
        4,
        5,
        6,
        7,
        128);
    assertShape(
        arguments -> cuLaunchCooperativeKernel(f, 2, 3, 4, 5, 6, 7, 128, null, arguments),
        2,
        3,
        4,
        5,
        6,
        7,
        128);
    assertShape(
        arguments -> cuLaunchKernelEx(config(2), f, arguments, null), 2, 3, 4, 5, 6, 7, 128);
  }

  @Test
  void launchesOnAListOfDevices() {
    CUDA_LAUNCH_PARAMS launch = new CUDA_LAUNCH_PARAMS();
    launch.function = kernel("shape");
    launch.gridDimX = launch.gridDimY = launch.gridDimZ = 2;
    launch.blockDimX = launch.blockDimY = launch.blockDimZ = 3;
    launch.hStream = stream();
    assertShape(
        arguments -> {
          launch.kernelParams = arguments;
          cuLaunchCooperativeKernelMultiDevice(new CUDA_LAUNCH_PARAMS[] {launch}, 1, 0);
        },
        2,
        2,
        2,
        3,
        3,
        3,
        0);
  }

  @Test
  void aClusterMustDivideTheGrid() {
    assumeTrue(attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0, "the device has no clusters");
    CUlaunchAttribute cluster = new CUlaunchAttribute();
    cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    cluster.value.clusterDim_x = 2;
    cluster.value.clusterDim_y = cluster.value.clusterDim_z = 1;
    CUfunction f = kernel("shape");
    assertShape(
        arguments -> cuLaunchKernelEx(config(4, cluster), f, arguments, null),
        4,
        3,
        4,
        5,
        6,
        7,
        128);
    assertShape(
        arguments ->
            assertNotEquals(
                CUDA_SUCCESS,
                codeOf(() -> cuLaunchKernelEx(config(3, cluster), f, arguments, null))),
        new int[7]);
  }

  @Test
  void everyKindOfArgumentArrives() {
    CUdeviceptr out = upload(new int[16]);
    Pointer struct = Pointer.toBuffer(direct(24).putLong(8, 7).putLong(16, 8).position(8));
    Pointer arguments =
        Pointer.to(
            Pointer.to(out),
            Pointer.to(new byte[] {9, -1}).withByteOffset(1),
            Pointer.to(new short[] {2}),
            of(3),
            Pointer.to(new long[] {-4}),
            ofFloat(5),
            Pointer.to(new double[] {6}),
            struct);
    launch(kernel("kinds"), null, arguments);
    long[] expected = {255, 2, 3, -4, Float.floatToIntBits(5), Double.doubleToLongBits(6), 7, 8};
    assertArrayEquals(
        expected, made(new long[8], result -> cuMemcpyDtoH(Pointer.to(result), out, 64)));
  }

  @Test
  void takesPackedArguments() {
    CUdeviceptr x = upload(10);
    long[] packed = {PointerAccess.value(x), PointerAccess.value(x), 2L << 32 | 1};
    Pointer extra =
        Pointer.to(
            CU_LAUNCH_PARAM_BUFFER_POINTER,
            Pointer.to(packed),
            CU_LAUNCH_PARAM_BUFFER_SIZE,
            Pointer.to(new long[] {24}),
            CU_LAUNCH_PARAM_END);
    cuLaunchKernel(kernel("mix"), 1, 1, 1, 1, 1, 1, 0, null, null, extra);
    assertHolds(x, 42);
  }

  @Test
  void refusesArgumentsThatWouldCrashTheDriver() {
    CUfunction mix = kernel("mix");
    CUdeviceptr x = upload(10);
    assertThrows(
        IllegalArgumentException.class, () -> launch(mix, null, Pointer.to(Pointer.to(x))));
    assertThrows(
        IllegalArgumentException.class, () -> launch(mix, null, Pointer.to(x, x, of(1), of(2))));
    assertThrows(IllegalArgumentException.class, () -> launch(mix, null, x));
    assertMixWorks(mix);
  }

  @Test
  void theOldLaunchesStillRun() {
    CUfunction mix = kernel("mix");
    CUdeviceptr x = upload(0);
    cuFuncSetBlockShape(mix, 1, 1, 1);
    cuParamSetv(mix, 0, Pointer.to(x, x), 16);
    cuParamSeti(mix, 16, 1);
    cuParamSetf(mix, JCudaDriver.align(17, 4), Float.intBitsToFloat(0x40000000));
    cuParamSetSize(mix, 24);
    cuLaunch(mix);
    assertHolds(x, 0x40000000);
  }

  @Test
  void theOldLaunchesHaveTheirShape() {
    CUfunction shape = kernel("shape");
    CUdeviceptr out = upload(new int[7]);
    cuFuncSetBlockShape(shape, 5, 6, 7);
    cuFuncSetSharedSize(shape, 128);
    cuParamSetv(shape, 0, Pointer.to(out), 8);
    cuParamSetSize(shape, 8);
    cuLaunchGrid(shape, 2, 3);
    assertHolds(out, 2, 3, 1, 5, 6, 7, 128);
    cuLaunchGridAsync(shape, 4, 2, stream());
    assertHolds(out, 4, 2, 1, 5, 6, 7, 128);
  }

  @Test
  void aKernelDescribesItself() {
    CUfunction f = kernel("kinds");
    long[] size = {0};
    assertEquals(10, longOf(offset -> cuFuncGetParamInfo(f, 2, offset, size)));
    assertEquals(2, size[0]);
    cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60_000);
    assertEquals(
        60_000,
        intOf(out -> cuFuncGetAttribute(out, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, f)));
  }

  @Test
  void occupancyFallsWithSharedMemory() {
    CUfunction f = kernel("mix");
    int full = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 128;
    assertEquals(full, intOf(out -> cuOccupancyMaxActiveBlocksPerMultiprocessor(out, f, 128, 0)));
    int fewer =
        intOf(out -> cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, f, 128, 40_000, 0));
    assertTrue(fewer > 0 && fewer < full);
    assertTrue(
        longOf(out -> cuOccupancyAvailableDynamicSMemPerBlock(out, f, fewer, 128)) >= 40_000);
  }

  @Test
  void aCallbackDecidesTheBestBlock() {
    CUfunction f = kernel("mix");
    int[] grid = {0};
    assertEquals(
        256, intOf(block -> cuOccupancyMaxPotentialBlockSize(grid, block, f, null, 0, 256)));
    assertTrue(grid[0] >= attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    // The callback calls the driver too, which needs a frame within a frame.
    CUoccupancyB2DSize need =
        threads -> threads > 128 ? longOf(out -> cuDeviceTotalMem(out, device)) >> 16 : 0;
    assertEquals(
        128,
        intOf(block -> cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, f, need, 0, 0, 0)));
  }
}
