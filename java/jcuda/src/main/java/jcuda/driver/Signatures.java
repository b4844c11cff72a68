package jcuda.driver;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.internal.JcudaImageNatives;
import dev.ferrogpu.internal.JcudaNatives;
import dev.ferrogpu.jcuda.internal.Frame;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of a kernel's parameters, which its handle remembers. A driver for CUDA 12.4 or newer
 * tells them at the first launch. With an older one, they are read from the module's image.
 */
final class Signatures {
  private static final Object UNKNOWN = new Object();

  private record OfModule(Map<String, int[]> bySymbol) {}

  private Signatures() {}

  static boolean driverTells() {
    return JcudaNatives.whyMissing("cuFuncGetParamInfo") == null;
  }

  /** Notes the kernels of a module that has just been loaded from the image at {@code address}. */
  static void readImage(CUmodule module, long address, long bytes) {
    if (driverTells()) {
      return;
    }
    Map<String, int[]> bySymbol = new HashMap<>();
    for (Object kernel : JcudaImageNatives.parameterSizes(address, bytes)) {
      Object[] facts = (Object[]) kernel;
      bySymbol.put(
          (String) facts[0],
          LongStream.of((long[]) facts[1]).mapToInt(size -> (int) size).toArray());
    }
    PointerAccess.setNote(module, new OfModule(bySymbol));
  }

  /** Gives a kernel what {@link #readImage} found for it. */
  static void pass(CUmodule module, String symbol, CUfunction kernel) {
    if (PointerAccess.note(module) instanceof OfModule known) {
      PointerAccess.setNote(kernel, known.bySymbol().get(symbol));
    }
  }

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
