package dev.ferrogpu.internal;

import dev.ferrogpu.ArrayLength;
import dev.ferrogpu.VectorType;
import dev.ferrogpu.internal.Wire.MemberContent;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The C type that a record or one of its components stands for, laid out by C's rules. */
sealed interface CType {
  /** Where C can't be asked for an offset. */
  int NO_OFFSET = -1;

  /** A place within a struct, such as {@code .position.x}, and what lies there. */
  record Member(String path, int offset, int bytes, int content) {}

  int bytes();

  int alignment();

  void write(ByteBuffer to, int at, Object value);

  Object read(ByteBuffer from, int at);

  /** Adds this and its parts to {@code members}. */
  void describe(String path, int offset, List<Member> members);

  record Primitive(ElementType type) implements CType {
    @Override
    public int bytes() {
      return type.bytes;
    }

    @Override
    public int alignment() {
      return type.bytes;
    }

    @Override
    public void write(ByteBuffer to, int at, Object value) {
      switch (type) {
        case BOOLEAN -> to.put(at, (byte) ((boolean) value ? 1 : 0));
        case BYTE -> to.put(at, (byte) value);
        case SHORT -> to.putShort(at, (short) value);
        case CHAR -> to.putChar(at, (char) value);
        case INT -> to.putInt(at, (int) value);
        case LONG -> to.putLong(at, (long) value);
        case FLOAT -> to.putFloat(at, (float) value);
        case DOUBLE -> to.putDouble(at, (double) value);
      }
    }

    @Override
    public Object read(ByteBuffer from, int at) {
      return switch (type) {
        case BOOLEAN -> from.get(at) != 0;
        case BYTE -> from.get(at);
        case SHORT -> from.getShort(at);
        case CHAR -> from.getChar(at);
        case INT -> from.getInt(at);
        case LONG -> from.getLong(at);
        case FLOAT -> from.getFloat(at);
        case DOUBLE -> from.getDouble(at);
      };
    }

    @Override
    public void describe(String path, int offset, List<Member> members) {
      boolean real = type == ElementType.FLOAT || type == ElementType.DOUBLE;
      int content = real ? MemberContent.FLOAT : MemberContent.INTEGER;
      members.add(new Member(path, offset, type.bytes, content));
    }
  }

  record FixedArray(String name, Class<?> javaElement, CType element, int length) implements CType {
    @Override
    public int bytes() {
      return Math.multiplyExact(element.bytes(), length);
    }

    @Override
    public int alignment() {
      return element.alignment();
    }

    @Override
    public void write(ByteBuffer to, int at, Object value) {
      if (Array.getLength(value) != length) {
        throw new IllegalArgumentException(
            "%s has %d elements, not %d".formatted(name, Array.getLength(value), length));
      }
      for (int i = 0; i < length; i++) {
        Object part = Array.get(value, i);
        if (part == null) {
          throw new IllegalArgumentException(name + "[" + i + "] is null");
        }
        element.write(to, at + i * element.bytes(), part);
      }
    }

    @Override
    public Object read(ByteBuffer from, int at) {
      Object array = Array.newInstance(javaElement, length);
      for (int i = 0; i < length; i++) {
        Array.set(array, i, element.read(from, at + i * element.bytes()));
      }
      return array;
    }

    @Override
    public void describe(String path, int offset, List<Member> members) {
      members.add(new Member(path, offset, bytes(), MemberContent.PARTS));
      element.describe(path + "[0]", offset, members);
    }
  }

  record Part(Field component, CType type, int offset) {}

