package dev.ferrogpu;

import dev.ferrogpu.internal.Arguments;
import dev.ferrogpu.internal.ElementType;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.LaunchNatives;
import dev.ferrogpu.internal.RecordingNatives;
import dev.ferrogpu.internal.Recordings;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;

/**
 * A kernel with its grid and arguments, checked once. Running it makes no garbage, and neither does
 * changing a number, memory or texture in it. Arguments count from 0.
 *
 * <p>It can't run while its program or one of its arguments is closed. Their memory is freed only
 * once this is closed too, or no longer names them.
 */
public final class Launch extends Resource {
  /** Held so that the collector doesn't close what this launch names. */
  private final Object[] arguments;

  private final Kernel kernel;
  private final Arguments scratch;

  Launch(Gpu gpu, Kernel kernel, Grid grid, Object[] arguments) {
    super(gpu, prepare(gpu, kernel, grid, arguments), true);
    this.kernel = kernel;
    this.arguments = Arrays.copyOf(arguments, arguments.length, Object[].class);
    scratch = new Arguments(kernel, 4);
  }

  /** The kernel that this runs. */
  public Kernel kernel() {
    return kernel;
  }

  /** Queues the launch on the default stream. */
  public void run() {
    run(gpu.stream());
  }

  /** Queues the launch. Changes that are made later don't affect it. */
  public void run(Stream stream) {
    try {
      Handle recorder = Recordings.current();
      if (recorder == null) {
        LaunchNatives.run(handle, stream.handle);
      } else {
        RecordingNatives.add(recorder, handle);
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Changes the grid. */
  public Launch grid(Grid grid) {
    LaunchNatives.setGrid(handle, grid.encode());
    return this;
  }

  /** Changes an argument to an int. */
  public Launch set(int index, int value) {
    return setScalar(index, ElementType.INT, value);
  }

  /** Changes an argument to a long. */
  public Launch set(int index, long value) {
    return setScalar(index, ElementType.LONG, value);
  }

  /** Changes an argument to a float. */
  public Launch set(int index, float value) {
    return setScalar(index, ElementType.FLOAT, Float.floatToRawIntBits(value));
  }

  /** Changes an argument to a double. */
  public Launch set(int index, double value) {
    return setScalar(index, ElementType.DOUBLE, Double.doubleToRawLongBits(value));
  }

  /** Changes an argument to anything that {@link Kernel#launch} takes. */
  public Launch set(int index, Object value) {
    synchronized (scratch) {
      scratch.clear().add(index, value, arguments);
      send(index);
      arguments[index] = value;
    }
    return this;
  }

  private Launch setScalar(int index, ElementType type, long bits) {
    synchronized (scratch) {
      scratch.clear().scalar(type, bits);
      send(index);
    }
    return this;
  }

  private void send(int index) {
    Objects.checkIndex(index, arguments.length);
    LaunchNatives.set(handle, index, scratch.words(), scratch.size());
  }

  private static Handle prepare(Gpu gpu, Kernel kernel, Grid grid, Object[] arguments) {
    Arguments encoded = Arguments.of(kernel, grid, arguments);
    return LaunchNatives.prepare(
        gpu.handle, kernel.program.handle, kernel.index, encoded.words(), encoded.size());
  }
}
