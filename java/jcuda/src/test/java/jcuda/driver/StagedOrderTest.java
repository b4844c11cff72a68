package jcuda.driver;

import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamQuery;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.Tags;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import jcuda.Pointer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Copies with arrays and pageable buffers are staged; those with pinned memory are the driver's
 * plain calls. Each scenario must give the same bytes and codes with all three.
 */
@Tag(Tags.UNCHECKED_JNI)
class StagedOrderTest extends OnCuda {
  private static final int[] COUNTS = {250, 75_001, 2_300_003};

  private record Host(Pointer pointer, IntBuffer ints) {
    int count() {
      return ints.capacity();
    }

    long bytes() {
      return 4L * count();
    }

    Host holding(int salt) {
      for (int i = 0; i < count(); i++) {
        ints.put(i, 31 * i + salt);
      }
      return this;
    }
  }

  private static Host pinned(int count) {
    Pointer pointer = made(new Pointer(), p -> cuMemAllocHost(p, 4L * count));
    ByteBuffer bytes = pointer.getByteBuffer(0, 4L * count);
    return new Host(pointer, bytes.order(ByteOrder.nativeOrder()).asIntBuffer());
  }

  private static List<Host> staged(int count) {
    int[] array = new int[count];
    ByteBuffer buffer = direct(4 * count);
    return List.of(
        new Host(Pointer.to(array), IntBuffer.wrap(array)),
        new Host(Pointer.to(buffer), buffer.asIntBuffer()));
  }

  private static void assertAsPlain(Function<Host, Object> scenario) {
    for (int count : COUNTS) {
      Object expected = scenario.apply(pinned(count));
      for (Host host : staged(count)) {
        assertEquals(expected, scenario.apply(host), count + " ints in " + host.ints());
      }
    }
  }

  private static CUstream nonBlocking() {
    return made(new CUstream(), s -> cuStreamCreate(s, CU_STREAM_NON_BLOCKING));
  }

  /** Queues {@code to[i] = 3 * to[i] + from[i] + 1}. */
  private static void mix(@Nullable CUstream stream, CUdeviceptr to, CUdeviceptr from, int count) {
    Pointer arguments = Pointer.to(Pointer.to(to), Pointer.to(from), of(count), of(1));
    cuLaunchKernel(kernel("mix"), count / 256 + 1, 1, 1, 256, 1, 1, 0, stream, arguments, null);
  }

  @Test
  void synchronousCopiesKeepOrderWithBlockingStreams() {
    assertAsPlain(
        host -> {
          CUstream stream = stream();
          CUdeviceptr x = allocate(host.bytes());
          CUdeviceptr sum = upload(new int[host.count()]);
          cuMemcpyHtoD(x, host.holding(1).pointer(), host.bytes());
          spin(stream, 10);
          mix(stream, sum, x, host.count());
          // It must not overtake the kernel that has yet to read x, nor lag behind the next.
          cuMemcpyHtoD(x, host.holding(2).pointer(), host.bytes());
          host.holding(3);
          spin(stream, 10);
          mix(stream, sum, x, host.count());
          cuMemcpyDtoH(host.pointer(), sum, host.bytes());
          assertEquals(3 * (1 + 1) + 2 + 1, host.ints().get(0));
          return host.ints();
        });
  }

  /** The plain upload has written these kinds of memory when it returns. */
  @Test
  void aSynchronousUploadHasArrivedWhereCudaPromisesThat() {
    int bytes = 1 << 20;
    CUdeviceptr managed =
        made(
            new CUdeviceptr(),
            p -> JCudaDriver.cuMemAllocManaged(p, bytes, CUmemAttach_flags.CU_MEM_ATTACH_HOST));
    IntBuffer managedInts = managed.getByteBuffer(0, bytes).asIntBuffer();
    assertArrives("managed memory", managed, managedInts::get);

    Host host = pinned(bytes / 4);
    CUdeviceptr mapped =
        made(new CUdeviceptr(), p -> JCudaDriver.cuMemHostGetDevicePointer(p, host.pointer(), 0));
    assertArrives("mapped memory", mapped, host.ints()::get);

    CUdeviceptr strict = allocate(bytes);
    JCudaDriver.cuPointerSetAttribute(
        of(1), CUpointer_attribute.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, strict);
    assertArrives("a SYNC_MEMOPS pointer", strict, unorderedReader(strict));

    int syncMemops = 0x80;
    CUcontext strictContext =
        made(new CUcontext(), c -> JCudaDriver.cuCtxCreate(c, syncMemops, device));
    try {
      CUdeviceptr plain = allocate(bytes);
      assertArrives("a SYNC_MEMOPS context", plain, unorderedReader(plain));
    } finally {
      JCudaDriver.cuCtxDestroy(strictContext);
    }
  }

  /** Reads an int on a stream that doesn't wait for the default one. */
  private static IntUnaryOperator unorderedReader(CUdeviceptr memory) {
    CUstream stream = nonBlocking();
    Host probe = pinned(1);
    return index -> {
      cuMemcpyDtoHAsync(probe.pointer(), memory.withByteOffset(4L * index), 4, stream);
      cuStreamSynchronize(stream);
      return probe.ints().get(0);
    };
  }

