package jcuda.driver;

import static jcuda.driver.CopyQueue.SYNCHRONOUS;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.internal.JcudaCopyNatives;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.HostPointers;
import java.nio.Buffer;
import java.util.function.LongToIntFunction;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/**
 * The copies that have a host side. Arrays and direct buffers go through the transfer engine.
 * Native memory is the driver's to judge, so it gets the plain call.
 */
final class CopyCalls {
  // The functions by the numbers that JcudaCopyNatives.shaped knows.
  private static final int COPY_2D = 0;
  private static final int COPY_2D_UNALIGNED = 1;
  private static final int COPY_3D = 2;

  private CopyCalls() {}

  static int cuMemcpyHtoD(CUdeviceptr dstDevice, Pointer srcHost, long byteCount) {
    return flat(true, srcHost, Handles.of(dstDevice, "dstDevice"), byteCount, SYNCHRONOUS);
  }

  static int cuMemcpyDtoH(Pointer dstHost, CUdeviceptr srcDevice, long byteCount) {
    return flat(false, dstHost, Handles.of(srcDevice, "srcDevice"), byteCount, SYNCHRONOUS);
  }

  /** Queues an upload. A Java array has been read when the call returns. */
  static int cuMemcpyHtoDAsync(
      CUdeviceptr dstDevice, Pointer srcHost, long byteCount, @Nullable CUstream hStream) {
    return flat(
        true, srcHost, Handles.of(dstDevice, "dstDevice"), byteCount, CopyQueue.of(hStream));
  }

  /** Queues a download. A Java array has been filled when the call returns. */
  static int cuMemcpyDtoHAsync(
      Pointer dstHost, CUdeviceptr srcDevice, long byteCount, @Nullable CUstream hStream) {
    return flat(
        false, dstHost, Handles.of(srcDevice, "srcDevice"), byteCount, CopyQueue.of(hStream));
  }

  static int cuMemcpyHtoA(CUarray dstArray, long dstOffset, Pointer srcHost, long byteCount) {
    long array = Handles.of(dstArray, "dstArray");
    return plain(
        true,
        srcHost,
        byteCount,
        SYNCHRONOUS,
        host -> DriverNatives.cuMemcpyHtoA(array, dstOffset, host, byteCount));
  }

  static int cuMemcpyAtoH(Pointer dstHost, CUarray srcArray, long srcOffset, long byteCount) {
    long array = Handles.of(srcArray, "srcArray");
    return plain(
        false,
        dstHost,
        byteCount,
        SYNCHRONOUS,
        host -> DriverNatives.cuMemcpyAtoH(host, array, srcOffset, byteCount));
  }

  /** Queues an upload to a CUDA array. With a Java array, the call waits for it. */
  static int cuMemcpyHtoAAsync(
      CUarray dstArray,
      long dstOffset,
      Pointer srcHost,
      long byteCount,
      @Nullable CUstream hStream) {
    long array = Handles.of(dstArray, "dstArray");
    CopyQueue queue = CopyQueue.of(hStream);
    return plain(
        true,
        srcHost,
        byteCount,
        queue,
        host -> DriverNatives.cuMemcpyHtoAAsync(array, dstOffset, host, byteCount, queue.stream()));
  }

  /** Queues a download from a CUDA array. With a Java array, the call waits for it. */
  static int cuMemcpyAtoHAsync(
      Pointer dstHost,
      CUarray srcArray,
      long srcOffset,
      long byteCount,
      @Nullable CUstream hStream) {
    long array = Handles.of(srcArray, "srcArray");
    CopyQueue queue = CopyQueue.of(hStream);
    return plain(
        false,
        dstHost,
        byteCount,
        queue,
        host -> DriverNatives.cuMemcpyAtoHAsync(host, array, srcOffset, byteCount, queue.stream()));
  }

  static int cuMemcpy2D(CUDA_MEMCPY2D pCopy) {
    try (Frame frame = Frame.open()) {
      return ShapedCopy.of(frame, pCopy).run(COPY_2D, SYNCHRONOUS, DriverNatives::cuMemcpy2D);
    }
  }

  static int cuMemcpy2DUnaligned(CUDA_MEMCPY2D pCopy) {
    try (Frame frame = Frame.open()) {
      return ShapedCopy.of(frame, pCopy)
          .run(COPY_2D_UNALIGNED, SYNCHRONOUS, DriverNatives::cuMemcpy2DUnaligned);
    }
  }

