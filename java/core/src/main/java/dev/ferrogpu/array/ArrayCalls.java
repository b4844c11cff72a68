package dev.ferrogpu.array;

/**
 * How the methods of a {@link GpuArray} reach native code. Each topic's methods are a class between
 * this and that, which is generated from {@code rust/array/src/operations}.
 */
abstract class ArrayCalls {
  /** The element-wise step in that row of the table. */
  abstract GpuArray apply(int row);

  abstract GpuArray apply(int row, GpuArray other);

  abstract GpuArray apply(int row, Number other);

  /** The operation with that number. This array is the first argument. */
  abstract GpuArray call(int operation, Object[] arguments);

  abstract GpuArray[] callForSeveral(int operation, Object[] arguments);

  /** The view with that number, whose arguments are numbers. */
  abstract GpuArray view(int operation, Object[] arguments);

  final GpuArray self() {
    return (GpuArray) this;
  }
}
