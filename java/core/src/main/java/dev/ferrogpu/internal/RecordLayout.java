package dev.ferrogpu.internal;

import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** How the records of one class lie in memory as C structs. */
public final class RecordLayout<R extends Record> {
  private static final ClassValue<RecordLayout<?>> LAYOUTS =
      new ClassValue<>() {
        @Override
        protected RecordLayout<?> computeValue(Class<?> type) {
          return new RecordLayout<>(type.asSubclass(Record.class));
        }
      };

  private final Class<R> type;
  private final CType.Struct struct;
  private final MethodHandle writer;
  private final MethodHandle reader;

  private RecordLayout(Class<R> type) {
    this.type = type;
    struct = CType.Struct.of(type, Set.of());
    writer = struct.writer().asType(Accessors.ANY_WRITER);
    reader = struct.reader().asType(Accessors.ANY_READER);
  }

  /**
   * The layout of a class of records.
   *
   * @throws IllegalArgumentException if C has no such struct
   */
  @SuppressWarnings("unchecked") // Each class maps to its own layout.
  public static <R extends Record> RecordLayout<R> of(Class<R> type) {
    return (RecordLayout<R>) LAYOUTS.get(type);
  }

  public Class<R> type() {
    return type;
  }

  /** The size of one struct, with its padding. */
  public int bytes() {
    return struct.bytes();
  }

  /** What a launch checks against the parameter: a vector's lanes, or else bytes. */
  public ElementType elementType() {
    return struct.isVector() && struct.fields().get(0).type() instanceof CType.Primitive lane
        ? lane.type()
        : ElementType.BYTE;
  }

  /** Zeros for {@code count} structs. */
  public ByteBuffer room(long count) {
    if (count > (Integer.MAX_VALUE - 8) / bytes()) {
      throw new IllegalStateException(count + " structs are over 2 GiB; copy them in slices");
    }
    return ByteBuffer.allocate((int) count * bytes()).order(ByteOrder.nativeOrder());
  }

  /** The records as structs. There must be {@code count}. */
  public ByteBuffer pack(List<? extends Record> records, long count) {
    Object[] all = records.toArray();
    if (all.length != count) {
      throw new IllegalArgumentException(
          "the copy is of %d structs, but the list has %d".formatted(count, all.length));
    }
    ByteBuffer bytes = room(count);
    Parallel.inParts(all.length, bytes(), (from, to) -> write(bytes, all, from, to));
    return bytes;
  }

  public List<R> unpack(ByteBuffer bytes) {
    int count = bytes.capacity() / bytes();
    List<R> records = new ArrayList<>(count);
    // The constructors are the program's own code, so they stay on this thread.
    try {
      for (int i = 0; i < count; i++) {
        records.add(type.cast((Object) reader.invokeExact(bytes, i * bytes())));
      }
    } catch (Throwable e) {
      throw unchecked(e);
    }
    return records;
  }

  private void write(ByteBuffer bytes, Object[] all, int from, int to) {
    for (int i = from; i < to; i++) {
      if (!type.isInstance(all[i])) {
        throw new IllegalArgumentException(
            "element %d is %s, not a %s".formatted(i, all[i], type.getSimpleName()));
      }
      try {
        writer.invokeExact(bytes, i * bytes(), all[i]);
      } catch (Throwable e) {
        throw unchecked(e);
      }
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }

  /** The whole, and all that lies within it. */
  List<CType.Member> members() {
    List<CType.Member> members = new ArrayList<>();
    struct.describe("", 0, members);
    return members;
  }
}
