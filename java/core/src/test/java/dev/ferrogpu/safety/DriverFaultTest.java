package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static dev.ferrogpu.safety.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;

import dev.ferrogpu.GpuException;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The driver double fails each call of a whole job in turn. */
@OnCudaDouble
class DriverFaultTest {
  private static final int OUT_OF_MEMORY = 2;
  private static final int ILLEGAL_ADDRESS = 700;
  private static final int UNHEARD_OF = 123_456;

  /** Once the driver has refused to free an object, the object is bound to stay. */
  private static final String FREEING = ".*(Destroy|Free|Unload|Unregister|Release).*";

  private static final Source OLD_KERNEL =
      Source.cuda(
          """
          texture<float, 2> t;
          __device__ float v;
          __global__ void k(cudaSurfaceObject_t s) { surf2Dwrite(v + tex2D(t, 0, 0), s, 0, 0); }
          """);

  private final int[] large = Checks.randomInts(1, 100_000);

  private void job() {
    try (Gpu gpu = Gpu.open()) {
      new Everything(gpu).runJob();
      assertArrayEquals(large, gpu.upload(large).download());
      CudaModule module = Cuda.of(gpu).compile(OLD_KERNEL);
      module.textureRef("t").bind(gpu.image(ImageShape.of(TexelFormat.FLOAT, 4, 4).mipmapped()));
      module.kernel("k").launch(Grid.of(1), gpu.image(ImageShape.of(TexelFormat.FLOAT, 4, 4)));
      module.global("v").asFloats().fill(2);
      assertArrayEquals(new float[] {2}, module.global("v").asFloats().download());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {UNHEARD_OF, OUT_OF_MEMORY})
  void oneFailureGivesTheRightResultOrItsExceptionAndLeaksNothing(int code) {
    job();
    Set<String> failed = new TreeSet<>();
    Map<String, Long> before = Map.of();
    for (int nth = 1; ; nth++) {
      String call = jobFailingAt(nth, 1, code);
      if (call.isEmpty()) {
        break;
      }
      failed.add(call);
      String place = "call " + nth + ", " + call;
      if (call.matches(FREEING)) {
        // Only a release of the context would end what the failed call left behind.
        before = settled();
      } else {
        Map<String, Long> expected = before;
        eventually(
            () -> CudaDouble.live().equals(expected), () -> place + " left " + CudaDouble.live());
      }
      assertEquals(List.of(), CudaDouble.violations(), place);
    }
    assertTrue(failed.size() > 25, failed::toString);
    job();
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, ILLEGAL_ADDRESS})
  void aDriverThatFailsForGoodHangsNothing(int code) {
    job();
    int nth = 1;
    while (!jobFailingAt(nth, Long.MAX_VALUE, code).isEmpty()) {
      nth += 7;
    }
    assertTrue(nth > 100);
    // The driver may have been left with work on memory that it refused to let go of.
    CudaDouble.violations();
  }

  private static Map<String, Long> settled() {
    Map<String, Long> live = CudaDouble.live();
    for (Map<String, Long> last = Map.of(); !live.equals(last); live = CudaDouble.live()) {
      last = live;
      LockSupport.parkNanos(30_000_000);
    }
    return live;
  }

  /** Returns the function that failed, or "" if the job has fewer calls. */
  private String jobFailingAt(int nth, long times, int code) {
    CudaDouble.fail(CudaDouble.ANY, code, nth, times);
    try {
      job();
    } catch (GpuException e) {
      assertEquals(code, e.errorCode(), () -> "call " + nth + ": " + e);
      assertTrue(e.call().startsWith("cu"), e::toString);
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError("call " + nth + ", " + CudaDouble.lastFailed(), e);
    }
    String call = CudaDouble.lastFailed();
    CudaDouble.restore();
    return call;
  }

  @Test
  void anUnknownCodeIsReportedAsItIs() {
    try (Gpu gpu = Gpu.open()) {
      CudaDouble.fail("cuStreamCreate", UNHEARD_OF);
      GpuException e = assertRefused(GpuException.class, "123456", gpu::newStream);
      assertEquals("cuStreamCreate", e.call());
    }
  }

  @Test
  void aFailedFirstWriteShowsNothingOfTheBlocksLastOwner() {
    try (Gpu gpu = Gpu.open()) {
      gpu.upload(new int[] {7, 7}).close();
      IntMemory memory = gpu.ints(2);
      CudaDouble.fail("cuMemcpyHtoDAsync", UNHEARD_OF);
      assertThrows(GpuException.class, () -> memory.upload(new int[] {1, 1}));
      assertArrayEquals(new int[2], memory.download());
    }
  }
}
