package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.Grid;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The driver double fails each call of a whole job in turn. */
@OnCudaDouble
class DriverFaultTest {
  private static final int OUT_OF_MEMORY = 2;
  private static final int ILLEGAL_ADDRESS = 700;
  private static final int UNHEARD_OF = 123_456;

  /** An object stays if the driver refuses to free it, or to enter its context for that. */
  private static final String FREEING =
      "cu(.*(Destroy|Free|Unload|Unregister|Release)|Ctx|ThreadExchange).*";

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
      module
          .textureRef("t")
          .normalizedCoordinates(true)
          .bind(gpu.image(ImageShape.of(TexelFormat.FLOAT, 4, 4).mipmapped()));
      module.kernel("k").launch(Grid.of(1), gpu.image(ImageShape.of(TexelFormat.FLOAT, 4, 4)));
      module.global("v").asFloats().fill(2);
      assertArrayEquals(new float[] {2}, module.global("v").asFloats().download());
    }
  }

  @ParameterizedTest
  @CsvSource({UNHEARD_OF + ", 1", OUT_OF_MEMORY + ", 5"})
  void oneFailureGivesTheRightResultOrItsExceptionAndLeaksNothing(int code, int stride) {
    Set<String> failed = new TreeSet<>();
    try (LeakCheck leaks = new LeakCheck()) {
      job();
      for (int nth = 1; ; nth += stride) {
        Outcome outcome = jobFailingAt(nth, 1, code);
        if (outcome.call().isEmpty()) {
          break;
        }
        failed.add(outcome.call());
        String place = "call " + nth + ", " + outcome;
        if (!outcome.thrown() && outcome.call().matches(FREEING)) {
          leaks.acceptWhatIsLeft();
        }
        leaks.assertNone(place);
        assertEquals(List.of(), CudaDouble.violations(), place);
      }
    }
    System.out.println(failed.size() + " functions failed in turn: " + failed);
    assertTrue(failed.size() > 50 / stride, failed::toString);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, ILLEGAL_ADDRESS})
  void aDriverThatFailsForGoodHangsNothing(int code) {
    job();
    int nth = 1;
    while (!jobFailingAt(nth, Long.MAX_VALUE, code).call().isEmpty()) {
      nth += 13;
    }
    assertTrue(nth > 100);
    // The driver may have been left with work on memory that it refused to let go of.
    CudaDouble.violations();
  }

  /** The function that failed, or "" if the job has fewer calls, and whether the job noticed. */
  private record Outcome(String call, boolean thrown) {}

  private Outcome jobFailingAt(int nth, long times, int code) {
    CudaDouble.fail(CudaDouble.ANY, code, nth, times);
    boolean thrown = false;
    try {
      job();
    } catch (GpuException e) {
      assertEquals(code, e.errorCode(), () -> "call " + nth + ": " + e);
      assertTrue(e.call().startsWith("cu"), e::toString);
      thrown = true;
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError("call " + nth + ", " + CudaDouble.lastFailed(), e);
    }
    // These are one command, since a free in the background could fail unnoticed between two.
    return new Outcome(CudaDouble.command("failed; restore"), thrown);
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