  record Struct(
      Constructor<?> constructor, List<Part> fields, int bytes, int alignment, boolean isVector)
      implements CType {
    /** {@code outer} are the records that hold this one. */
    static Struct of(Class<?> type, Set<Class<?>> outer) {
      RecordComponent[] components = type.getRecordComponents();
      if (components == null || components.length == 0 || outer.contains(type)) {
        String problem = outer.contains(type) ? " holds itself" : " has no components";
        throw new IllegalArgumentException(type.getSimpleName() + problem + ", so it is no struct");
      }
      Set<Class<?>> within = new HashSet<>(outer);
      within.add(type);
      try {
        List<Part> fields = new ArrayList<>();
        int end = 0;
        int alignment = 1;
        for (RecordComponent component : components) {
          Field field = type.getDeclaredField(component.getName());
          CType held = typeOf(field, within);
          int offset = roundUp(end, held.alignment());
          fields.add(new Part(opened(field, type), held, offset));
          end = Math.addExact(offset, held.bytes());
          alignment = Math.max(alignment, held.alignment());
        }
        boolean vector = type.isAnnotationPresent(VectorType.class);
        if (vector) {
          checkLanes(type, fields);
          alignment = end;
        }
        Class<?>[] types =
            Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        Constructor<?> constructor = opened(type.getDeclaredConstructor(types), type);
        return new Struct(constructor, fields, roundUp(end, alignment), alignment, vector);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("a record has its fields and its canonical constructor", e);
      } catch (ArithmeticException e) {
        throw new IllegalArgumentException(type.getSimpleName() + " is over 2 GiB", e);
      }
    }

    @Override
    public void write(ByteBuffer to, int at, Object value) {
      for (Part field : fields) {
        Object part;
        try {
          part = field.component.get(value);
        } catch (IllegalAccessException e) {
          throw new LinkageError("the field has been opened", e);
        }
        if (part == null) {
          throw new IllegalArgumentException(name(field.component) + " is null");
        }
        field.type.write(to, at + field.offset, part);
      }
    }

    @Override
    public Object read(ByteBuffer from, int at) {
      Object[] parts = new Object[fields.size()];
      for (int i = 0; i < parts.length; i++) {
        parts[i] = fields.get(i).type.read(from, at + fields.get(i).offset);
      }
      try {
        return constructor.newInstance(parts);
      } catch (InvocationTargetException e) {
        throw new IllegalStateException(
            "%s refused the values %s"
                .formatted(
                    constructor.getDeclaringClass().getSimpleName(), Arrays.deepToString(parts)),
            e.getCause());
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("the constructor has been opened", e);
      }
    }

    @Override
    public void describe(String path, int offset, List<Member> members) {
      members.add(
          new Member(path, path.isEmpty() ? NO_OFFSET : offset, bytes, MemberContent.PARTS));
      for (Part field : fields) {
        int at = isVector ? NO_OFFSET : offset + field.offset;
        field.type.describe(path + "." + field.component.getName(), at, members);
      }
    }

    private static CType typeOf(Field field, Set<Class<?>> within) {
      Class<?> type = field.getType();
      Class<?> single = type.isArray() ? type.getComponentType() : type;
      ElementType primitive = ElementType.of(single);
      if (primitive == null && !single.isRecord()) {
        throw new IllegalArgumentException(
            "%s is a %s, but a struct holds only primitives, records and arrays of those"
                .formatted(name(field), type.getSimpleName()));
      }
      CType element = primitive != null ? new Primitive(primitive) : of(single, within);
      if (!type.isArray()) {
        return element;
      }
      ArrayLength length = field.getAnnotation(ArrayLength.class);
      if (length == null || length.value() < 1) {
        throw new IllegalArgumentException(name(field) + " needs an @ArrayLength of 1 or more");
      }
      return new FixedArray(name(field), single, element, length.value());
    }

    private static void checkLanes(Class<?> type, List<Part> fields) {
      List<String> names = fields.stream().map(field -> field.component.getName()).toList();
      CType lane = fields.get(0).type;
      if (!String.join(",", names).matches("x,y(,z,w)?")
          || !(lane instanceof Primitive)
          || !fields.stream().allMatch(field -> field.type.equals(lane))) {
        throw new IllegalArgumentException(
            "the @VectorType %s needs the components x, y or x, y, z, w, of one primitive type"
                .formatted(type.getSimpleName()));
      }
    }

    private static <T extends AccessibleObject> T opened(T member, Class<?> type) {
      if (!member.trySetAccessible()) {
        throw new IllegalArgumentException(
            "%s is closed to ferrogpu; add `opens %s to dev.ferrogpu;` to its module"
                .formatted(type.getSimpleName(), type.getPackageName()));
      }
      return member;
    }

    private static String name(Field field) {
      return field.getDeclaringClass().getSimpleName() + "." + field.getName();
    }

    private static int roundUp(int bytes, int alignment) {
      return Math.addExact(bytes, alignment - 1) / alignment * alignment;
    }
  }
}
