package jcuda.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUjit_option.CU_JIT_GLOBAL_SYMBOL_NAMES;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_INITIALIZED;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.JCudaDriver.CU_LAUNCH_PARAM_BUFFER_POINTER;
import static jcuda.driver.JCudaDriver.CU_LAUNCH_PARAM_BUFFER_SIZE;
import static jcuda.driver.JCudaDriver.CU_LAUNCH_PARAM_END;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuGraphAddEmptyNode;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuLinkCreate;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemGetInfo;
import static jcuda.driver.JCudaDriver.cuMemHostRegister;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpy3D;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataJIT;
import static jcuda.driver.JCudaDriver.cuModuleLoadFatBinary;
import static jcuda.driver.JCudaDriver.cuPointerGetAttribute;
import static jcuda.driver.JCudaDriver.cuStreamAddCallback;
import static jcuda.driver.JCudaDriver.cuTexRefGetBorderColor;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.ref.WeakReference;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;

/** What would corrupt or end a JVM under JCuda throws here, before the driver is called. */
@OnCudaDouble
class MisuseTest {
  private static void assertRefused(String cause, Runnable call) {
    String message = assertThrows(IllegalArgumentException.class, call::run).getMessage();
    assertTrue(message.contains(cause), message);
  }

  @Test
  void copiesStayWithinTheirArrays() {
    OnCuda.createContext();
    CUdeviceptr memory = OnCuda.allocate(1024);
    CUarray array = OnCuda.array(OnCuda.floats(4, 4, 0, 0));
    Pointer pinned = OnCuda.made(new Pointer(), p -> cuMemAllocHost(p, 16));
    for (Pointer host :
        List.of(
            Pointer.to(new int[4]),
            Pointer.to(OnCuda.direct(16)),
            Pointer.to(new CUdeviceptr(), new CUdeviceptr()),
            pinned)) {
      assertRefused(
          "needs 17 bytes from offset 0 of 'srcHost', which has 16",
          () -> cuMemcpyHtoD(memory, host, 17));
      assertRefused(
          "offset 8 of 'dstHost'",
          () -> cuMemcpyDtoHAsync(host.withByteOffset(8), memory, 9, null));
      assertRefused("offset -8", () -> cuMemcpyDtoH(host.withByteOffset(-8), memory, 8));
      assertRefused("needs -1 bytes", () -> cuMemcpyHtoD(memory, host, -1));
      assertRefused("dstHost", () -> cuMemcpyAtoH(host, array, 0, Long.MAX_VALUE));
      assertRefused("needs 32 bytes", () -> cuMemcpy2D(OnCuda.toArray(host, array, 16, 2)));
      assertRefused("srcHost", () -> cuMemcpy2D(OnCuda.toArray(host, array, 16, (1L << 60) + 1)));
    }
    CUDA_MEMCPY3D box = new CUDA_MEMCPY3D();
    box.dstMemoryType = CU_MEMORYTYPE_HOST;
    box.dstHost = Pointer.to(new byte[100]);
    box.WidthInBytes = box.Height = box.Depth = box.dstZ = 1;
    box.dstPitch = box.dstHeight = 10;
    assertRefused("needs 101 bytes", () -> cuMemcpy3D(box));
    Pointer readOnly = Pointer.to(OnCuda.direct(16).asReadOnlyBuffer());
    assertRefused("read-only", () -> cuMemcpyDtoH(readOnly, memory, 16));
    assertRefused("no lasting address", () -> cuMemHostRegister(Pointer.to(new int[4]), 16, 0));
    assertEquals(
        List.of(), CudaDouble.log().stream().filter(call -> call.startsWith("cuMemcpy")).toList());
    assertEquals(CUDA_SUCCESS, cuMemcpyHtoD(memory, readOnly, 16));
    assertEquals(CUDA_SUCCESS, cuMemcpyHtoD(memory, Pointer.to(new int[0]), 0));
  }

