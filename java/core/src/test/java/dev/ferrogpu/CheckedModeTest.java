package dev.ferrogpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.Machine;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class CheckedModeTest {
  private static final Source SOURCE =
      Source.portable(
          """
          KERNEL void add(int from, int to, GLOBAL const float *in, GLOBAL float *out) {
            for (int i = from; i < to; i++) out[i] += in[0];
          }
          """);

  private static Kernel checked(Gpu gpu) {
    TestHooks.setChecked(gpu, true);
    return gpu.compile(SOURCE).kernel("add");
  }

  private static void assertReports(String expected, Executable launch) {
    assertEquals(expected, assertThrows(GpuException.class, launch).getMessage());
  }

  @OnEachDevice
  void aWriteOutsideAnArgumentIsNamedHoweverItIsLaunched(Gpu gpu) {
    Kernel add = checked(gpu);
    FloatMemory one = gpu.upload(new float[] {1});
    FloatMemory out = gpu.floats(1000);
    String past =
        "add wrote up to 24 elements (96 bytes) past the end of argument 3 'out', which has 1000"
            + " elements";
    assertReports(past, () -> add.launch(Grid.of(1), 0, 1024, one, out));
    Launch prepared = add.prepare(Grid.of(1), 0, 1024, one, out);
    assertReports(past, prepared::run);
    assertReports(past, gpu.record(recorder -> recorder.add(prepared))::replay);
    assertReports(
        "add wrote up to 1 element (4 bytes) before the start of argument 3 'out', which has 1000"
            + " elements",
        () -> add.launch(Grid.of(1), -1, 1, one, out));
    assertReports(
        "add wrote at least 16384 elements (65536 bytes) past the end of argument 3 'out', which"
            + " has 1000 elements",
        () -> add.launch(Grid.of(1), 1000, 1000 + 16384, one, out));
    assertArrayEquals(new float[] {4, 3}, out.slice(0, 2).download());
  }

  @OnEachDevice
  void anOverrunOfASliceLeavesItsNeighboursAlone(Gpu gpu) {
    Kernel add = checked(gpu);
    FloatMemory one = gpu.upload(new float[] {1});
    ByteMemory bytes = gpu.bytes(28);
    FloatMemory middle = bytes.asFloats().slice(3, 1);
    assertReports(
        "add wrote up to 2 elements (8 bytes) past the end of argument 3 'out', which has 1"
            + " element",
        () -> add.launch(Grid.of(1), -3, 3, one, middle));
    assertArrayEquals(new float[] {0, 0, 0, 1, 0, 0, 0}, bytes.asFloats().download());
  }

  @OnEachDevice
  void rightKernelsGiveTheSameResultsFromSeveralThreads(Gpu gpu) {
    Kernel add = checked(gpu);
    FloatMemory one = gpu.upload(new float[] {1});
    FloatMemory out = gpu.floats(9);
    IntStream.range(0, 40)
        .parallel()
        .forEach(i -> add.launch(gpu.newStream(), Grid.of(1), 0, 3, one, out.slice(i % 4, 3)));
    // One slice as both arguments is one copy, so the kernel sees its own writes.
    add.launch(Grid.of(1), 0, 2, out, out);
    assertArrayEquals(new float[] {20, 40, 30, 30, 20, 10, 0, 0, 0}, out.download());
  }

  @Test
  void oclgrindSeesExactSizes() throws IOException {
    Child.Result result =
        Machine.bare().oclgrind().env("FERROGPU_CHECK", "exact").jvm(CheckedModeTest.class).run();
    assertTrue(
        result.err().contains("Invalid read of size 4") && result.err().contains("At line 2"),
        result::toString);
  }

  /** Reaches one element past an allocation that the pool would round up. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      gpu.compile(SOURCE)
          .kernel("add")
          .launch(Grid.of(1), 1000, 1001, gpu.floats(1), gpu.floats(1000));
      gpu.synchronize();
    }
  }
}
