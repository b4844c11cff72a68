package dev.ferrogpu;

import dev.ferrogpu.internal.Completions;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.ImageNatives;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.MemoryNatives;
import dev.ferrogpu.internal.RecordLayout;
import dev.ferrogpu.internal.Span;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** This package's side of {@link Internals}. */
final class InternalsImpl extends Internals {
  @Override
  public Handle handle(Gpu gpu) {
    return gpu.handle;
  }

  @Override
  public boolean isScope(Gpu gpu) {
    return gpu.parent != null;
  }

  @Override
  public @Nullable Gpu closedOwner(Gpu gpu) {
    Gpu closed = null;
    for (Gpu owner = gpu; owner != null; owner = owner.parent) {
      closed = owner.handle.wasClosed() ? owner : closed;
    }
    return closed;
  }

  @Override
  public Handle handle(Resource resource) {
    return resource.handle;
  }

  @Override
  public long[] texels(Raster raster) {
    return raster.texels();
  }

  @Override
  public long[] texels(DeviceMemory memory, TexelFormat format) {
    if (!format.isHeldBy(memory.type) || memory.byteSize() % format.bytes() != 0) {
      throw new IllegalArgumentException(memory + " doesn't hold texels of " + format);
    }
    return memory.span.texels(format, memory.byteSize() / format.bytes(), 1, 0);
  }

  @Override
  public long[] encode(Sampler sampler) {
    return sampler.encode();
  }

  @Override
  public Sampler sampler(long[] encoded) {
    return new Sampler(encoded);
  }

  @Override
  public Program program(Gpu gpu, Handle handle) {
    return new Program(gpu, handle, null);
  }

  @Override
  public ByteMemory memory(Gpu gpu, Handle handle, boolean owner) {
    return new ByteMemory(Span.of(gpu, handle, MemoryNatives.bytes(handle), owner));
  }

  @Override
  public Image image(Gpu gpu, Handle handle) {
    return new Image(gpu, handle, ImageShape.decode(ImageNatives.shape(handle)));
  }

  @Override
  public Texture texture(Gpu gpu, Handle handle) {
    return new Texture(gpu, handle);
  }

  @Override
  public Stream stream(Gpu gpu, Handle handle) {
    return new Stream(gpu, handle, true);
  }

  @Override
  public Span span(DeviceMemory memory) {
    return memory.span;
  }

  @Override
  public ElementType type(DeviceMemory memory) {
    return memory.type;
  }

  @Override
  public ElementType type(ChannelType channel) {
    return channel.element;
  }

  @Override
  public int code(ChannelType channel) {
    return channel.code;
  }

  @Override
  public TexelFormat format(long channelType, long channels) {
    return new TexelFormat(ChannelType.of(channelType), (int) channels);
  }

  @Override
  public long[] encode(Grid grid) {
    return grid.encode();
  }

  @Override
  public String[] encode(Source source) {
    return Objects.requireNonNull(source, "source").encode();
  }

  @Override
  public DeviceMemory memory(Span span, ElementType type) {
    return switch (type) {
      case BOOLEAN -> new BooleanMemory(span);
      case BYTE -> new ByteMemory(span);
      case SHORT -> new ShortMemory(span);
      case CHAR -> new CharMemory(span);
      case INT -> new IntMemory(span);
      case LONG -> new LongMemory(span);
      case FLOAT -> new FloatMemory(span);
      case DOUBLE -> new DoubleMemory(span);
    };
  }

  @Override
  public Completions completions(Stream stream) {
    return stream.completions;
  }

  @Override
  public RecordLayout<?> layout(StructMemory<?> memory) {
    return memory.layout;
  }

  @Override
  public @Nullable String structDifference(Kernel kernel, int parameter, RecordLayout<?> layout) {
    return kernel.program.recordChecks.difference(kernel.program, kernel.index, parameter, layout);
  }
}
