package jcuda.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_FLOAT;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_ARRAY;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.JCudaDriver.cuArray3DCreate;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;

/**
 * A test of calls' effects on a real CUDA device, with exceptions enabled. Each class has a context
 * of its own, whose end frees what its tests made.
 */
public abstract class OnCuda {
  protected static final CUdevice device = new CUdevice();
  protected static final CUcontext context = new CUcontext();
  protected static final CUmodule module = new CUmodule();

  @BeforeEach
  void enterContext() {
    assumeCuda();
    JCudaDriver.setExceptionsEnabled(true);
    if (isNull(context)) {
      createContext();
    }
    cuCtxSetCurrent(context);
  }

  @AfterAll
  static void destroyContext() {
    if (!isNull(context)) {
      CUcontext ended = PointerAccess.of(new CUcontext(), PointerAccess.value(context));
      PointerAccess.set(context, 0);
      cuCtxDestroy(ended);
      cuCtxSetCurrent(context);
    }
  }

  /** Skips the test if there is no device, or fails it where a GPU is required. */
  protected static void assumeCuda() {
    String problem;
    try {
      JCudaDriver.setExceptionsEnabled(true);
      cuInit(0);
      return;
    } catch (UnsatisfiedLinkError | CudaException e) {
      problem = "no CUDA device: " + e.getMessage();
    }
    assertFalse(Boolean.getBoolean("ferrogpu.test.requireGpu"), problem);
    assumeTrue(false, problem);
  }

  /** Makes the context and loads the module. A test in a child JVM calls this itself. */
  protected static void createContext() {
    JCudaDriver.setExceptionsEnabled(true);
    cuInit(0);
    cuDeviceGet(device, 0);
    cuCtxCreate(context, 0, device);
    cuModuleLoadData(module, resource("kernels.ptx"));
  }

  protected static String resource(String name) {
    try (InputStream in = Objects.requireNonNull(OnCuda.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  protected static boolean isNull(NativePointerObject handle) {
    return PointerAccess.value(handle) == 0;
  }

  /** Returns {@code result} once {@code call} has filled it in. */
  protected static <T> T made(T result, Consumer<T> call) {
    call.accept(result);
    return result;
  }

  protected static int intOf(Consumer<int[]> call) {
    return made(new int[] {-77}, call)[0];
  }

  protected static long longOf(Consumer<long[]> call) {
    return made(new long[] {-77}, call)[0];
  }

  /** Returns the code of a call that may fail. */
  protected static int codeOf(IntSupplier call) {
    JCudaDriver.setExceptionsEnabled(false);
    try {
      return call.getAsInt();
    } finally {
      JCudaDriver.setExceptionsEnabled(true);
    }
  }

  protected static void assertCode(int expected, IntSupplier call) {
    assertEquals(CUresult.stringFor(expected), CUresult.stringFor(codeOf(call)));
  }

  protected static int attribute(int attribute) {
    return intOf(out -> cuDeviceGetAttribute(out, attribute, device));
  }

  protected static CUfunction kernel(String name) {
    return kernel(module, name);
  }

  protected static CUfunction kernel(CUmodule from, String name) {
    return made(new CUfunction(), f -> cuModuleGetFunction(f, from, name));
  }

  protected static CUstream stream() {
    return made(new CUstream(), s -> cuStreamCreate(s, 0));
  }

  protected static CUevent event() {
    return made(new CUevent(), e -> cuEventCreate(e, 0));
  }

  protected static CUdeviceptr allocate(long bytes) {
    return made(new CUdeviceptr(), d -> cuMemAlloc(d, bytes));
  }

  protected static CUdeviceptr upload(int... values) {
    CUdeviceptr memory = allocate(4L * values.length);
    cuMemcpyHtoD(memory, Pointer.to(values), 4L * values.length);
    return memory;
  }

  protected static int[] download(CUdeviceptr memory, int count) {
    return made(new int[count], values -> cuMemcpyDtoH(Pointer.to(values), memory, 4L * count));
  }

  protected static void assertHolds(CUdeviceptr memory, int... expected) {
    assertArrayEquals(expected, download(memory, expected.length));
  }

  protected static int[] ramp(int count) {
    return IntStream.rangeClosed(1, count).toArray();
  }

  protected static Pointer of(int value) {
    return Pointer.to(new int[] {value});
  }

  protected static Pointer ofFloat(float value) {
    return Pointer.to(new float[] {value});
  }

  /** The arguments with which {@code mix} makes the first int of {@code x} into 4 x + add. */
  protected static Pointer mixArguments(CUdeviceptr x, int add) {
    return Pointer.to(Pointer.to(x), Pointer.to(x), of(1), of(add));
  }

  protected static int launch(CUfunction kernel, @Nullable CUstream stream, Pointer arguments) {
    return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, null);
  }

  protected static void assertMixWorks(CUfunction mix) {
    CUdeviceptr x = upload(10);
    launch(mix, null, mixArguments(x, 2));
    assertHolds(x, 42);
  }

  protected static void spin(@Nullable CUstream stream, int milliseconds) {
    launch(kernel("spin"), stream, Pointer.to(of(milliseconds)));
  }

  protected static CUDA_ARRAY3D_DESCRIPTOR floats(long width, long height, long depth, int flags) {
    CUDA_ARRAY3D_DESCRIPTOR shape = new CUDA_ARRAY3D_DESCRIPTOR();
    shape.Width = width;
    shape.Height = height;
    shape.Depth = depth;
    shape.Format = CU_AD_FORMAT_FLOAT;
    shape.NumChannels = 1;
    shape.Flags = flags;
    return shape;
  }

  protected static CUarray array(CUDA_ARRAY3D_DESCRIPTOR shape) {
    return made(new CUarray(), array -> cuArray3DCreate(array, shape));
  }

  /** Describes a copy of rows without padding from the host to a CUDA array. */
  protected static CUDA_MEMCPY2D toArray(Pointer host, CUarray array, long rowBytes, long rows) {
    CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = host;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    copy.srcPitch = copy.WidthInBytes = rowBytes;
    copy.Height = rows;
    return copy;
  }

  /** Returns the bits of the first {@code count} texels of a 2D array's first row. */
  protected static int[] firstRow(CUarray array, int count) {
    int[] row = new int[count];
    CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = array;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = Pointer.to(row);
    copy.dstPitch = copy.WidthInBytes = 4L * count;
    copy.Height = 1;
    cuMemcpy2D(copy);
    return row;
  }

  protected static ByteBuffer direct(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }
}