  @Test
  void resultsNeedRoom() {
    OnCuda.createContext();
    assertRefused("'pi' has 0 elements", () -> cuDeviceGetAttribute(new int[0], 1, OnCuda.device));
    assertRefused("'total' has 0", () -> cuMemGetInfo(new long[1], new long[0]));
    assertRefused("needs 100", () -> cuDeviceGetName(new byte[10], 100, OnCuda.device));
    assertRefused("needs 4", () -> cuTexRefGetBorderColor(new float[3], new CUtexref()));
    assertRefused(
        "needs 2",
        () -> cuGraphAddEmptyNode(new CUgraphNode(), new CUgraph(), new CUgraphNode[1], 2));
    assertRefused("NUL", () -> cuModuleGetFunction(new CUfunction(), OnCuda.module, "mix\0ed"));
    assertRefused(
        "does not fit",
        () ->
            cuPointerGetAttribute(
                OnCuda.of(0), CU_POINTER_ATTRIBUTE_DEVICE_POINTER, OnCuda.allocate(4)));
    JITOptions options = new JITOptions();
    options.putBytes(CU_JIT_ERROR_LOG_BUFFER, new byte[8]);
    options.putInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 9);
    assertRefused("needs 9", () -> cuLinkCreate(options, new CUlinkState()));
    JITOptions names =
        OnCuda.made(new JITOptions(), out -> out.putInt(CU_JIT_GLOBAL_SYMBOL_NAMES, 1));
    assertRefused("list of pointers", () -> cuLinkCreate(names, new CUlinkState()));
    assertRefused("needs 64 bytes", () -> cuModuleLoadData(new CUmodule(), "\177ELF"));
    byte[] fatbin = HexFormat.of().parseHex("50ed55ba010010006400000000000000");
    assertRefused("needs 116 bytes", () -> cuModuleLoadFatBinary(new CUmodule(), fatbin));
    NativePointerObject[] loop = new NativePointerObject[1];
    loop[0] = Pointer.to(loop);
    assertRefused("nests", () -> cuModuleLoadDataJIT(new CUmodule(), Pointer.to(loop), null));
  }

  static void assertLaunchesAreChecked() {
    CUfunction mix = OnCuda.kernel("mix");
    CUdeviceptr x = OnCuda.upload(10);
    Pointer one = OnCuda.of(1);
    Consumer<Pointer> launch = arguments -> OnCuda.launch(mix, null, arguments);
    assertRefused(
        "takes 4 arguments, but kernelParams has 3",
        () -> launch.accept(Pointer.to(Pointer.to(x), Pointer.to(x), one)));
    assertRefused(
        "Argument 1 is for a parameter of 8 bytes",
        () -> launch.accept(Pointer.to(Pointer.to(x), one, one, one)));
    assertRefused("Argument 0 is CUdeviceptr", () -> launch.accept(Pointer.to(x, x, one, one)));
    assertRefused(
        "Argument 3 is null",
        () -> launch.accept(Pointer.to(Pointer.to(x), Pointer.to(x), one, null)));
    assertRefused(
        "no lasting address",
        () -> launch.accept(Pointer.to(Pointer.to(x), Pointer.to(one), one, one)));
    assertRefused("must list a pointer to each", () -> launch.accept(Pointer.to(new int[64])));
    Pointer extra =
        Pointer.to(
            CU_LAUNCH_PARAM_BUFFER_POINTER,
            one,
            CU_LAUNCH_PARAM_BUFFER_SIZE,
            OnCuda.of(24),
            CU_LAUNCH_PARAM_END);
    assertRefused(
        "needs 24 bytes", () -> cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, null, null, extra));
    launch.accept(Pointer.to(Pointer.to(x), Pointer.to(x), one, OnCuda.of(2), null));
    OnCuda.assertHolds(x, 42);
    // A handle that is filled in again must forget the old signature.
    cuModuleGetFunction(mix, OnCuda.module, "spin");
    launch.accept(Pointer.to(OnCuda.of(0)));
  }

  @Test
  void launchesNeedEveryArgument() {
    OnCuda.createContext();
    assertLaunchesAreChecked();
  }

  @Test
  void failuresAreCodesUntilExceptionsAreEnabled() {
    assertEquals(CUDA_ERROR_NOT_INITIALIZED, cuCtxSynchronize());
    JCudaDriver.setExceptionsEnabled(true);
    assertEquals(
        "CUDA_ERROR_NOT_INITIALIZED",
        assertThrows(CudaException.class, () -> cuCtxSynchronize()).getMessage());
    CudaDouble.fail("cuInit", 12345);
    assertEquals(
        "INVALID CUresult: 12345", assertThrows(CudaException.class, () -> cuInit(0)).getMessage());
  }

  static String standardError(Runnable body) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    System.setErr(new PrintStream(text, true, UTF_8));
    try {
      body.run();
    } finally {
      System.setErr(
          new PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.err), true, UTF_8));
    }
    return text.toString(UTF_8);
  }

  @Test
  void anExceptionInACallbackIsReportedAndEndsNothing() {
    OnCuda.createContext();
    AtomicInteger later = new AtomicInteger();
    String report =
        standardError(
            () -> {
              cuLaunchHostFunc(
                  null,
                  data -> {
                    throw new AssertionError("thrown on purpose");
                  },
                  null);
              cuStreamAddCallback(null, (stream, status, data) -> later.incrementAndGet(), null, 0);
              cuCtxSynchronize();
            });
    assertTrue(report.contains("thrown on purpose"), report);
    assertEquals(1, later.get());
  }

  @Test
  void theCollectorRunsWhileACopyWaits() throws InterruptedException {
    OnCuda.createContext();
    for (int count : new int[] {16, 4 << 20}) {
      CUdeviceptr memory = OnCuda.upload(OnCuda.ramp(count));
      int[] result = new int[count];
      CudaDouble.hold();
      OnCuda.spin(null, 1);
      Thread copier =
          new Thread(
              () -> {
                cuCtxSetCurrent(OnCuda.context);
                cuMemcpyDtoH(Pointer.to(result), memory, 4L * count);
              });
      copier.start();
      copier.join(200);
      // While an array is held, the collector either skips this or waits for ever.
      WeakReference<Object> garbage = new WeakReference<>(new Object());
      System.gc();
      assertNull(garbage.get());
      assertTrue(copier.isAlive());
      CudaDouble.release();
      copier.join();
      assertArrayEquals(OnCuda.ramp(count), result);
    }
  }
}
