package dev.ferrogpu.array;

/** How the generated methods of {@link GpuArrays} reach native code. */
abstract class FunctionCalls {
  /** The operation with that number. */
  abstract GpuArray[] callForSeveral(int operation, Object[] arguments);

  final GpuArray call(int operation, Object[] arguments) {
    return callForSeveral(operation, arguments)[0];
  }
}
