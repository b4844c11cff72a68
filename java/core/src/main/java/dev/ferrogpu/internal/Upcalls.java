package dev.ferrogpu.internal;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.FatalGpuException;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.GpuInterruptedException;
import dev.ferrogpu.GpuTimeoutException;
import dev.ferrogpu.OutOfDeviceMemoryException;

/** What the native library calls in Java. */
final class Upcalls {
  private Upcalls() {}

  static boolean interrupted() {
    return Thread.currentThread().isInterrupted();
  }

  /** The exception for a native error. {@code detail} is a compiler's log or an error's name. */
  static RuntimeException failure(
      String kind, String message, String call, String detail, int code) {
    return switch (kind) {
      case "argument" -> new IllegalArgumentException(message);
      case "state" -> new IllegalStateException(message);
      case "unsupported" -> new UnsupportedOperationException(message);
      case "interrupted" -> new GpuInterruptedException(message);
      case "timeout" -> new GpuTimeoutException(message);
      case "compile" -> new CompileException(message, detail);
      case "memory" -> new OutOfDeviceMemoryException(message, call, detail, code);
      case "context lost" -> new FatalGpuException(message, call, detail, code, false);
      case "process lost" -> new FatalGpuException(message, call, detail, code, true);
      default -> new GpuException(message, call, detail, code);
    };
  }
}
