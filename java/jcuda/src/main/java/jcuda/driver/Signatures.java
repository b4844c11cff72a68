package jcuda.driver;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.jcuda.internal.Frame;
import java.util.stream.IntStream;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/** The sizes of a kernel's parameters, which its handle remembers from the first launch on. */
final class Signatures {
  private static final Object UNKNOWN = new Object();

  private Signatures() {}

  /** Returns the size in bytes of each parameter, or null if they are not known. */
  static int @Nullable [] parameterSizes(Frame frame, CUfunction kernel) {
    Object note = PointerAccess.note(kernel);
    if (note == null) {
      note = ask(frame, PointerAccess.value(kernel));
      PointerAccess.setNote(kernel, note);
    }
    return note instanceof int[] sizes ? sizes : null;
  }

  /** Returns null after a failure that may pass, such as having no context yet. */
  private static @Nullable Object ask(Frame frame, long kernel) {
    if (kernel == 0) {
      return null;
    }
    long offset = frame.allocate(8);
    long size = frame.allocate(8);
    IntStream.Builder sizes = IntStream.builder();
    for (int index = 0; ; index++) {
      switch (DriverNatives.cuFuncGetParamInfo(kernel, index, offset, size)) {
        case CUresult.CUDA_SUCCESS -> sizes.add(frame.getInt(size));
        case CUresult.CUDA_ERROR_INVALID_VALUE -> {
          return sizes.build().toArray();
        }
        case CUresult.CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER, CUresult.CUDA_ERROR_NOT_SUPPORTED -> {
          return UNKNOWN;
        }
        default -> {
          return null;
        }
      }
    }
  }
}
