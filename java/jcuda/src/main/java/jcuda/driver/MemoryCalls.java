package jcuda.driver;

import static jcuda.driver.CUresult.CUDA_SUCCESS;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.HostPointers;
import dev.ferrogpu.jcuda.internal.Lists;
import java.util.function.LongToIntFunction;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** Host allocations, shared handles and the attributes of addresses. */
final class MemoryCalls {
  /** No attribute of a pointer, and no shareable handle, is larger. */
  private static final int LARGEST_VALUE = 64;

  private MemoryCalls() {}

  /** Allocates pinned host memory, which {@link Pointer#getByteBuffer()} then shows. */
  static int cuMemAllocHost(Pointer pointer, long bytesize) {
    return allocateVisible(
        pointer, "pointer", bytesize, slot -> DriverNatives.cuMemAllocHost(slot, bytesize));
  }

  /** Allocates pinned host memory, which {@link Pointer#getByteBuffer()} then shows. */
  static int cuMemHostAlloc(Pointer pp, long bytes, int flags) {
    return allocateVisible(
        pp, "pp", bytes, slot -> DriverNatives.cuMemHostAlloc(slot, bytes, flags));
  }

  /** Allocates managed memory, which {@link Pointer#getByteBuffer()} then shows. */
  static int cuMemAllocManaged(CUdeviceptr dptr, long bytesize, int flags) {
    return allocateVisible(
        dptr, "dptr", bytesize, slot -> DriverNatives.cuMemAllocManaged(slot, bytesize, flags));
  }

  private static int allocateVisible(
      Pointer pointer, String name, long bytes, LongToIntFunction call) {
    try (Frame frame = Frame.open()) {
      int code = Handles.receive(frame, pointer, name, call);
      if (code == CUDA_SUCCESS) {
        PointerAccess.setHostAllocation(pointer, PointerAccess.value(pointer), bytes);
      }
      return code;
    }
  }

  /** Pins native memory or a direct buffer. Keep the buffer reachable until it is unregistered. */
  static int cuMemHostRegister(Pointer p, long bytesize, int flags) {
    HostPointers.checkRange(p, bytesize, "p");
    try (Frame frame = Frame.open()) {
      return DriverNatives.cuMemHostRegister(HostPointers.fixed(frame, p, "p"), bytesize, flags);
    }
  }

  /**
   * Exports memory as a handle of the operating system. It is written to the array or buffer that
   * {@code shareableHandle} points to; a plain {@code new Pointer()} takes it as its own value.
   */
  static int cuMemExportToShareableHandle(
      Pointer shareableHandle, CUmemGenericAllocationHandle handle, int handleType, long flags) {
    long memory = Handles.of(handle, "handle");
    boolean plain =
        PointerAccess.memory(Checks.present(shareableHandle, "shareableHandle")) == null;
    try (Frame frame = Frame.open()) {
      Pointer target = plain ? Pointer.to(shareableHandle) : shareableHandle;
      long address = result(frame, target, "shareableHandle");
      return delivered(
          frame, DriverNatives.cuMemExportToShareableHandle(address, memory, handleType, flags));
    }
  }

  /**
   * Imports memory from a handle in either form that {@link #cuMemExportToShareableHandle} gives.
   */
  static int cuMemImportFromShareableHandle(
      CUmemGenericAllocationHandle handle, Pointer osHandle, int shHandleType) {
    try (Frame frame = Frame.open()) {
      long address = HostPointers.whole(frame, osHandle, LARGEST_VALUE, false, "osHandle");
      boolean inMemory =
          PointerAccess.memory(osHandle) != null
              && shHandleType <= CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_WIN32_KMT;
      // Descriptors and Windows handles go by value. Larger kinds go by address.
      long value = inMemory ? frame.getLong(address) : address;
      return Handles.receive(
          frame,
          handle,
          "handle",
          slot -> DriverNatives.cuMemImportFromShareableHandle(slot, value, shHandleType));
    }
  }

  /** Writes a {@link CUpointer_attribute} to {@code data}, such as {@code Pointer.to(context)}. */
  static int cuPointerGetAttribute(Pointer data, int attribute, CUdeviceptr ptr) {
    long address = Handles.of(ptr, "ptr");
    try (Frame frame = Frame.open()) {
      return delivered(
          frame,
          DriverNatives.cuPointerGetAttribute(result(frame, data, "data"), attribute, address));
    }
  }

  /**
   * Writes each {@link CUpointer_attribute} through the matching pointer that {@code data} lists.
   */
  static int cuPointerGetAttributes(
      int numAttributes, int[] attributes, Pointer data, CUdeviceptr ptr) {
    long address = Handles.of(ptr, "ptr");
    HostPointers.checkRange(data, 8L * numAttributes, "data");
    try (Frame frame = Frame.open()) {
      long keys = Lists.numbers(frame, attributes, numAttributes, "attributes");
      return delivered(
          frame,
          DriverNatives.cuPointerGetAttributes(
              numAttributes, keys, result(frame, data, "data"), address));
    }
  }

  static int cuPointerSetAttribute(Pointer value, int attribute, CUdeviceptr ptr) {
    long address = Handles.of(ptr, "ptr");
    try (Frame frame = Frame.open()) {
      return DriverNatives.cuPointerSetAttribute(
          HostPointers.whole(frame, value, LARGEST_VALUE, false, "value"), attribute, address);
    }
  }

  /** Writes {@code dataSizes[i]} bytes of each {@link CUmem_range_attribute} to {@code data[i]}. */
  static int cuMemRangeGetAttributes(
      Pointer[] data,
      long[] dataSizes,
      int[] attributes,
      long numAttributes,
      CUdeviceptr devPtr,
      long count) {
    long address = Handles.of(devPtr, "devPtr");
    Checks.holds(data, numAttributes, "data");
    try (Frame frame = Frame.open()) {
      long sizes = Lists.numbers(frame, dataSizes, numAttributes, "dataSizes");
      long keys = Lists.numbers(frame, attributes, numAttributes, "attributes");
      long targets = frame.allocate(8 * numAttributes);
      for (int i = 0; i < numAttributes; i++) {
        frame.putLong(
            targets + 8L * i, HostPointers.destination(frame, data[i], dataSizes[i], "data"));
      }
      return delivered(
          frame,
          DriverNatives.cuMemRangeGetAttributes(
              targets, sizes, keys, numAttributes, address, count));
    }
  }

  private static long result(Frame frame, Pointer pointer, String name) {
    return HostPointers.whole(frame, pointer, LARGEST_VALUE, true, name);
  }

  private static int delivered(Frame frame, int code) {
    if (code == CUDA_SUCCESS) {
      frame.deliver();
    }
    return code;
  }
}
