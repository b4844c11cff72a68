package dev.ferrogpu.jcuda.internal;

import java.util.function.Supplier;
import jcuda.NativePointerObject;
import jcuda.PointerAccess;
import jcuda.Sizeof;
import org.jspecify.annotations.Nullable;

/** Java arrays as C arrays in a frame. An empty list of objects is a null pointer. */
public final class Lists {
  /** A struct's generated {@code write} method. */
  public interface Writer<T> {
    /** Lays {@code struct} out at {@code address}. */
    void write(T struct, Frame frame, long address, int selector);
  }

  private Lists() {}

  /** Returns the address of a copy of the first {@code count} bytes, ints, floats or longs. */
  public static long numbers(Frame frame, @Nullable Object array, long count, String name) {
    Object numbers = Checks.holds(array, count, name);
    long address = frame.allocate(count * elementSize(numbers));
    writeNumbers(frame, address, numbers, count);
    return address;
  }

  /** Writes the first {@code count} elements, which the caller has checked to exist. */
  public static void writeNumbers(Frame frame, long address, Object array, long count) {
    JavaMemory.read(frame, array, 0, address, count * elementSize(array));
  }

  /** Reads the first {@code count} elements, which the caller has checked to exist. */
  public static void readNumbers(Frame frame, long address, Object array, long count) {
    JavaMemory.write(frame, address, array, 0, count * elementSize(array));
  }

  private static int elementSize(Object array) {
    return array instanceof byte[] ? 1 : array instanceof long[] ? 8 : 4;
  }

  /** Returns the address of the values of the first {@code count} handles. */
  public static long handles(
      Frame frame, NativePointerObject @Nullable [] handles, long count, String name) {
    Writer<NativePointerObject> writer =
        (handle, into, address, selector) -> into.putLong(address, PointerAccess.value(handle));
    return structs(frame, handles, count, name, Sizeof.POINTER, writer);
  }

  /** Returns the address of the first {@code count} structs, of {@code size} bytes each. */
  public static <T> long structs(
      Frame frame, T @Nullable [] structs, long count, String name, int size, Writer<T> writer) {
    if (count == 0) {
      return 0;
    }
    T[] present = Checks.holds(structs, count, name);
    long address = frame.allocate(count * size);
    for (int i = 0; i < count; i++) {
      if (present[i] == null) {
        throw new NullPointerException("Element " + i + " of '" + name + "' is null");
      }
      writer.write(present[i], frame, address + (long) i * size, 0);
    }
    return address;
  }

  /** Returns the address of room for {@code count} handles, which {@code handles} must have too. */
  public static long roomForHandles(
      Frame frame, @Nullable NativePointerObject @Nullable [] handles, long count, String name) {
    if (count == 0) {
      return 0;
    }
    Checks.holds(handles, count, name);
    return frame.allocate(count * Sizeof.POINTER);
  }

  /**
   * Fills the first {@code count} elements with new handles, and with null for each null handle.
   */
  public static <T extends NativePointerObject> void readHandles(
      Frame frame, long address, @Nullable T[] handles, long count, Supplier<T> constructor) {
    for (int i = 0; i < count; i++) {
      long value = frame.getLong(address + (long) i * Sizeof.POINTER);
      handles[i] = value == 0 ? null : PointerAccess.of(constructor.get(), value);
    }
  }
}
