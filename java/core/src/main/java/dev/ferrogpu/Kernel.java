package dev.ferrogpu;

import dev.ferrogpu.internal.Arguments;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.LaunchNatives;
import dev.ferrogpu.internal.ProgramNatives;
import dev.ferrogpu.internal.RecordingNatives;
import dev.ferrogpu.internal.Recordings;
import java.lang.ref.Reference;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/**
 * One kernel of a {@link Program}. It needs no closing, and any thread may launch it.
 *
 * <p>A launch checks each argument against its parameter, and throws {@link
 * IllegalArgumentException} for one that doesn't fit:
 *
 * <ul>
 *   <li>An integer takes any Java integer whose value it can hold; an unsigned one also takes the
 *       bits of the Java type of its size. {@code float} takes a float, {@code double} a double or
 *       a float, and {@code bool} a boolean.
 *   <li>A pointer takes {@link DeviceMemory} of its element type. A pointer to {@code void} or to a
 *       struct takes any. Empty memory is a null pointer.
 *   <li>A vector such as {@code float4} takes an array of its lanes. A struct takes a {@linkplain
 *       StructMemory record}, or else an array or a {@code ByteBuffer} in the native order, of its
 *       size.
 *   <li>The rest take a {@link Texture}, {@link Image}, {@link Sampler} or {@link LocalMemory}.
 * </ul>
 *
 * <p>PTX and cubin give the sizes of parameters only, so less can be checked there.
 */
public final class Kernel {
  final Program program;
  final long index;
  private final String name;

  Kernel(Program program, String name, long index) {
    this.program = program;
    this.name = name;
    this.index = index;
  }

  /** The name that this was asked for by. */
  public String name() {
    return name;
  }

  /** The program that this belongs to. */
  public Program program() {
    return program;
  }

  /** Each parameter's type, and its name where that is known. */
  public List<String> parameters() {
    return List.of(ProgramNatives.parameters(program.handle, index));
  }

  /** The most items that a group of this kernel can have on this device. */
  public int maxGroupSize() {
    return (int) ProgramNatives.maxGroupSize(program.handle, index);
  }

  /** The registers that each item uses. Empty on OpenCL, which doesn't tell. */
  public OptionalInt registers() {
    long registers = ProgramNatives.registers(program.handle, index);
    return registers < 0 ? OptionalInt.empty() : OptionalInt.of((int) registers);
  }

  /**
   * The local (in CUDA, shared) memory of each group in bytes, without what a launch adds. PoCL 5
   * reports 0.
   */
  public long localBytes() {
    return ProgramNatives.localBytes(program.handle, index);
  }

  /**
   * The memory of each item in bytes, which CUDA calls local: arrays, the stack, and registers that
   * were spilled. On a GPU it is as slow as global memory.
   */
  public long privateBytes() {
    return ProgramNatives.privateBytes(program.handle, index);
  }

  /**
   * The share, from 0 to 1, of a multiprocessor's threads that can be resident with the groups and
   * the {@linkplain Grid#sharedBytes shared bytes} of {@code grid}. Empty on OpenCL.
   *
   * @throws IllegalArgumentException if the kernel can't run on that grid
   */
  public OptionalDouble occupancy(Grid grid) {
    double share = ProgramNatives.occupancy(program.handle, index, grid.encode());
    return share < 0 ? OptionalDouble.empty() : OptionalDouble.of(share);
  }

  /** Queues a launch on the default stream. */
  public void launch(Grid grid, Object... arguments) {
    launch(program.gpu.stream(), grid, arguments);
  }

  /** Queues a launch. It waits only while several hundred earlier commands are pending. */
  public void launch(Stream stream, Grid grid, Object... arguments) {
    Handle recorder = Recordings.current();
    if (recorder != null) {
      try (Launch launch = prepare(grid, arguments)) {
        RecordingNatives.add(recorder, launch.handle);
      }
      return;
    }
    Arguments encoded = Arguments.of(this, grid, arguments);
    try {
      LaunchNatives.once(stream.handle, program.handle, index, encoded.words(), encoded.size());
    } finally {
      Reference.reachabilityFence(arguments);
    }
  }

  /** Checks a launch once, to run it many times. */
  public Launch prepare(Grid grid, Object... arguments) {
    return new Launch(program.gpu(), this, grid, arguments);
  }

  /** The {@code CUfunction} or {@code cl_kernel}. It dangles once the program is closed. */
  public long nativeHandle() {
    return ProgramNatives.rawKernel(program.handle, index);
  }

  @Override
  public String toString() {
    return program.isOpen() ? name + "(" + String.join(", ", parameters()) + ")" : name;
  }
}
