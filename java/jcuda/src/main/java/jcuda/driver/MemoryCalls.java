package jcuda.driver;

import static jcuda.driver.CUresult.CUDA_SUCCESS;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.HostPointers;
import dev.ferrogpu.jcuda.internal.Lists;
import dev.ferrogpu.jcuda.internal.Queries;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** Shared handles and the attributes of addresses. */
final class MemoryCalls {
  /** No attribute of a pointer, and no shareable handle, is larger. */
  private static final int LARGEST_VALUE = 64;

  private MemoryCalls() {}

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

  static int cuPointerGetAttribute(Pointer data, int attribute, CUdeviceptr ptr) {
    long address = Handles.of(ptr, "ptr");
    try (Frame frame = Frame.open()) {
      return delivered(
          frame,
          DriverNatives.cuPointerGetAttribute(result(frame, data, "data"), attribute, address));
    }
  }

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

  static int cuMemRangeGetAttributes(
      Pointer[] data,
      long[] dataSizes,
      int[] attributes,
      long numAttributes,
      CUdeviceptr devPtr,
      long count) {
    return Queries.rangeAttributes(data, dataSizes, attributes, numAttributes, devPtr, count);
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