  private static void assertArrives(String what, CUdeviceptr to, IntUnaryOperator reader) {
    for (int count : new int[] {256, 16 << 10, 192 << 10}) {
      int[] values = new int[count];
      for (int round = 1; round <= 20; round++) {
        values[count - 1] = count + round;
        cuMemcpyHtoD(to, Pointer.to(values), 4L * count);
        assertEquals(count + round, reader.applyAsInt(count - 1), count + " ints to " + what);
      }
    }
  }

  @Test
  void asynchronousCopiesKeepTheirStreamsOrder() {
    assertAsPlain(
        host -> {
          CUstream stream = nonBlocking();
          CUdeviceptr x = upload(new int[host.count()]);
          CUdeviceptr sum = upload(new int[host.count()]);
          cuCtxSynchronize();
          spin(stream, 10);
          mix(stream, sum, x, host.count());
          cuMemcpyHtoDAsync(x, host.holding(5).pointer(), host.bytes(), stream);
          mix(stream, sum, x, host.count());
          cuMemcpyDtoHAsync(host.pointer(), sum, host.bytes(), stream);
          mix(stream, sum, x, host.count());
          cuStreamSynchronize(stream);
          assertEquals(3 * 1 + 5 + 1, host.ints().get(0));
          return host.ints();
        });
  }

  @Test
  void aBusyNonBlockingStreamHoldsUpNoCopy() {
    List<Host> hosts = new ArrayList<>();
    for (int count : COUNTS) {
      hosts.addAll(staged(count));
    }
    hosts.forEach(host -> host.holding(7));
    CUdeviceptr x = allocate(4L * COUNTS[2]);
    CUstream busy = nonBlocking();
    spin(busy, 1500);
    for (Host host : hosts) {
      cuMemcpyHtoD(x, host.pointer(), host.bytes());
      host.ints().put(host.count() - 1, 0);
      cuMemcpyDtoH(host.pointer(), x, host.bytes());
      assertEquals(31 * (host.count() - 1) + 7, host.ints().get(host.count() - 1));
    }
    assertCode(CUresult.CUDA_ERROR_NOT_READY, () -> cuStreamQuery(busy));
    cuCtxSynchronize();
  }

  /** The copy's code, and whether the capture survived it. */
  private static List<Integer> duringCapture(CUstream capturing, int mode, IntSupplier copy) {
    cuStreamBeginCapture(capturing, mode);
    int code = codeOf(copy);
    CUgraph graph = new CUgraph();
    int end = codeOf(() -> cuStreamEndCapture(capturing, graph));
    if (end == 0) {
      cuGraphDestroy(graph);
    }
    cuCtxSynchronize();
    return List.of(code, end);
  }

  @Test
  void copiesBesideACaptureGiveThePlainCallsCodes() {
    assertAsPlain(
        host -> {
          CUdeviceptr x = allocate(host.bytes());
          CUstream other = nonBlocking();
          List<Object> results = new ArrayList<>();
          for (CUstream capturing : List.of(stream(), nonBlocking())) {
            for (int mode = 0; mode < 3; mode++) {
              Pointer pointer = host.holding(mode).pointer();
              for (IntSupplier copy :
                  List.<IntSupplier>of(
                      () -> cuMemcpyHtoDAsync(x, pointer, host.bytes(), other),
                      () -> cuMemcpyHtoD(x, pointer, host.bytes()),
                      () -> cuMemcpyDtoHAsync(pointer, x, host.bytes(), other),
                      () -> cuMemcpyDtoH(pointer, x, host.bytes()))) {
                results.add(duringCapture(capturing, mode, copy));
              }
              results.add(host.ints().get(host.count() - 1));
            }
          }
          return results;
        });
  }

  @Test
  void aCapturedCopyWithABufferReadsItAtEachReplay() {
    for (int count : COUNTS) {
      Host host = staged(count).get(1);
      CUdeviceptr x = allocate(host.bytes());
      CUstream stream = stream();
      CUgraph graph = new CUgraph();
      CUgraphExec exec = new CUgraphExec();
      cuStreamBeginCapture(stream, 0);
      cuMemcpyHtoDAsync(x, host.holding(1).pointer(), host.bytes(), stream);
      cuStreamEndCapture(stream, graph);
      JCudaDriver.cuGraphInstantiate(exec, graph, 0);
      host.holding(2);
      JCudaDriver.cuGraphLaunch(exec, stream);
      assertEquals(host.ints(), IntBuffer.wrap(download(x, count)));
    }
  }

  @Test
  void anInterruptedThreadCopiesAsAnyOther() {
    int[] values = ramp(COUNTS[2]);
    Thread.currentThread().interrupt();
    try {
      spin(null, 100);
      assertArrayEquals(values, download(upload(values), values.length));
    } finally {
      assertTrue(Thread.interrupted());
    }
  }
}
