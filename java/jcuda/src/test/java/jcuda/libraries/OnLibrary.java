package jcuda.libraries;

import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.ferrogpu.testkit.Oracles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test of one library's results on a real CUDA device, with exceptions enabled. */
abstract class OnLibrary {
  final Random random = new Random(7);
  private final Queue<Runnable> cleanUps = new ConcurrentLinkedQueue<>();

  /** Enables the library's exceptions, and makes a first call to it. */
  abstract void start();

  @BeforeEach
  void needDeviceAndLibrary() {
    JCuda.setExceptionsEnabled(true);
    try {
      cudaDeviceSynchronize();
    } catch (UnsatisfiedLinkError | CudaException e) {
      assertFalse(Boolean.getBoolean("ferrogpu.test.requireGpu"), e.getMessage());
      abort("no CUDA device: " + e.getMessage());
    }
    try {
      start();
    } catch (UnsatisfiedLinkError e) {
      Oracles.require(false, "the library (" + e.getMessage() + ")");
    }
  }

  @AfterEach
  void cleanUp() {
    cleanUps.forEach(Runnable::run);
  }

  /** Returns {@code handle} once it is made, and destroys it after the test. */
  <T> T made(T handle, Consumer<T> create, Consumer<T> destroy) {
    create.accept(handle);
    cleanUps.add(() -> destroy.accept(handle));
    return handle;
  }

  /** Calls the method of this name, since one test serves all precisions. */
  static Object call(Class<?> api, String name, Object... arguments) {
    Method method =
        Stream.of(api.getMethods())
            .filter(it -> it.getName().equals(name))
            .findFirst()
            .orElseThrow(() -> new AssertionError("no " + name));
    try {
      return method.invoke(null, arguments);
    } catch (InvocationTargetException e) {
      throw new AssertionError(name + ": " + e.getCause(), e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError(name, e);
    }
  }

  Matrix random(Precision p, int rows, int cols) {
    return Matrix.random(random, p.complex, rows, cols);
  }

  Pointer allocate(long bytes) {
    return made(new Pointer(), it -> cudaMalloc(it, Math.max(bytes, 1)), JCuda::cudaFree);
  }

  /** Returns a copy on the device of a whole array or list of pointers. */
  Pointer upload(Pointer host) {
    long bytes = PointerAccess.capacity(host);
    Pointer device = allocate(bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    return device;
  }

  Pointer upload(Precision p, Matrix matrix) {
    return upload(p.inArray(matrix));
  }

  /** Reads a Java array or device memory. */
  static ByteBuffer bytes(Pointer from, int count) {
    if (PointerAccess.memory(from) instanceof byte[] array) {
      return ByteBuffer.wrap(array).order(ByteOrder.nativeOrder());
    }
    byte[] array = new byte[count];
    cudaMemcpy(Pointer.to(array), from, count, cudaMemcpyDeviceToHost);
    return bytes(Pointer.to(array), count);
  }

  static Matrix download(Precision p, Pointer from, int rows, int cols) {
    return p.read(bytes(from, rows * cols * p.bytes), rows, cols);
  }

  static int[] ints(Pointer from, int count) {
    int[] values = new int[count];
    bytes(from, count * Integer.BYTES).asIntBuffer().get(values);
    return values;
  }

  static void assertHolds(Precision p, Matrix expected, Pointer actual) {
    p.assertClose(expected, download(p, actual, expected.rows, expected.cols));
  }
}
