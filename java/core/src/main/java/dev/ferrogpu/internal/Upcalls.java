package dev.ferrogpu.internal;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.FatalGpuException;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.GpuInterruptedException;
import dev.ferrogpu.GpuTimeoutException;
import dev.ferrogpu.OutOfDeviceMemoryException;
import dev.ferrogpu.internal.Wire.Failure;

/** What the native library calls in Java. */
final class Upcalls {
  private Upcalls() {}

  static boolean interrupted() {
    return Thread.currentThread().isInterrupted();
  }

  /** The exception for a native error. {@code detail} is a compiler's log or an error's name. */
  static RuntimeException failure(int kind, String message, String call, String detail, int code) {
    return switch (kind) {
      case Failure.ARGUMENT -> new IllegalArgumentException(message);
      case Failure.STATE -> new IllegalStateException(message);
      case Failure.UNSUPPORTED -> new UnsupportedOperationException(message);
      case Failure.INTERRUPTED -> new GpuInterruptedException(message);
      case Failure.TIMEOUT -> new GpuTimeoutException(message);
      case Failure.SUSPENDED -> new Waits.Suspended();
      case Failure.COMPILE -> new CompileException(message, detail);
      case Failure.OUT_OF_MEMORY -> new OutOfDeviceMemoryException(message, call, detail, code);
      case Failure.OUT_OF_MEMORY_FOR_GOOD ->
          Shortage.beyondRelief(new OutOfDeviceMemoryException(message, call, detail, code));
      case Failure.CONTEXT_LOST -> new FatalGpuException(message, call, detail, code, false);
      case Failure.PROCESS_LOST -> new FatalGpuException(message, call, detail, code, true);
      default -> new GpuException(message, call, detail, code);
    };
  }
}
