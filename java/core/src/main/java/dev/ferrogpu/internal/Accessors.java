package dev.ferrogpu.internal;

import static java.lang.invoke.MethodHandles.arrayConstructor;
import static java.lang.invoke.MethodHandles.arrayElementGetter;
import static java.lang.invoke.MethodHandles.arrayElementSetter;
import static java.lang.invoke.MethodHandles.collectArguments;
import static java.lang.invoke.MethodHandles.constant;
import static java.lang.invoke.MethodHandles.countedLoop;
import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.dropReturn;
import static java.lang.invoke.MethodHandles.explicitCastArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.identity;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodHandles.permuteArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of a {@link CType}'s reader and writer. Joined into one method handle, they are
 * compiled as a whole, and run about as fast as code that was written for the record.
 */
final class Accessors {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  static final MethodType ANY_WRITER =
      methodType(void.class, ByteBuffer.class, int.class, Object.class);
  static final MethodType ANY_READER = methodType(Object.class, ByteBuffer.class, int.class);

  private interface Search {
    MethodHandle find() throws ReflectiveOperationException;
  }

  private Accessors() {}

  static MethodHandle put(ElementType type) {
    MethodType shape = methodType(ByteBuffer.class, int.class, stored(type));
    MethodHandle put =
        found(() -> LOOKUP.findVirtual(ByteBuffer.class, "put" + suffix(type), shape));
    return explicitCastArguments(
        dropReturn(put), ANY_WRITER.changeParameterType(2, type.primitive));
  }

  static MethodHandle get(ElementType type) {
    MethodType shape = methodType(stored(type), int.class);
    MethodHandle get =
        found(() -> LOOKUP.findVirtual(ByteBuffer.class, "get" + suffix(type), shape));
    return type == ElementType.BOOLEAN
        ? filterReturnValue(get, own("isSet", methodType(boolean.class, byte.class)))
        : get;
  }

  static MethodHandle getter(Field opened) {
    return found(() -> LOOKUP.unreflectGetter(opened));
  }

  static MethodHandle maker(Constructor<?> opened) {
    return found(() -> LOOKUP.unreflectConstructor(opened));
  }

  /** A reader or writer that works {@code offset} bytes further on. */
  static MethodHandle further(MethodHandle accessor, int offset) {
    MethodHandle sum = own("sum", methodType(int.class, int.class, int.class));
    return filterArguments(accessor, 1, insertArguments(sum, 0, offset));
  }

  /** A getter that refuses to give null. */
  static MethodHandle present(String name, MethodHandle getter) {
    Class<?> type = getter.type().returnType();
    MethodHandle check = own("checked", methodType(Object.class, String.class, Object.class));
    return type.isPrimitive()
        ? getter
        : filterReturnValue(getter, insertArguments(check, 0, name).asType(methodType(type, type)));
  }

  static MethodHandle putArray(String name, MethodHandle element, int stride, int length) {
    Class<?> array = element.type().parameterType(2).arrayType();
    // The loop's body takes (index, to, at, array).
    MethodHandle value = present("an element of " + name, arrayElementGetter(array));
    MethodHandle spread = collectArguments(collectArguments(element, 2, value), 1, place(stride));
    MethodType body = methodType(void.class, int.class, ByteBuffer.class, int.class, array);
    MethodHandle loop =
        countedLoop(
            constant(int.class, length), null, permuteArguments(spread, body, 1, 2, 0, 3, 0));
    MethodHandle sized =
        own("sized", methodType(Object.class, String.class, int.class, Object.class));
    return filterArguments(
        loop, 2, insertArguments(sized, 0, name, length).asType(methodType(array, array)));
  }

  static MethodHandle getArray(MethodHandle element, int stride, int length) {
    Class<?> array = element.type().returnType().arrayType();
    // The loop's body takes (array, index, from, at), and gives the array on.
    MethodHandle spread =
        collectArguments(arrayElementSetter(array), 2, collectArguments(element, 1, place(stride)));
    MethodType shape = methodType(void.class, array, int.class, ByteBuffer.class, int.class);
    MethodHandle same = dropArguments(identity(array), 1, int.class, ByteBuffer.class, int.class);
    MethodHandle body = foldArguments(same, permuteArguments(spread, shape, 0, 1, 2, 3, 1));
    return countedLoop(
        constant(int.class, length), insertArguments(arrayConstructor(array), 0, length), body);
  }

  /** Of the type {@code (int at, int index) int}. */
  private static MethodHandle place(int stride) {
    return insertArguments(
        own("element", methodType(int.class, int.class, int.class, int.class)), 0, stride);
  }

  static int element(int stride, int at, int index) {
    return at + index * stride;
  }

  static int sum(int offset, int at) {
    return at + offset;
  }

  static boolean isSet(byte flag) {
    return flag != 0;
  }

  static Object checked(String name, @Nullable Object value) {
    if (value == null) {
      throw new IllegalArgumentException(name + " is null");
    }
    return value;
  }

  static Object sized(String name, int length, Object array) {
    if (Array.getLength(array) != length) {
      throw new IllegalArgumentException(
          "%s has %d elements, not %d".formatted(name, Array.getLength(array), length));
    }
    return array;
  }

  private static Class<?> stored(ElementType type) {
    return type.bytes == 1 ? byte.class : type.primitive;
  }

  /** That of {@code ByteBuffer}'s methods for the type. */
  private static String suffix(ElementType type) {
    return type.bytes == 1 ? "" : type.buffer.getSimpleName().replace("Buffer", "");
  }

  private static MethodHandle own(String name, MethodType type) {
    return found(() -> LOOKUP.findStatic(Accessors.class, name, type));
  }

  private static MethodHandle found(Search search) {
    try {
      return search.find();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("each of these exists, and is open", e);
    }
  }
}
