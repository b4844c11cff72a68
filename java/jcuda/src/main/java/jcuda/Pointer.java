package jcuda;

import dev.ferrogpu.internal.JcudaNatives;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A {@code void*}: it points into a Java array, a buffer, a list of other pointers, or native
 * memory. It never copies what it points to, and each call checks that it stays within it.
 */
public class Pointer extends NativePointerObject {
  /** A primitive array, a direct buffer, an array of handles, or null for native memory. */
  @Nullable Object memory;

  /** The buffer that {@link #getByteBuffer} slices, where the pointer was made from one. */
  private @Nullable ByteBuffer bytes;

  /** The size in bytes of what the pointer points into, or -1 if unknown. */
  long capacity = -1;

  // Programs written for JCuda read this field by reflection, so it keeps its name.
  long byteOffset;

  /** Makes a null pointer, for a call to fill in. */
  public Pointer() {}

  /** Makes a pointer to a native address. */
  protected Pointer(long nativePointerValue) {
    super(nativePointerValue);
  }

  /** Makes a copy of {@code other}. */
  protected Pointer(Pointer other) {
    this(other, 0);
  }

  /** Makes a pointer that lies {@code byteOffset} bytes after {@code other}. */
  protected Pointer(Pointer other, long byteOffset) {
    super(other);
    this.memory = other.memory;
    this.bytes = other.bytes;
    this.capacity = other.capacity;
    this.byteOffset = other.byteOffset + byteOffset;
  }

  private Pointer(Object memory, long capacity) {
    this.memory = memory;
    this.capacity = capacity;
  }

  private static Pointer toArray(Object array, int length, int elementSize) {
    return new Pointer(array, (long) length * elementSize);
  }

  /** Returns a pointer to the first element of {@code values}. */
  public static Pointer to(byte[] values) {
    return toArray(values, values.length, Sizeof.BYTE);
  }

  /** Returns a pointer to the first element of {@code values}. */
  public static Pointer to(char[] values) {
    return toArray(values, values.length, Sizeof.CHAR);
  }

  /** Returns a pointer to the first element of {@code values}. */
  public static Pointer to(short[] values) {
    return toArray(values, values.length, Sizeof.SHORT);
  }

  /** Returns a pointer to the first element of {@code values}. */
  public static Pointer to(int[] values) {
    return toArray(values, values.length, Sizeof.INT);
  }

  /** Returns a pointer to the first element of {@code values}. */
  public static Pointer to(float[] values) {
    return toArray(values, values.length, Sizeof.FLOAT);
  }

  /** Returns a pointer to the first element of {@code values}. */
  public static Pointer to(long[] values) {
    return toArray(values, values.length, Sizeof.LONG);
  }

  /** Returns a pointer to the first element of {@code values}. */
  public static Pointer to(double[] values) {
    return toArray(values, values.length, Sizeof.DOUBLE);
  }

  /**
   * Returns a pointer to the start of a direct buffer, or of the array behind another buffer. The
   * position and the array offset do not count; see {@link #toBuffer}.
   *
   * @throws IllegalArgumentException if the buffer is null, or neither direct nor with an array
   */
  public static Pointer to(Buffer buffer) {
    if (buffer == null || !(buffer.isDirect() || buffer.hasArray())) {
      throw new IllegalArgumentException("The buffer must be direct or have an accessible array");
    }
    int elementSize = elementSize(buffer);
    Pointer pointer =
        buffer.isDirect()
            ? toArray(buffer, buffer.capacity(), elementSize)
            : toArray(buffer.array(), Array.getLength(buffer.array()), elementSize);
    pointer.bytes = buffer instanceof ByteBuffer b ? b : null;
    return pointer;
  }

  /**
   * Returns a pointer to a list of the values of {@code pointers}, as a {@code void**}. A call that
   * writes through it changes those objects.
   *
   * @throws IllegalArgumentException if the array is null
   */
  public static Pointer to(@Nullable NativePointerObject... pointers) {
    if (pointers == null) {
      throw new IllegalArgumentException("The array of pointers is null");
    }
    return toArray(pointers, pointers.length, Sizeof.POINTER);
  }