  /** Queues a 2D copy. A Java array has been read or filled when the call returns. */
  static int cuMemcpy2DAsync(CUDA_MEMCPY2D pCopy, @Nullable CUstream hStream) {
    CopyQueue queue = CopyQueue.of(hStream);
    try (Frame frame = Frame.open()) {
      return ShapedCopy.of(frame, pCopy)
          .run(COPY_2D, queue, copy -> DriverNatives.cuMemcpy2DAsync(copy, queue.stream()));
    }
  }

  static int cuMemcpy3D(CUDA_MEMCPY3D pCopy) {
    try (Frame frame = Frame.open()) {
      return ShapedCopy.of(frame, pCopy).run(COPY_3D, SYNCHRONOUS, DriverNatives::cuMemcpy3D);
    }
  }

  /** Queues a 3D copy. A Java array has been read or filled when the call returns. */
  static int cuMemcpy3DAsync(CUDA_MEMCPY3D pCopy, @Nullable CUstream hStream) {
    CopyQueue queue = CopyQueue.of(hStream);
    try (Frame frame = Frame.open()) {
      return ShapedCopy.of(frame, pCopy)
          .run(COPY_3D, queue, copy -> DriverNatives.cuMemcpy3DAsync(copy, queue.stream()));
    }
  }

  static int cuMemcpy3DPeer(CUDA_MEMCPY3D_PEER pCopy) {
    try (Frame frame = Frame.open()) {
      return ShapedCopy.of(frame, pCopy).plain(SYNCHRONOUS, DriverNatives::cuMemcpy3DPeer);
    }
  }

  /** Queues a 3D copy between contexts. With a Java array, the call waits for it. */
  static int cuMemcpy3DPeerAsync(CUDA_MEMCPY3D_PEER pCopy, @Nullable CUstream hStream) {
    CopyQueue queue = CopyQueue.of(hStream);
    try (Frame frame = Frame.open()) {
      return ShapedCopy.of(frame, pCopy)
          .plain(queue, copy -> DriverNatives.cuMemcpy3DPeerAsync(copy, queue.stream()));
    }
  }

  private static int flat(boolean upload, Pointer host, long device, long bytes, CopyQueue queue) {
    check(upload, host, bytes);
    Object memory = CopyQueue.engineMemory(host);
    if (memory != null && bytes > 0) {
      return JcudaCopyNatives.flat(
          upload,
          memory,
          memory instanceof Buffer,
          PointerAccess.offset(host),
          bytes,
          device,
          queue.asynchronous(),
          queue.stream());
    }
    if (memory == null && !HostPointers.isMovable(host)) {
      return driverCopy(upload, PointerAccess.value(host), device, bytes, queue);
    }
    return plain(
        upload, host, bytes, queue, address -> driverCopy(upload, address, device, bytes, queue));
  }

  private static int driverCopy(
      boolean upload, long host, long device, long bytes, CopyQueue queue) {
    if (queue.asynchronous()) {
      return upload
          ? DriverNatives.cuMemcpyHtoDAsync(device, host, bytes, queue.stream())
          : DriverNatives.cuMemcpyDtoHAsync(host, device, bytes, queue.stream());
    }
    return upload
        ? DriverNatives.cuMemcpyHtoD(device, host, bytes)
        : DriverNatives.cuMemcpyDtoH(host, device, bytes);
  }

  /** Makes the driver's own call, with a copy in a frame standing in for a Java array or list. */
  private static int plain(
      boolean upload, Pointer host, long bytes, CopyQueue queue, LongToIntFunction call) {
    try (Frame frame = Frame.open()) {
      long address =
          upload
              ? HostPointers.source(frame, host, bytes, "srcHost")
              : HostPointers.destination(frame, host, bytes, "dstHost");
      int code =
          HostPointers.isMovable(host)
              ? queue.finish(() -> call.applyAsInt(address))
              : call.applyAsInt(address);
      if (code == CUresult.CUDA_SUCCESS) {
        frame.deliver();
      }
      return code;
    }
  }

  private static void check(boolean upload, Pointer host, long bytes) {
    HostPointers.checkRange(host, bytes, upload ? "srcHost" : "dstHost");
    if (!upload) {
      HostPointers.checkWritable(host, "dstHost");
    }
  }
}
