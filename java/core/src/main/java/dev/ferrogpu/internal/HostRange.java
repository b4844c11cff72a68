package dev.ferrogpu.internal;

import dev.ferrogpu.internal.Wire.HostKind;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The host's side of a copy, in a form that native code can reach.
 *
 * @param object a primitive array, an array of such rows, a direct buffer, or the handle of pinned
 *     memory. The buffer may be just the start of a larger segment.
 * @param size the bytes that {@code object} or its segment holds, or the handle's number
 * @param offset the byte at which the copy starts
 * @param afterwards what is left to do once the copy is done with {@code object}
 */
public record HostRange(
    int kind, Object object, long size, long offset, @Nullable Runnable afterwards) {
  public static HostRange pinned(Handle memory, long offset) {
    return new HostRange(HostKind.PINNED, memory, memory.id(), offset, null);
  }

  public static HostRange ofWhole(Object array, ElementType type, long count) {
    if (array.getClass().getComponentType() == type.primitive) {
      checkCount("array has", Array.getLength(array), count, type);
    }
    return of(array, type, 0, count);
  }

  public static HostRange of(Object array, ElementType type, int offset, long count) {
    // Generics alone don't keep out another kind of array.
    if (array.getClass().getComponentType() != type.primitive) {
      throw mismatch(type, array.getClass().getSimpleName());
    }
    long length = Array.getLength(array);
    Objects.checkFromIndexSize(offset, count, length);
    int kind = type == ElementType.BOOLEAN ? HostKind.BOOLEAN_ARRAY : HostKind.ARRAY;
    return new HostRange(kind, array, length * type.bytes, (long) offset * type.bytes, null);
  }

  public static HostRange ofRows(NestedArray array, ElementType type, long count) {
    if (array.type() != type) {
      throw mismatch(type, array.toString());
    }
    checkCount("array has", array.length(), count, type);
    int kind = type == ElementType.BOOLEAN ? HostKind.BOOLEAN_ROWS : HostKind.ROWS;
    return new HostRange(kind, array.rows(), count * type.bytes, 0, null);
  }

  public static HostRange toRead(Buffer buffer, ElementType type, long count) {
    return of(buffer, type, count, false);
  }

  public static HostRange toWrite(Buffer buffer, ElementType type, long count) {
    if (buffer.isReadOnly()) {
      throw new IllegalArgumentException("can't download into a read-only buffer");
    }
    return of(buffer, type, count, true);
  }

  public boolean isPinned() {
    return kind == HostKind.PINNED;
  }

  /**
   * Keeps the memory from being freed until the result is run.
   *
   * @throws IllegalStateException if it lies in an arena that is closed
   */
  public Runnable hold() {
    return kind == HostKind.DIRECT_BUFFER ? Arenas.hold((Buffer) object) : () -> {};
  }

  public void finish() {
    if (afterwards != null) {
      afterwards.run();
    }
  }

  private static HostRange of(Buffer buffer, ElementType type, long count, boolean write) {
    ElementType held = buffer instanceof ByteBuffer ? ElementType.BYTE : type;
    if (!held.buffer.isInstance(buffer)) {
      throw mismatch(type, buffer.getClass().getSimpleName());
    }
    checkCount("buffer has left", buffer.remaining(), count * type.bytes / held.bytes, held);
    boolean inOrder = type.bytes == 1 || order(buffer) == ByteOrder.nativeOrder();
    if (!inOrder && buffer instanceof ByteBuffer) {
      throw ambiguousOrder(type);
    }
    if (inOrder) {
      long position = (long) buffer.position() * held.bytes;
      if (buffer.isDirect() && Arenas.canHold()) {
        return new HostRange(
            HostKind.DIRECT_BUFFER, buffer, (long) buffer.capacity() * held.bytes, position, null);
      }
      if (buffer.hasArray()) {
        long size = (long) Array.getLength(buffer.array()) * held.bytes;
        long offset = position + (long) buffer.arrayOffset() * held.bytes;
        return new HostRange(HostKind.ARRAY, buffer.array(), size, offset, null);
      }
    }
    ElementType plain = type == ElementType.BOOLEAN ? ElementType.BYTE : type;
    Buffer theirs = buffer instanceof ByteBuffer bytes ? plain.view(bytes) : buffer.slice();
    return Bounce.of(theirs, plain, write);
  }

  private static ByteOrder order(Buffer buffer) {
    if (buffer instanceof ByteBuffer typed) {
      return typed.order();
    } else if (buffer instanceof FloatBuffer typed) {
      return typed.order();
    } else if (buffer instanceof IntBuffer typed) {
      return typed.order();
    } else if (buffer instanceof DoubleBuffer typed) {
      return typed.order();
    } else if (buffer instanceof LongBuffer typed) {
      return typed.order();
    } else if (buffer instanceof ShortBuffer typed) {
      return typed.order();
    }
    return ((CharBuffer) buffer).order();
  }

  private static void checkCount(String what, long actual, long expected, ElementType type) {
    if (actual != expected) {
      throw new IllegalArgumentException(
          "the copy is of %d %ss, but the %s %d".formatted(expected, type, what, actual));
    }
  }

  /** Java gives each new ByteBuffer, slice and mapped file that order, whatever its bytes mean. */
  private static IllegalArgumentException ambiguousOrder(ElementType type) {
    return new IllegalArgumentException(
        ("a ByteBuffer that is not in the native order is ambiguous for %ss. For raw bytes, as of"
                + " Arrow or a mapped file, pass buffer.order(ByteOrder.nativeOrder()); for values"
                + " in the buffer's own order, pass buffer.as%s()")
            .formatted(type, type.buffer.getSimpleName()));
  }

  private static IllegalArgumentException mismatch(ElementType type, String given) {
    return new IllegalArgumentException("the copy is of " + type + "s, and can't use a " + given);
  }
}
