package dev.ferrogpu.jcuda.libraries;

import jcuda.NativePointerObject;
import jcuda.PointerAccess;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasPointerMode;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparsePointerMode;
import org.jspecify.annotations.Nullable;

/**
 * Whether a handle's scalars, or a generator's results, lie on the host or on the device.
 *
 * <p>A note on the Java object spares most calls a question to the library. It is only a hint,
 * since the mode may have been set through another object or by other native code. So the library
 * is asked before a call is refused.
 */
public final class PointerModes {
  private enum Mode {
    HOST,
    DEVICE
  }

  private PointerModes() {}

  /** Notes the mode that {@code handle} has just been given. */
  public static void note(NativePointerObject handle, boolean onDevice) {
    PointerAccess.setNote(handle, onDevice ? Mode.DEVICE : Mode.HOST);
  }

  /** Returns what the note says, without a call to the library. */
  static boolean seemsOnDevice(@Nullable NativePointerObject handle) {
    return handle != null && PointerAccess.note(handle) == Mode.DEVICE;
  }

  /** Returns whether the mode is the device's for certain. */
  public static boolean isOnDevice(@Nullable NativePointerObject handle) {
    return ask(handle) == Mode.DEVICE;
  }

  /** Returns whether the mode is the host's for certain. */
  static boolean isOnHost(@Nullable NativePointerObject handle) {
    return ask(handle) == Mode.HOST;
  }

  /** cuRAND can't be asked, so a generator that was made through another object has no mode. */
  private static @Nullable Mode ask(@Nullable NativePointerObject handle) {
    int[] mode = new int[1];
    if (handle instanceof cublasHandle blas && JCublas2.cublasGetPointerMode(blas, mode) == 0) {
      note(blas, mode[0] == cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE);
    } else if (handle instanceof cusparseHandle sparse
        && JCusparse.cusparseGetPointerMode(sparse, mode) == 0) {
      note(sparse, mode[0] == cusparsePointerMode.CUSPARSE_POINTER_MODE_DEVICE);
    }
    return handle != null && PointerAccess.note(handle) instanceof Mode noted ? noted : null;
  }
}
