package dev.ferrogpu.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ferrogpu.testkit.Machine;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Drivers leave the JVM's signal handlers working, with no flag and no preloaded library. */
class SignalsTest {
  @Test
  void otherThreadsMayFaultWhilePoclStarts() throws IOException {
    // With a second driver, the loader starts both within its first call.
    for (Machine machine :
        new Machine[] {Machine.bare().pocl(), Machine.bare().pocl().openClDouble("cpu")}) {
      machine
          .jvm(
              () -> {
                JvmSignals.whileOthersFault(() -> assertFalse(Device.all().isEmpty()));
                JvmSignals.assertWhole();
              })
          .flags("-Xint")
          .run()
          .assertSuccess();
    }
  }

  @Test
  void anotherDriversHandlersAreUndone() throws IOException {
    Machine.bare()
        .openClDouble("rude")
        .check(
            () -> {
              assertEquals("Rude", Device.getDefault().name());
              JvmSignals.assertWhole();
            });
  }
}
