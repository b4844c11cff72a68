package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Event;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.LongMemory;
import dev.ferrogpu.Source;
import dev.ferrogpu.Stream;
import dev.ferrogpu.testkit.CudaDouble;
import java.util.stream.IntStream;

/**
 * A stream whose kernel runs until the test releases it, so that a test can say what must happen
 * meanwhile without timing anything.
 *
 * <p>The kernel watches a flag whose address it gets as a number, which hides the flag from the
 * library's ordering. It gives up after some seconds, so a call that wrongly waits for it fails the
 * test and doesn't hang it. The CUDA double runs no device code, so there it always runs that long.
 */
final class Hold implements AutoCloseable {
  private static final Source SOURCE =
      Source.portable(
          """
          KERNEL void address_of(GLOBAL int *flag, GLOBAL long *address) { *address = (long) flag; }

          KERNEL void spin_until(int milliseconds, long address) {
            volatile GLOBAL int *released = (volatile GLOBAL int *) address;
          #if defined(__CUDA_ARCH__) || defined(__NV_CL_C_VERSION)
            long start, now;
            asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
            do {
              asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
            } while (!*released && now - start < (long) 1000000 * milliseconds);
          #else
            for (long i = 0; !*released && i < (long) 2000000 * milliseconds; i++) {}
          #endif
          }
          """);

  /** The stream that is held. */
  final Stream stream;

  private final Gpu scope;
  private final Kernel spin;
  private final IntMemory flag;
  private final long address;
  private Event end;

  /** Holds nothing yet: a test first does what may wait for the whole card, such as compiling. */
  Hold(Gpu gpu) {
    assumeFalse(Checks.isInterpreted(gpu), "Oclgrind runs kernels on the thread that waits");
    assumeTrue(gpu.device().computeUnits() > 1, "the device runs one command at a time");
    scope = gpu.scope();
    stream = scope.newStream();
    flag = scope.ints(1).on(scope.newStream());
    spin = Kernels.compile(scope, SOURCE).kernel("spin_until");
    LongMemory found = scope.longs(1);
    spin.program().kernel("address_of").launch(Grid.of(1), flag, found);
    address = found.download()[0];
    launch(0);
    release();
  }

  /** Queues the kernel. */
  void start() {
    boolean counts = scope.device().kind() == DeviceInfo.Kind.CPU;
    launch(CudaDouble.isInstalled() ? 1000 : counts ? 10_000 : 2500);
  }

  private void launch(int milliseconds) {
    flag.fill(0);
    flag.download();
    spin.launch(stream, Grid.of(1), milliseconds, address);
    end = stream.record();
  }

  /** The point in the stream just after the kernel. */
  Event end() {
    return end;
  }

  /** Asks twice, since the double's first answer about any work is that it is unfinished. */
  boolean hasEnded() {
    return IntStream.range(0, 2).anyMatch(attempt -> end.isDone());
  }

  /** Fails if the kernel has given up, which means that {@code what} waited for it. */
  void assertNotWaitedForBy(String what) {
    assertFalse(hasEnded(), what + " waited for a kernel on another stream");
  }

  /** Ends the kernel. */
  void release() {
    flag.fill(1);
    flag.download();
    end.synchronize();
  }

  @Override
  public void close() {
    try (scope) {
      release();
    }
  }
}
