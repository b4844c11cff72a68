package dev.ferrogpu.internal;

import dev.ferrogpu.OutOfDeviceMemoryException;
import java.util.function.Supplier;

/** Runs the collector when native memory is short, since it feels no pressure from that itself. */
public final class Allocations {
  /** The JDK gives direct buffers as much before it collects. */
  private static final long ALLOWANCE = Math.min(Runtime.getRuntime().maxMemory(), 1L << 40);

  /** The least that the host memory has been since the last collection, which so is in use. */
  private static volatile long floor;

  private Allocations() {}

  public static Handle make(Supplier<Handle> allocation) {
    // The host has no limit to run into: it kills the process instead.
    long hostBytes = MemoryNatives.hostBytes();
    if (hostBytes < floor) {
      floor = hostBytes;
    } else if (hostBytes > 2 * floor + ALLOWANCE) {
      Handle.closeForgotten();
      floor = MemoryNatives.hostBytes();
    }
    try {
      return allocation.get();
    } catch (OutOfDeviceMemoryException e) {
      Handle.closeForgotten();
      return allocation.get();
    }
  }
}
