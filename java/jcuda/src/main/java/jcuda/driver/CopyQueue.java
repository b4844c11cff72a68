package jcuda.driver;

import static jcuda.driver.CUresult.CUDA_SUCCESS;

import dev.ferrogpu.internal.DriverNatives;
import java.util.function.IntSupplier;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/** Where a copy runs: on a stream, or as one of the synchronous calls. */
record CopyQueue(boolean asynchronous, long stream) {
  static final CopyQueue SYNCHRONOUS = new CopyQueue(false, 0);

  static CopyQueue of(@Nullable CUstream stream) {
    return new CopyQueue(true, PointerAccess.value(stream));
  }

  /**
   * Returns the array or direct buffer that the transfer engine would copy, or null for neither.
   */
  static @Nullable Object engineMemory(Pointer host) {
    Object memory = PointerAccess.memory(host);
    return memory instanceof NativePointerObject[] ? null : memory;
  }

  /** Runs a copy to its end, because the frame that holds its host side ends with the call. */
  int finish(IntSupplier copy) {
    if (!asynchronous) {
      return copy.getAsInt();
    }
    long capture = DriverNatives.cuStreamIsCapturing(stream);
    if ((int) capture == CUDA_SUCCESS
        && capture >> 32 != CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_NONE) {
      return CUresult.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    int code = copy.getAsInt();
    return code == CUDA_SUCCESS ? DriverNatives.cuStreamSynchronize(stream) : code;
  }
}
