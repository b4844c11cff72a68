import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.cuda.Cuda;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Drives the aarch64 library against the CUDA double, which models the kernel {@code mix}. */
class OnArm {
  private static final String PTX =
      """
      .version 7.0
      .target sm_50
      .address_size 64
      .visible .entry mix(.param .u64 to, .param .u64 from, .param .u32 count, .param .u32 add) { ret; }
      """;

  public static void main(String[] args) {
    assert System.getProperty("os.arch").equals("aarch64");
    // Large enough for the threaded copies.
    int[] values = IntStream.range(0, 1 << 20).toArray();
    try (Gpu gpu = Gpu.open("cuda")) {
      Kernel mix = Cuda.of(gpu).loadPtx(PTX).kernel("mix");
      IntMemory sum = gpu.ints(values.length);
      mix.launch(Grid.of(values.length), sum, gpu.upload(values), values.length, -7);
      assert Arrays.equals(IntStream.range(-7, values.length - 7).toArray(), sum.download());
      try {
        mix.launch(Grid.of(1), sum);
        throw new AssertionError("a launch with too few arguments went through");
      } catch (IllegalArgumentException e) {
        assert e.getMessage().contains("mix") : e;
      }
    }
  }
}
