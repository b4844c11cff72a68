package jcuda.driver;

import dev.ferrogpu.internal.JcudaKernelNatives;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.HostPointers;
import dev.ferrogpu.jcuda.internal.JavaMemory;
import java.nio.ByteBuffer;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/** Lays out a launch's arguments, and refuses those that would make the driver read wild memory. */
final class KernelArguments {
  /** CUDA's limit for all of a kernel's parameters together. */
  private static final int MOST_BYTES = 32764;

  private static final String LIST = "kernelParams";
  private static final String FORM =
      "kernelParams must list a pointer to each argument, as in"
          + " Pointer.to(Pointer.to(devicePointer), Pointer.to(new int[] {n}))";

  private KernelArguments() {}

  /** Returns the address of {@code kernelParams} as a {@code void**}. */
  static long list(Frame frame, @Nullable CUfunction kernel, @Nullable Pointer kernelParams) {
    if (kernelParams == null) {
      return 0;
    }
    int[] sizes = kernel == null ? null : Signatures.parameterSizes(kernel);
    if (!(PointerAccess.memory(kernelParams) instanceof NativePointerObject[] arguments)) {
      return addresses(frame, kernelParams, sizes);
    }
    HostPointers.checkRange(kernelParams, 0, LIST);
    int first = HostPointers.firstIndex(kernelParams, LIST);
    int given = arguments.length - first;
    if (sizes != null && given < sizes.length) {
      throw new IllegalArgumentException(
          "The kernel takes " + sizes.length + " arguments, but kernelParams has " + given);
    }
    int count = sizes == null ? given : sizes.length;
    // The list is followed by a word for each argument.
    long list = frame.reserve(16L * count);
    int start = frame.index(list);
    ByteBuffer room = frame.window();
    for (int i = 0; i < count; i++) {
      NativePointerObject argument = arguments[first + i];
      int size = sizes == null ? -1 : sizes[i];
      int word = 8 * (count + i);
      boolean fits = putWord(room, start + word, argument, size);
      room.putLong(start + 8 * i, fits ? list + word : argument(frame, argument, i, size));
    }
    return list;
  }

  /** Writes an argument that is one number or one device pointer, as nearly all are. */
  private static boolean putWord(
      ByteBuffer room, int index, @Nullable NativePointerObject argument, int size) {
    if (!(argument instanceof Pointer pointer)
        || PointerAccess.offset(pointer) != 0
        || PointerAccess.capacity(pointer) < size) {
      return false;
    }
    Object memory = PointerAccess.memory(pointer);
    if (size == 8
        && memory instanceof NativePointerObject[] list
        && list[0] instanceof Pointer address
        && PointerAccess.memory(address) == null) {
      room.putLong(index, PointerAccess.value(address));
      return true;
    }
    return JavaMemory.putNumber(room, index, memory, size);
  }

  private static long argument(
      Frame frame, @Nullable NativePointerObject argument, int index, int size) {
    if (!(argument instanceof Pointer pointer)
        || (PointerAccess.memory(pointer) == null && !hostCanRead(pointer))) {
      if (size < 0 && PointerAccess.value(argument) == 0) {
        // It may be one of a list that is longer than the kernel's.
        return 0;
      }
      throw new IllegalArgumentException("Argument " + index + " is " + argument + ", but " + FORM);
    }
    if (size < 0) {
      return HostPointers.whole(frame, pointer, MOST_BYTES, false, LIST);
    }
    try {
      return HostPointers.source(frame, pointer, size, "argument");
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Argument " + index + " is for a parameter of " + size + " bytes. " + e.getMessage(), e);
    }
  }

  /** A list that already holds addresses, such as the one that a kernel node gives back. */
  private static long addresses(Frame frame, Pointer list, int @Nullable [] sizes) {
    boolean isList =
        HostPointers.isMovable(list)
            ? PointerAccess.memory(list) instanceof long[]
            : PointerAccess.memory(list) != null || hostCanRead(list);
    if (sizes != null && sizes.length > 0) {
      if (!isList) {
        throw new IllegalArgumentException(FORM);
      }
      HostPointers.checkRange(list, 8L * sizes.length, LIST);
    }
    return HostPointers.whole(frame, list, 8L * MOST_BYTES, false, LIST);
  }

  private static boolean hostCanRead(Pointer pointer) {
    long address = PointerAccess.value(pointer);
    if (address == 0 || PointerAccess.capacity(pointer) >= 0) {
      return address != 0;
    }
    // The runtime API gives device memory as a plain Pointer, so the class alone can't tell.
    return JcudaKernelNatives.hostCanRead(address, !(pointer instanceof CUdeviceptr));
  }

  /** Returns the address of a launch's {@code extra} list. */
  static long packed(Frame frame, @Nullable Pointer extra) {
    if (extra == null) {
      return 0;
    }
    long list = HostPointers.whole(frame, extra, MOST_BYTES, false, "extra");
    if (PointerAccess.memory(extra) instanceof NativePointerObject[] settings) {
      Pointer buffer = null;
      long size = 0;
      int first = HostPointers.firstIndex(extra, "extra");
      for (int i = first;
          i + 1 < settings.length && PointerAccess.value(settings[i]) != 0;
          i += 2) {
        long key = PointerAccess.value(settings[i]);
        if (settings[i + 1] instanceof Pointer value && PointerAccess.memory(value) != null) {
          if (key == PointerAccess.value(JCudaDriver.CU_LAUNCH_PARAM_BUFFER_POINTER)) {
            buffer = value;
          } else if (key == PointerAccess.value(JCudaDriver.CU_LAUNCH_PARAM_BUFFER_SIZE)) {
            size = frame.getLong(frame.getLong(list + 8L * (i + 1 - first)));
          }
        }
      }
      if (buffer != null) {
        HostPointers.checkRange(buffer, size, "the argument buffer in extra");
        if (size > MOST_BYTES) {
          throw new IllegalArgumentException(
              "extra gives " + size + " bytes of arguments, but CUDA's limit is " + MOST_BYTES);
        }
      }
    }
    return list;
  }
}
