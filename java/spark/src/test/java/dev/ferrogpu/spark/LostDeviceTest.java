package dev.ferrogpu.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.CudaDouble;
import dev.ferrogpu.testkit.Machine;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LostDeviceTest {
  private static final int ILLEGAL_ADDRESS = 700;
  private static final int CONTEXT_IS_DESTROYED = 709;

  @Test
  void aResetDeviceIsOpenedAgainAndAFaultedOneEndsTheExecutor() throws IOException {
    Child.Result result = Machine.bare().cudaDouble("").jvm(LostDeviceTest.class).run();
    assertEquals(ExecutorExit.CODE, result.exitCode(), result::toString);
    assertEquals("the driver lives on", result.out().strip());
    assertTrue(result.err().contains("ILLEGAL_ADDRESS"), result::toString);
  }

  public static void main(String[] args) {
    DeviceInfo device = DeviceInfo.select("cuda");
    SharedGpu first = SharedGpu.of(device);
    first.checkHealth(true);
    assertSame(first, SharedGpu.of(device));

    failAfterSomeWork(first, CONTEXT_IS_DESTROYED);
    first.checkHealth(true);
    CudaDouble.restore();
    SharedGpu second = SharedGpu.of(device);
    assertNotSame(first, second);
    assertArrayEquals(new int[] {1}, second.gpu.upload(new int[] {1}).download());

    failAfterSomeWork(second, ILLEGAL_ADDRESS);
    second.checkHealth(false);
    ExecutorExit.awaitIfBegun();
    System.out.println("the driver lives on");
    second.checkHealth(true);
    ExecutorExit.awaitIfBegun();
    System.out.println("a task ran on a lost device");
  }

  private static void failAfterSomeWork(SharedGpu shared, int code) {
    shared.gpu.ints(1).fill(1);
    CudaDouble.fail(CudaDouble.ANY, code, 1, Integer.MAX_VALUE);
  }
}
