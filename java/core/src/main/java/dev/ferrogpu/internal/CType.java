package dev.ferrogpu.internal;

import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.empty;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodType.methodType;

import dev.ferrogpu.ArrayLength;
import dev.ferrogpu.VectorType;
import dev.ferrogpu.internal.Wire.MemberContent;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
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

  /** Of the type {@code (ByteBuffer to, int at, T value) void}. */
  MethodHandle writer();

  /** Of the type {@code (ByteBuffer from, int at) T}. */
  MethodHandle reader();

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
    public MethodHandle writer() {
      return Accessors.put(type);
    }

    @Override
    public MethodHandle reader() {
      return Accessors.get(type);
    }

    @Override
    public void describe(String path, int offset, List<Member> members) {
      boolean real = type == ElementType.FLOAT || type == ElementType.DOUBLE;
      int content = real ? MemberContent.FLOAT : MemberContent.INTEGER;
      members.add(new Member(path, offset, type.bytes, content));
    }
  }

  record FixedArray(String name, CType element, int length) implements CType {
    @Override
    public int bytes() {
      return Math.multiplyExact(element.bytes(), length);
    }

    @Override
    public int alignment() {
      return element.alignment();
    }

    @Override
    public MethodHandle writer() {
      return Accessors.putArray(name, element.writer(), element.bytes(), length);
    }

    @Override
    public MethodHandle reader() {
      return Accessors.getArray(element.reader(), element.bytes(), length);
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
    public MethodHandle writer() {
      Class<?> record = constructor.getDeclaringClass();
      MethodHandle all = empty(methodType(void.class, ByteBuffer.class, int.class, record));
      for (Part field : fields) {
        MethodHandle value =
            Accessors.present(name(field.component), Accessors.getter(field.component));
        MethodHandle put = Accessors.further(field.type.writer(), field.offset);
        all = foldArguments(all, filterArguments(put, 2, value));
      }
      return all;
    }

    @Override
    public MethodHandle reader() {
      // The last parameter that is left comes from the two behind it, until only those two remain.
      MethodHandle make =
          dropArguments(Accessors.maker(constructor), fields.size(), ByteBuffer.class, int.class);
      for (int i = fields.size() - 1; i >= 0; i--) {
        Part field = fields.get(i);
        make = foldArguments(make, i, Accessors.further(field.type.reader(), field.offset));
      }
      return make;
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
      return new FixedArray(name(field), element, length.value());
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
