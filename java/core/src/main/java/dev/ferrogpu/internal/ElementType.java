package dev.ferrogpu.internal;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** Java's primitive types. Native code knows each by its {@code code}. */
public enum ElementType {
  BOOLEAN(Wire.ElementType.BOOLEAN, boolean.class, 1, ByteBuffer.class),
  BYTE(Wire.ElementType.BYTE, byte.class, 1, ByteBuffer.class),
  SHORT(Wire.ElementType.SHORT, short.class, 2, ShortBuffer.class),
  CHAR(Wire.ElementType.CHAR, char.class, 2, CharBuffer.class),
  INT(Wire.ElementType.INT, int.class, 4, IntBuffer.class),
  LONG(Wire.ElementType.LONG, long.class, 8, LongBuffer.class),
  FLOAT(Wire.ElementType.FLOAT, float.class, 4, FloatBuffer.class),
  DOUBLE(Wire.ElementType.DOUBLE, double.class, 8, DoubleBuffer.class);

  private static final ElementType[] ALL = values();

  public final int code;
  public final Class<?> primitive;
  public final int bytes;
  public final Class<? extends Buffer> buffer;

  ElementType(int code, Class<?> primitive, int bytes, Class<? extends Buffer> buffer) {
    this.code = code;
    this.primitive = primitive;
    this.bytes = bytes;
    this.buffer = buffer;
  }

  /** The type of the elements, if {@code value} is an array of primitives. */
  public static @Nullable ElementType ofArray(Object value) {
    return of(value.getClass().getComponentType());
  }

  /** Null for a class that is no primitive. */
  public static @Nullable ElementType of(@Nullable Class<?> primitive) {
    for (ElementType type : ALL) {
      if (type.primitive == primitive) {
        return type;
      }
    }
    return null;
  }

  /** The remaining bytes as elements of this type, in the byte order of {@code bytes}. */
  public Buffer view(ByteBuffer bytes) {
    return switch (this) {
      case BOOLEAN, BYTE -> bytes.slice();
      case SHORT -> bytes.asShortBuffer();
      case CHAR -> bytes.asCharBuffer();
      case INT -> bytes.asIntBuffer();
      case LONG -> bytes.asLongBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case DOUBLE -> bytes.asDoubleBuffer();
    };
  }

  /** An array of this type, but for booleans, as a buffer. */
  public Buffer wrap(Object array) {
    return switch (this) {
      case BOOLEAN, BYTE -> ByteBuffer.wrap((byte[]) array);
      case SHORT -> ShortBuffer.wrap((short[]) array);
      case CHAR -> CharBuffer.wrap((char[]) array);
      case INT -> IntBuffer.wrap((int[]) array);
      case LONG -> LongBuffer.wrap((long[]) array);
      case FLOAT -> FloatBuffer.wrap((float[]) array);
      case DOUBLE -> DoubleBuffer.wrap((double[]) array);
    };
  }

  /** Copies what remains of one buffer of this type into another, and moves both positions. */
  public void copy(Buffer to, Buffer from) {
    switch (this) {
      case BOOLEAN, BYTE -> ((ByteBuffer) to).put((ByteBuffer) from);
      case SHORT -> ((ShortBuffer) to).put((ShortBuffer) from);
      case CHAR -> ((CharBuffer) to).put((CharBuffer) from);
      case INT -> ((IntBuffer) to).put((IntBuffer) from);
      case LONG -> ((LongBuffer) to).put((LongBuffer) from);
      case FLOAT -> ((FloatBuffer) to).put((FloatBuffer) from);
      case DOUBLE -> ((DoubleBuffer) to).put((DoubleBuffer) from);
    }
  }

  @Override
  public String toString() {
    return primitive.getName();
  }
}