  /**
   * Returns a pointer to the element at the present position of {@code buffer}.
   *
   * @throws IllegalArgumentException if the buffer is null, or neither direct nor with an array
   */
  public static Pointer toBuffer(Buffer buffer) {
    Pointer pointer = to(buffer);
    long first = buffer.isDirect() ? 0 : buffer.arrayOffset();
    pointer.byteOffset = (first + buffer.position()) * elementSize(buffer);
    pointer.capacity = (first + buffer.capacity()) * elementSize(buffer);
    pointer.bytes =
        buffer.isDirect() && buffer instanceof ByteBuffer b ? b.duplicate().rewind() : null;
    return pointer;
  }

  private static int elementSize(Buffer buffer) {
    if (buffer instanceof ByteBuffer) {
      return 1;
    }
    if (buffer instanceof ShortBuffer || buffer instanceof CharBuffer) {
      return 2;
    }
    return buffer instanceof IntBuffer || buffer instanceof FloatBuffer ? 4 : 8;
  }

  /** Returns a pointer that lies {@code byteOffset} bytes after this one. */
  public Pointer withByteOffset(long byteOffset) {
    return new Pointer(this, byteOffset);
  }

  /** Returns the offset in bytes from the start of the memory that this points into. */
  protected long getByteOffset() {
    return byteOffset;
  }

  /**
   * Returns a view in native byte order of the bytes or the host allocation that this points into,
   * from their start whatever this pointer's offset, or null if it points to anything else. A view
   * of an allocation must not be used once that is freed.
   *
   * @throws IllegalStateException if the allocation exceeds 2 GiB, which no one buffer can show
   */
  public @Nullable ByteBuffer getByteBuffer() {
    if (isHugeAllocation()) {
      throw new IllegalStateException(
          capacity + " bytes don't fit one buffer; use getByteBuffer(byteOffset, byteSize)");
    }
    ByteBuffer whole =
        bytes != null
            ? bytes.slice()
            : memory instanceof byte[] array ? ByteBuffer.wrap(array) : null;
    return whole == null ? null : whole.order(ByteOrder.nativeOrder());
  }

  /**
   * Returns {@code byteSize} bytes of the view that {@link #getByteBuffer()} describes, from {@code
   * byteOffset} on. This also works in an allocation of more than 2 GiB.
   *
   * @throws IllegalArgumentException if the range lies outside the memory
   * @throws ArithmeticException if the range overflows
   */
  public @Nullable ByteBuffer getByteBuffer(long byteOffset, long byteSize) {
    if (isHugeAllocation()) {
      checkRange(byteOffset, Math.addExact(byteOffset, byteSize), capacity);
      return view(nativePointer + byteOffset, Math.toIntExact(byteSize));
    }
    ByteBuffer whole = getByteBuffer();
    if (whole == null) {
      return null;
    }
    int end = Math.toIntExact(Math.addExact(byteOffset, byteSize));
    checkRange(byteOffset, end, whole.capacity());
    return whole.slice((int) byteOffset, (int) byteSize).order(ByteOrder.nativeOrder());
  }

  private static void checkRange(long start, long end, long size) {
    if (start < 0 || end < start || end > size) {
      throw new IllegalArgumentException(
          "The bytes from " + start + " to " + end + " lie outside the " + size + " that exist");
    }
  }

  private boolean isHugeAllocation() {
    return memory == null && capacity > Integer.MAX_VALUE;
  }

  static ByteBuffer view(long address, int size) {
    return ((ByteBuffer) JcudaNatives.view(address, size)).order(ByteOrder.nativeOrder());
  }

  @Override
  long value() {
    return nativePointer + byteOffset;
  }

  @Override
  void set(long value) {
    super.set(value);
    memory = null;
    bytes = null;
    capacity = -1;
    byteOffset = 0;
  }

  void setHostAllocation(long address, long size) {
    set(address);
    capacity = size;
    bytes = address == 0 || isHugeAllocation() ? null : view(address, (int) size);
  }

  @Override
  public String toString() {
    String target;
    if (memory instanceof NativePointerObject[] pointers) {
      target = "pointers=" + Arrays.toString(pointers);
    } else if (memory != null) {
      target = "buffer=" + memory.getClass().getSimpleName() + " of " + capacity + " bytes";
    } else {
      target = "nativePointer=0x" + Long.toHexString(nativePointer);
    }
    return "Pointer[" + target + ",byteOffset=" + byteOffset + "]";
  }
}
