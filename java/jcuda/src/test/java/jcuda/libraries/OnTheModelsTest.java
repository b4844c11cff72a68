package jcuda.libraries;

import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_NOT_SUPPORTED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.internal.JcudaLibraryNatives;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.Machine;
import dev.ferrogpu.testkit.Rerun;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.util.List;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.cusparseStatus;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The functions that the libraries have dropped, over the models in {@code tests/doubles/models}.
 * This shows that the present calls get the right arguments in the right order, as far as NVIDIA's
 * manuals tell. It doesn't show that a real library agrees.
 */
@SuppressWarnings("deprecation")
class OnTheModelsTest {
  private static Machine machine() throws IOException {
    return Machine.bare()
        .cudaDouble("")
        .env("FERROGPU_CUSPARSE", TestFiles.driverDouble("models"))
        .env("FERROGPU_CUDNN", TestFiles.driverDouble("models"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 0})
  void theOldSparseCallsPassWithAndWithoutPools(int pools) throws IOException {
    Rerun.on(machine().env("FERROGPU_CUDA_POOL", pools), OldSparseTest.class).run().assertSuccess();
  }

  @Test
  void anOldSparseCallThatRunsOutOfMemoryLeavesNothingBehind() throws IOException {
    machine()
        .check(
            () -> {
              cusparseHandle handle = new cusparseHandle();
              JCusparse.cusparseCreate(handle);
              cusparseMatDescr general = new cusparseMatDescr();
              JCusparse.cusparseCreateMatDescr(general);
              Pointer y = new Pointer();
              JCuda.cudaMalloc(y, 16);
              Pointer one = Pointer.to(new float[] {1});
              int status;
              int failing = 0;
              do {
                CudaDouble.fail("cuMemAllocFromPoolAsync", 2, ++failing, 1);
                status =
                    JCusparse.cusparseScsrmv(handle, 0, 4, 4, 0, one, general, y, y, y, y, one, y);
                JCuda.cudaDeviceSynchronize();
                DriverNatives.cuMemPoolTrimTo(JcudaLibraryNatives.workspacePool(), 0);
                assertEquals(16, CudaDouble.bytes().get("device"));
              } while (status == cusparseStatus.CUSPARSE_STATUS_ALLOC_FAILED);
              assertEquals(List.of(0, 6), List.of(status, failing));
            });
  }

  /** Multiplies 2 by 3 as a matrix and a vector, with {@code one} as both scalars. */
  private static void multiplyOneByOne(cusparseHandle handle, Pointer one) {
    cusparseMatDescr general = new cusparseMatDescr();
    JCusparse.cusparseCreateMatDescr(general);
    Pointer y = upload(0);
    assertEquals(
        0,
        JCusparse.cusparseScsrmv(
            handle,
            0,
            1,
            1,
            1,
            one,
            general,
            upload(Float.floatToIntBits(2)),
            upload(0, 1),
            upload(0),
            upload(Float.floatToIntBits(3)),
            one,
            y));
    float[] result = new float[1];
    JCuda.cudaMemcpy(Pointer.to(result), y, 4, cudaMemcpyKind.cudaMemcpyDeviceToHost);
    assertEquals(6, result[0]);
  }

  private static Pointer upload(int... values) {
    Pointer memory = new Pointer();
    JCuda.cudaMalloc(memory, 16);
    JCuda.cudaMemcpy(
        memory, Pointer.to(values), 4L * values.length, cudaMemcpyKind.cudaMemcpyHostToDevice);
    return memory;
  }

  @Test
  void anOldSparseCallAllocatesNoEmptyWorkspace() throws IOException {
    machine()
        .check(
            () -> {
              cusparseHandle handle = new cusparseHandle();
              JCusparse.cusparseCreate(handle);
              multiplyOneByOne(handle, Pointer.to(new float[] {1}));
              assertEquals(0, CudaDouble.calls("cuMemAllocFromPoolAsync"));
            });
  }

  @Test
  void anOldSparseCallHeedsAModeThatWasSetThroughAnotherObject() throws IOException {
    machine()
        .check(
            () -> {
              cusparseHandle handle = new cusparseHandle();
              JCusparse.cusparseCreate(handle);
              JCusparse.cusparseSetPointerMode(
                  PointerAccess.of(new cusparseHandle(), PointerAccess.value(handle)), 1);
              cusparseMatDescr g = new cusparseMatDescr();
              JCusparse.cusparseCreateMatDescr(g);
              Pointer offsets = upload(0, 1);
              Pointer columns = upload(0);
              Pointer total = upload(0);
              assertEquals(
                  0,
                  JCusparse.cusparseXcsrgemmNnz(
                      handle,
                      0,
                      0,
                      1,
                      1,
                      1,
                      g,
                      1,
                      offsets,
                      columns,
                      g,
                      1,
                      offsets,
                      columns,
                      g,
                      upload(0, 0),
                      total));
              int[] count = new int[1];
              JCuda.cudaMemcpy(Pointer.to(count), total, 4, cudaMemcpyKind.cudaMemcpyDeviceToHost);
              assertEquals(1, count[0]);
              multiplyOneByOne(handle, upload(Float.floatToIntBits(1)));
            });
  }

  @Test
  void aMistypedPoolSettingIsNamedByEachCall() throws IOException {
    machine()
        .env("FERROGPU_CUDA_POOL", "off")
        .check(
            () -> {
              cusparseHandle handle = new cusparseHandle();
              JCusparse.cusparseCreate(handle);
              cusparseMatDescr g = new cusparseMatDescr();
              JCusparse.cusparseCreateMatDescr(g);
              Pointer y = upload(0);
              Pointer one = Pointer.to(new float[] {1});
              for (int i = 0; i < 2; i++) {
                Exception e =
                    assertThrows(
                        IllegalArgumentException.class,
                        () ->
                            JCusparse.cusparseScsrmv(
                                handle, 0, 4, 4, 0, one, g, y, y, y, y, one, y));
                assertEquals("FERROGPU_CUDA_POOL must be 0 or 1, but is 'off'", e.getMessage());
              }
            });
  }

  /** Returns the algorithm that a pass gets, or else its status with a minus sign. */
  private static int choice(String pass, int preference, long limit, int shape) {
    cudnnTensorDescriptor x = PointerAccess.of(new cudnnTensorDescriptor(), 1);
    cudnnFilterDescriptor w = PointerAccess.of(new cudnnFilterDescriptor(), 2);
    cudnnTensorDescriptor y = PointerAccess.of(new cudnnTensorDescriptor(), 3);
    cudnnConvolutionDescriptor layer = PointerAccess.of(new cudnnConvolutionDescriptor(), shape);
    cudnnHandle h = new cudnnHandle();
    int[] algo = {-1};
    int status =
        switch (pass) {
          case "forward" ->
              JCudnn.cudnnGetConvolutionForwardAlgorithm(
                  h, x, w, layer, y, preference, limit, algo);
          case "data" ->
              JCudnn.cudnnGetConvolutionBackwardDataAlgorithm(
                  h, w, y, layer, x, preference, limit, algo);
          default ->
              JCudnn.cudnnGetConvolutionBackwardFilterAlgorithm(
                  h, x, y, layer, w, preference, limit, algo);
        };
    return status == 0 ? algo[0] : -status;
  }

  @Test
  void theFastestAlgorithmWithinTheLimitIsChosen() throws IOException {
    machine()
        .check(
            () -> {
              for (String pass : List.of("forward", "data", "filter")) {
                JCudnn.setExceptionsEnabled(true);
                assertEquals(3, choice(pass, 1, 0, 0));
                assertEquals(3, choice(pass, 2, -1, 0));
                assertEquals(2, choice(pass, 2, 2999, 0));
                assertEquals(2, choice(pass, 2, 2000, 0));
                assertEquals(0, choice(pass, 0, 9999, 0));
                JCudnn.setExceptionsEnabled(false);
                assertEquals(3, choice(pass, 1, 0, 0));
                assertEquals(-CUDNN_STATUS_NOT_SUPPORTED, choice(pass, 0, 0, 1));
                assertEquals(-CUDNN_STATUS_BAD_PARAM, choice(pass, 3, 0, 0));
              }
            });
  }
}
