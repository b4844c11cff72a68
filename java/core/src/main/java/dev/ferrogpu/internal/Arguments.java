package dev.ferrogpu.internal;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.LocalMemory;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.StructMemory;
import dev.ferrogpu.Texture;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.cuda.PitchedMemory;
import dev.ferrogpu.internal.Wire.ArgumentTag;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A launch's arguments as numbers, which cross JNI in one call. {@code wire.rs} reads them. */
public final class Arguments {
  private static final Internals API = Internals.get();

  /** CUDA's limit for all of a kernel's parameters together, and more than OpenCL's. */
  private static final int LARGEST_VALUE = 32_764;

  private final Kernel kernel;
  private long[] words;
  private int size;

  public Arguments(Kernel kernel, int capacity) {
    this.kernel = kernel;
    words = new long[capacity];
  }

  public static Arguments of(Kernel kernel, Grid grid, Object[] values) {
    Objects.requireNonNull(values, "arguments");
    long[] sizes = API.encode(grid);
    Arguments arguments = new Arguments(kernel, sizes.length + 4 * values.length);
    arguments.put(sizes);
    for (int i = 0; i < values.length; i++) {
      arguments.add(i, values[i], values);
    }
    return arguments;
  }

  public long[] words() {
    return words;
  }

  public int size() {
    return size;
  }

  public Arguments clear() {
    size = 0;
    return this;
  }

  /** {@code all} holds the arguments before this one. */
  public void add(int index, @Nullable Object value, Object[] all) {
    if (value instanceof DeviceMemory memory) {
      if (memory instanceof StructMemory<?> structs) {
        checkStruct(index, API.layout(structs), all);
      }
      memory(API.span(memory), API.type(memory));
    } else if (value instanceof Integer number) {
      scalar(ElementType.INT, number);
    } else if (value instanceof Float number) {
      scalar(ElementType.FLOAT, Float.floatToRawIntBits(number));
    } else if (value instanceof Long number) {
      scalar(ElementType.LONG, number);
    } else if (value instanceof Double number) {
      scalar(ElementType.DOUBLE, Double.doubleToRawLongBits(number));
    } else if (value instanceof Record struct && !(value instanceof LocalMemory)) {
      addStruct(index, struct, all);
    } else {
      addRare(index, value);
    }
  }

  public void scalar(ElementType type, long bits) {
    put(tag(ArgumentTag.SCALAR, type), bits);
  }

  private void addRare(int index, @Nullable Object value) {
    if (value == null) {
      // A null that was not meant would fault in the kernel, and lose the device or the JVM.
      throw refusal(index, "null. For a null pointer, pass empty memory such as gpu.floats(0)");
    } else if (value instanceof GpuArray array) {
      DeviceMemory elements = array.memory();
      memory(API.span(elements), API.type(elements));
    } else if (value instanceof Texture texture) {
      put(ArgumentTag.TEXTURE, API.handle(texture).id());
    } else if (value instanceof Image image) {
      long level = API.texels(image)[0];
      put(ArgumentTag.IMAGE, API.handle(image).id());
      put(Math.max(level, 0));
    } else if (value instanceof PitchedMemory rows) {
      memory(API.span(rows.memory()), API.type(rows.format().type()));
    } else if (value instanceof LocalMemory local) {
      put(ArgumentTag.LOCAL, local.bytes());
    } else if (value instanceof Sampler sampler) {
      put(ArgumentTag.SAMPLER, API.encode(sampler).length);
      put(API.encode(sampler));
    } else if (value instanceof Short number) {
      scalar(ElementType.SHORT, number);
    } else if (value instanceof Byte number) {
      scalar(ElementType.BYTE, number);
    } else if (value instanceof Character character) {
      scalar(ElementType.CHAR, character);
    } else if (value instanceof Boolean flag) {
      scalar(ElementType.BOOLEAN, flag ? 1 : 0);
    } else if (value instanceof ByteBuffer struct) {
      if (struct.order() != ByteOrder.nativeOrder()) {
        throw refusal(index, "a ByteBuffer in the wrong order; fill it in ByteOrder.nativeOrder()");
      }
      value(index, ElementType.BYTE, struct.slice(), struct.remaining());
    } else {
      ElementType type = ElementType.ofArray(value);
      if (type == null || type == ElementType.BOOLEAN) {
        throw refusal(
            index, "a " + value.getClass().getSimpleName() + ", which no kernel can take");
      }
      value(index, type, type.wrap(value), Array.getLength(value));
    }
  }

  private void addStruct(int index, Record struct, Object[] all) {
    RecordLayout<?> layout;
    ByteBuffer bytes;
    try {
      layout = RecordLayout.of(struct.getClass());
      bytes = layout.pack(List.of(struct), 1);
    } catch (IllegalArgumentException e) {
      throw refusal(index, "a record that can't be a struct: " + e.getMessage());
    }
    checkStruct(index, layout, all);
    ElementType type = layout.elementType();
    value(index, type, type.view(bytes), layout.bytes() / type.bytes);
  }

  private void checkStruct(int index, RecordLayout<?> layout, Object[] all) {
    int parameter = index;
    if (kernel.program().gpu().device().backend() == Backend.OPENCL) {
      // There a texture fills two parameters, an image and a sampler.
      for (int i = 0; i < Math.min(index, all.length); i++) {
        parameter += all[i] instanceof Texture ? 1 : 0;
      }
    }
    String difference = API.structDifference(kernel, parameter, layout);
    if (difference != null) {
      String record = layout.type().getSimpleName();
      throw refusal(index, "not laid out as the record " + record + ": " + difference);
    }
  }

  private void memory(Span span, ElementType type) {
    put(tag(ArgumentTag.MEMORY, type), span.handle().id());
    put(span.offset(), span.bytes());
  }

  private void value(int index, ElementType type, Buffer elements, long count) {
    long bytes = count * type.bytes;
    if (bytes > LARGEST_VALUE) {
      throw refusal(index, "an array of " + count + " " + type + "s; upload it to device memory");
    }
    long[] packed = new long[(int) (bytes + 7) / Long.BYTES];
    ByteBuffer scratch = ByteBuffer.allocate(packed.length * Long.BYTES);
    type.copy(type.view(scratch.order(ByteOrder.nativeOrder())), elements);
    scratch.asLongBuffer().get(packed);
    put(tag(ArgumentTag.VALUE, type), bytes);
    put(packed);
  }

  private IllegalArgumentException refusal(int index, String what) {
    return new IllegalArgumentException("argument " + index + " of " + kernel + " is " + what);
  }

  private static long tag(int kind, ElementType type) {
    return kind | (type.code << Wire.TAG_BITS);
  }

  private void put(long first, long second) {
    reserve(2);
    words[size++] = first;
    words[size++] = second;
  }

  private void put(long... more) {
    reserve(more.length);
    System.arraycopy(more, 0, words, size, more.length);
    size += more.length;
  }

  private void reserve(int count) {
    if (size + count > words.length) {
      words = Arrays.copyOf(words, 2 * (size + count));
    }
  }
}
