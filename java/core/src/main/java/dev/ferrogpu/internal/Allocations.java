package dev.ferrogpu.internal;

import dev.ferrogpu.OutOfDeviceMemoryException;
import dev.ferrogpu.internal.Wire.Pressure;
import java.util.function.Supplier;

/** Makes the resources that a program is to close, and finds room for them if it has lost some. */
public final class Allocations {
  /** The JDK gives direct buffers as much before it collects. */
  static final long HOST_BYTES = Math.min(Runtime.getRuntime().maxMemory(), 1L << 40);

  private Allocations() {}

  /** Repeats the allocation for as long as there is a remedy for its lack of memory. */
  public static Handle make(Supplier<Handle> allocation) {
    int pressure = CollectorNatives.pressureOfResources(HOST_BYTES);
    if (pressure != Pressure.NONE) {
      Collector.relieve(pressure, () -> CollectorNatives.pressureOfResources(HOST_BYTES), true);
    }
    Shortage shortage = null;
    try {
      while (true) {
        try {
          return allocation.get();
        } catch (OutOfDeviceMemoryException e) {
          shortage = Shortage.relieve(shortage, e);
        }
      }
    } finally {
      // The test spares a program's first call the loading of that class.
      if (shortage != null) {
        Shortage.end(shortage);
      }
    }
  }
}
