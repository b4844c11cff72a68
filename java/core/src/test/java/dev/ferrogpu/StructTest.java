package dev.ferrogpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.OnCudaDouble;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

@SuppressWarnings("ArrayRecordComponent") // Those with arrays are never compared.
class StructTest {
  @VectorType
  record Float2(float x, float y) {}

  record Inner(byte tag, double weight) {}

  record All(boolean on, short s, Float2 at, char c, Inner inner, long big, int count) {}

  record Pair(float mass, int id) {}

  private static final Source SOURCE =
      Source.portable(
          """
          struct Inner { unsigned char tag; double weight; };
          typedef struct {
            unsigned char on; short s; float2 at; unsigned short c; struct Inner inner;
            long big; unsigned count;
          } All;
          typedef struct { float mass; int id; } Pair;
          KERNEL void add(int n, All step, GLOBAL All *all) {
            int i = GLOBAL_ID(0);
            if (i >= n) return;
            all[i].on = step.on; all[i].s += step.s; all[i].at.y += step.at.x; all[i].c += step.c;
            all[i].inner.tag += step.inner.tag; all[i].inner.weight += step.inner.weight;
            all[i].big += step.big; all[i].count += step.count;
          }
          KERNEL void pair(Pair value, GLOBAL const Pair *many) {}
          KERNEL void shift(float2 by, GLOBAL float2 *points) { points->x += by.y; }
          """);

  private static void assertRefused(String words, Executable call) {
    String message = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(message.contains(words), message);
  }

  private static All all(boolean on, int n) {
    Inner inner = new Inner((byte) n, n / 4.0);
    return new All(on, (short) -n, new Float2(3, 3 * n), (char) n, inner, (long) n << 33, n);
  }

  @GpuTest(fp64 = true, leakCheck = false)
  void aKernelAndTheHostAgreeOnEachMember(Gpu gpu) {
    Program program = gpu.compile(SOURCE);
    StructMemory<All> memory =
        gpu.upload(All.class, IntStream.range(0, 4000).mapToObj(i -> all(false, i)).toList());
    Kernel add = program.kernel("add");
    IntStream.range(0, 4)
        .parallel()
        .forEach(i -> add.launch(Grid.of(1000), 1000, all(true, 1), memory.slice(1000 * i, 1000)));
    List<All> expected = IntStream.range(1, 4001).mapToObj(i -> all(true, i)).toList();
    assertEquals(expected, memory.download());
    assertEquals(expected.subList(5, 7), memory.slice(5, 2).downloadAsync().join());
    assertEquals(4000 * 56, memory.byteSize());

    FloatMemory floats = gpu.upload(new float[] {1, 2});
    program.kernel("shift").launch(Grid.of(1), new Float2(0, 5), floats.asStructs(Float2.class));
    assertArrayEquals(new float[] {6, 2}, floats.download());
  }

  @GpuTest(images = true, leakCheck = false)
  void aStructAfterATextureIsCheckedAgainstItsOwnParameter(Gpu gpu) {
    record Swapped(int id, float mass) {}
    String text = "struct P { float mass; int id; }; KERNEL void k(IMAGE2D(t), struct P p) {}";
    Texture texture = gpu.image(ImageShape.of(TexelFormat.FLOAT, 1, 1)).texture(Sampler.NEAREST);
    Launch launch =
        gpu.compile(Source.portable(text)).kernel("k").prepare(Grid.of(1), texture, new Pair(1, 2));
    assertRefused("P.id is not at byte 0", () -> launch.set(1, new Swapped(1, 2)));
  }

  @GpuTest(fp64 = true, leakCheck = false)
  void eachDifferenceFromTheCompiledStructIsNamed(Gpu gpu) {
    nameEachDifference(gpu);
  }

  /** The double runs no kernels, but the check is NVRTC's. */
  @Test
  @OnCudaDouble
  void nvrtcNamesEachDifferenceToo() {
    try (Gpu gpu = Gpu.open()) {
      nameEachDifference(gpu);
      gpu.compile(SOURCE)
          .kernel("add")
          .prepare(Grid.of(1), 1, all(true, 1), gpu.structs(All.class, 1));
    }
  }

  private static void nameEachDifference(Gpu gpu) {
    record Swapped(int id, float mass) {}
    record Retyped(int mass, int id) {}
    record Renamed(float restMass, int id) {}
    record Shorter(float mass) {}
    Kernel pair = gpu.compile(SOURCE).kernel("pair");
    StructMemory<Pair> many = gpu.structs(Pair.class, 2);
    Grid one = Grid.of(1);
    pair.launch(one, new Pair(1, 2), many);
    assertRefused("Pair.id is not at byte 0", () -> pair.launch(one, new Swapped(1, 2), many));
    assertRefused("Pair.mass is not an integer", () -> pair.launch(one, new Retyped(1, 2), many));
    assertRefused("Pair has no member rest_mass", () -> pair.launch(one, new Renamed(1, 2), many));
    assertRefused(
        "Pair is not 4 bytes long",
        () -> pair.launch(one, new Pair(1, 2), many.asStructs(Shorter.class)));
  }

  @OnEachDevice
  void aRecordThatCannotBeAStructIsRefusedAndLeavesNothingOpen(Gpu gpu) {
    record Named(String name) {}
    record Node(int value, Node next) {}
    record Unsized(float[] values) {}
    @VectorType
    record Float3(float x, float y, float z) {}
    record Path(@ArrayLength(2) Float2[] points) {}
    assertRefused("Named.name is a String", () -> gpu.structs(Named.class, 1));
    assertRefused("Node holds itself", () -> gpu.structs(Node.class, 1));
    assertRefused("@ArrayLength", () -> gpu.structs(Unsized.class, 1));
    assertRefused("x, y, z, w", () -> gpu.structs(Float3.class, 1));
    assertRefused("element 0 is null", () -> gpu.upload(Pair.class, Arrays.asList((Pair) null)));
    assertRefused(
        "1 elements, not 2", () -> gpu.upload(Path.class, List.of(new Path(new Float2[1]))));
    assertRefused(
        "an element of Path.points is null",
        () -> gpu.upload(Path.class, List.of(new Path(new Float2[2]))));
    assertEquals(0, gpu.openResources());
    assertRefused("not whole structs", () -> gpu.ints(3).asStructs(Pair.class));
    assertRefused("the list has 0", () -> gpu.structs(Pair.class, 1).upload(List.of()));
    record Flags(@ArrayLength(3) boolean[] on) {}
    StructMemory<Flags> flags = gpu.upload(new byte[] {0, 2, 1}).asStructs(Flags.class);
    flags.upload(flags.download());
    assertArrayEquals(new byte[] {0, 1, 1}, flags.asBytes().download());
    Path read = gpu.upload(new float[] {1, 2, 3, 4}).asStructs(Path.class).download().get(0);
    assertEquals(List.of(new Float2(1, 2), new Float2(3, 4)), List.of(read.points()));
  }
}
