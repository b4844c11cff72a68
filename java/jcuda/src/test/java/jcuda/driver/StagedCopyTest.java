package jcuda.driver;

import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
import static jcuda.driver.CUresult.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
import static jcuda.driver.CUresult.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxReset;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamQuery;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.testkit.ChildJvm;
import dev.ferrogpu.testkit.CudaDouble;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import jcuda.Pointer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy that goes through the transfer engine keeps the promises of the driver's plain call. */
class StagedCopyTest {
  /** In ints: one small chunk, and several large ones. */
  private static final int[] COUNTS = {1000, 1_500_000};

  @ParameterizedTest
  @ValueSource(strings = {"-Xcheck:jni", "-XX:+UseG1GC"})
  void onACard(String flag) {
    OnCuda.assumeCuda();
    Promises.inChildJvm(flag).run().assertSuccess();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Xcheck:jni", "-XX:+UseG1GC"})
  void onTheDouble(String flag) {
    // A driver before 12.0 has no ids to tell a context from the one that replaced it.
    String version = flag.contains("jni") ? "" : "version 11040";
    CudaDouble.install(Promises.inChildJvm(flag), version).run().assertSuccess();
  }

  /** In a JVM of its own, since it resets the device. */
  static final class Promises extends OnCuda {
    static ChildJvm inChildJvm(String flag) {
      return ChildJvm.of(Promises.class).flags(flag);
    }

    public static void main(String[] args) {
      createContext();
      splitsElements();
      for (int count : COUNTS) {
        followsBlockingStreams(count);
        writesNothingWhenItFails(count);
        behavesDuringCapture(count);
      }
      for (int count : COUNTS) {
        readsWhatAHostFunctionWrote(count);
      }
      outlivesContexts();
      if (CudaDouble.isInstalled()) {
        assertEquals(List.of(), CudaDouble.violations());
      }
    }

    private static void splitsElements() {
      long[] sent = new SplittableRandom(1).longs(700_000).toArray();
      long[] back = new long[sent.length];
      int bytes = 8 * sent.length - 16;
      CUdeviceptr memory = allocate(bytes);
      cuMemcpyHtoD(memory, Pointer.to(sent).withByteOffset(3), bytes);
      cuMemcpyDtoH(Pointer.to(back).withByteOffset(5), memory, bytes);

      ByteBuffer from = direct(8 * sent.length);
      from.asLongBuffer().put(sent);
      long[] expected = new long[sent.length];
      direct(8 * sent.length).put(5, from, 3, bytes).asLongBuffer().get(expected);
      assertArrayEquals(expected, back);
    }

    private static void followsBlockingStreams(int count) {
      CUstream stream = stream();
      CUdeviceptr memory = allocate(4L * count);
      spin(stream, 30);
      cuMemsetD32Async(memory, 7, count, stream);
      assertArrayEquals(filled(count, 7), download(memory, count));

      spin(stream, 30);
      cuMemsetD32Async(memory, 8, count, stream);
      cuMemcpyHtoD(memory, Pointer.to(ramp(count)), 4L * count);
      assertCode(CUDA_SUCCESS, () -> cuStreamQuery(stream));
      assertHolds(memory, ramp(count));
    }

    private static void writesNothingWhenItFails(int count) {
      CUdeviceptr memory = allocate(4L * count);
      cuMemsetD32(memory, 7, count);
      int[] host = ramp(2 * count);
      assertCode(
          CUDA_ERROR_INVALID_VALUE, () -> cuMemcpyHtoD(memory, Pointer.to(host), 8L * count));
      assertCode(
          CUDA_ERROR_INVALID_VALUE, () -> cuMemcpyDtoH(Pointer.to(host), memory, 8L * count));
      assertArrayEquals(ramp(2 * count), host);
      assertHolds(memory, filled(count, 7));

      int rows = count / 500;
      CUarray array = array(floats(500, rows, 0, 0));
      cuMemcpy2D(toArray(Pointer.to(filled(count, 7)), array, 2000, rows));
      assertCode(
          CUDA_ERROR_INVALID_VALUE,
          () -> cuMemcpy2D(toArray(Pointer.to(host), array, 2000, rows + 1)));
      assertArrayEquals(filled(500, 7), firstRow(array, 500));
    }

    private static void behavesDuringCapture(int count) {
      CUdeviceptr memory = allocate(4L * count);
      Pointer host = Pointer.to(ramp(count));
      CUstream apart = made(new CUstream(), s -> cuStreamCreate(s, CU_STREAM_NON_BLOCKING));
      cuStreamBeginCapture(apart, CU_STREAM_CAPTURE_MODE_GLOBAL);
      cuMemcpyHtoD(memory, host, 4L * count);
      assertHolds(memory, ramp(count));
      // A graph would keep the address of an array that moves.
      assertCode(
          CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
          () -> cuMemcpyHtoDAsync(memory, host, 4L * count, apart));
      assertCode(CUDA_SUCCESS, () -> cuStreamEndCapture(apart, new CUgraph()));

      CUstream blocking = stream();
      cuStreamBeginCapture(blocking, CU_STREAM_CAPTURE_MODE_GLOBAL);
      assertCode(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, () -> cuMemcpyHtoD(memory, host, 4L * count));
      assertCode(
          CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, () -> cuStreamEndCapture(blocking, new CUgraph()));
    }

    private static void readsWhatAHostFunctionWrote(int count) {
      int[] host = new int[count];
      CUdeviceptr memory = allocate(4L * count);
      CUstream stream = stream();
      spin(stream, 30);
      cuLaunchHostFunc(stream, any -> Arrays.fill(host, 9), null);
      cuMemcpyHtoD(memory, Pointer.to(host), 4L * count);
      assertHolds(memory, filled(count, 9));
    }

    private static void outlivesContexts() {
      for (int turn = 0; turn < 2; turn++) {
        cuCtxDestroy(context);
        cuCtxCreate(context, 0, device);
        roundTrips();
      }
      cuCtxDestroy(context);
      for (int turn = 0; turn < 2; turn++) {
        cuDevicePrimaryCtxRetain(context, device);
        cuCtxSetCurrent(context);
        roundTrips();
        cuDevicePrimaryCtxReset(device);
        cuDevicePrimaryCtxRelease(device);
      }
      // Closing the last Gpu ends the primary context, and the drop-in isn't told.
      for (int turn = 0; turn < 2; turn++) {
        try (Gpu gpu = Gpu.open("cuda:0")) {
          gpu.ints(1).close();
          cuCtxSetCurrent(context);
          roundTrips();
        }
      }
    }

    private static void roundTrips() {
      for (int count : COUNTS) {
        assertHolds(upload(ramp(count)), ramp(count));
      }
    }

    private static int[] filled(int count, int value) {
      return made(new int[count], values -> Arrays.fill(values, value));
    }
  }
}
