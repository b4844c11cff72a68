package jcuda.runtime;

import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;

/** What one card with a current driver can't show. */
class RuntimeOnTheDoubleTest {
  private static <T> T onANewThread(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> new Thread(task).start()).join();
  }

  /** Allocates, and returns the device that got the memory, which must be the thread's. */
  private static int deviceInUse() {
    Pointer memory = new Pointer();
    cudaPointerAttributes attributes = new cudaPointerAttributes();
    int[] device = {-1};
    cudaMalloc(memory, 4);
    cudaPointerGetAttributes(attributes, memory);
    cudaGetDevice(device);
    assertEquals(attributes.device, device[0]);
    return device[0];
  }

  @Test
  @OnCudaDouble("devices 3; version 11040")
  void eachThreadHasItsOwnDevice() {
    setExceptionsEnabled(true);
    cudaSetDevice(2);
    assertEquals(0, onANewThread(RuntimeOnTheDoubleTest::deviceInUse));
    assertEquals(2, deviceInUse());
    cudaDeviceReset();
    assertEquals(2, deviceInUse());
    JCudaDriver.cuCtxSetCurrent(new CUcontext());
    assertEquals(2, deviceInUse());

    int devicesUnavailable = cudaError.cudaErrorDevicesUnavailable;
    CudaDouble.fail("cuDevicePrimaryCtxRetain", devicesUnavailable);
    assertEquals(
        2,
        onANewThread(
            () -> {
              cudaSetValidDevices(new int[] {1, 2, 0}, 3);
              return deviceInUse();
            }));

    CudaDouble.stub("cuMemcpyPeer");
    CudaDouble.stub("cuCtxEnablePeerAccess");
    cudaDeviceEnablePeerAccess(1, 0);
    cudaMemcpyPeer(new Pointer(), 2, new Pointer(), 1, 4);
    long peer = CudaDouble.lastCall("cuCtxEnablePeerAccess").word(0);
    assertEquals(peer, CudaDouble.lastCall("cuMemcpyPeer").word(3));
    assertTrue(peer != CudaDouble.lastCall("cuMemcpyPeer").word(1));

    cudaDeviceProp properties = new cudaDeviceProp();
    cudaGetDeviceProperties(properties, 1);
    assertEquals(0, properties.clusterLaunch);
    String message =
        assertThrows(CudaException.class, () -> cudaStreamGetId(null, new long[1])).getMessage();
    assertTrue(
        message.startsWith(
            "cudaErrorCallRequiresNewerDriver: cuStreamGetId needs a driver for CUDA 12.0"),
        message);
  }

  /** As JCuda's own binding test does; nothing here may reach the driver as a wild pointer. */
  @Test
  @OnCudaDouble
  void nullsAndZerosThrowOrGiveACode() throws IllegalAccessException {
    cudaSetDevice(0);
    for (Method method : JCuda.class.getMethods()) {
      if (method.getName().startsWith("cuda") && method.getReturnType() == int.class) {
        Object[] nothing =
            Stream.of(method.getParameterTypes())
                .map(type -> Array.get(Array.newInstance(type, 1), 0))
                .toArray();
        CudaDouble.fail(CudaDouble.ANY, cudaError.cudaErrorInvalidValue, 1, Integer.MAX_VALUE);
        try {
          assertTrue(
              (int) method.invoke(null, nothing) <= cudaError.cudaErrorInvalidValue,
              method.getName());
        } catch (InvocationTargetException e) {
          if (!(e.getCause() instanceof UnsupportedOperationException)) {
            String message =
                assertInstanceOf(NullPointerException.class, e.getCause(), method.getName())
                    .getMessage();
            assertTrue(message.startsWith("Parameter '"), method.getName() + ": " + message);
          }
        }
      }
    }
  }
}
