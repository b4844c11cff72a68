package jcuda.driver;

import dev.ferrogpu.internal.JcudaKernelNatives;
import dev.ferrogpu.internal.JcudaNatives;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of a kernel's parameters, which its handle remembers. A driver for CUDA 12.4 or newer
 * tells them at the first launch. With an older one, they are read from the module's image.
 */
final class Signatures {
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
    for (Object kernel : JcudaKernelNatives.parametersIn(address, bytes)) {
      Object[] facts = (Object[]) kernel;
      bySymbol.put((String) facts[0], sizes((long[]) facts[1]));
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
  static int @Nullable [] parameterSizes(CUfunction kernel) {
    Object note = PointerAccess.note(kernel);
    if (note == null) {
      // Null after a failure that may pass, so that the next launch asks again.
      note = JcudaKernelNatives.parameters(PointerAccess.value(kernel));
      note = note instanceof long[] sizes ? sizes(sizes) : note;
      PointerAccess.setNote(kernel, note);
    }
    return note instanceof int[] sizes ? sizes : null;
  }

  private static int[] sizes(long[] sizes) {
    return LongStream.of(sizes).mapToInt(size -> (int) size).toArray();
  }
}
