package jcuda;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The state of pointers and handles, for the drop-in's other packages. Not for programs. */
public final class PointerAccess {
  private PointerAccess() {}

  /** Returns the handle, or the native address with its offset; 0 for null. */
  public static long value(@Nullable NativePointerObject object) {
    return object == null ? 0 : object.value();
  }

  /** Makes {@code object} a plain handle or address, and forgets what it was. */
  public static void set(NativePointerObject object, long value) {
    object.set(value);
  }

  /** Returns {@code object} after {@link #set}. */
  public static <T extends NativePointerObject> T of(T object, long value) {
    object.set(value);
    return object;
  }

  /** Makes {@code pointer} point to {@code size} bytes that the driver gave to the host. */
  public static void setHostAllocation(Pointer pointer, long address, long size) {
    pointer.setHostAllocation(address, size);
  }

  /** Returns the primitive array, direct buffer or array of handles; null for native memory. */
  public static @Nullable Object memory(Pointer pointer) {
    return pointer.memory;
  }

  /** Returns the size in bytes of what {@code pointer} points into, or -1 if unknown. */
  public static long capacity(Pointer pointer) {
    return pointer.capacity;
  }

  /** Returns the address from which the offset counts; 0 in Java memory. */
  public static long base(Pointer pointer) {
    return pointer.nativePointer;
  }

  /** Returns the offset in bytes. */
  public static long offset(Pointer pointer) {
    return pointer.byteOffset;
  }

  /** Returns what {@link #setNote} stored since the value last changed. */
  public static @Nullable Object note(NativePointerObject object) {
    return object.note;
  }

  /** Stores a fact about the object behind the present value. */
  public static void setNote(NativePointerObject object, @Nullable Object note) {
    object.note = note;
  }

  /** Keeps {@code owner} reachable from {@code object} and its copies, until the value changes. */
  public static void setOwner(NativePointerObject object, Object owner) {
    object.owner = owner;
  }

  /** Returns a view of native memory in native byte order. */
  public static ByteBuffer view(long address, int size) {
    return Pointer.view(address, size);
  }
}
