package dev.ferrogpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.junit.GpuTest;
import java.util.List;

class ScopeTest {
  private static final Source SAMPLE =
      Source.portable(
          "KERNEL void k(IMAGE2D(in), GLOBAL float *out) { *out = READ_IMAGE2D(in, 0, 0).x; }");

  @GpuTest(images = true, leakCheck = false)
  void keptResultsOutliveTheirScopeAndMakeThingsInTheOuterOne(Gpu gpu) {
    Gpu outer = gpu.scope();
    Gpu inner = outer.scope();
    FloatMemory scratch = inner.upload(new float[] {5});
    FloatMemory out = inner.keep(inner.floats(2).slice(0, 1));
    Image image = inner.keep(inner.image(ImageShape.of(TexelFormat.FLOAT, 1, 1)));
    Kernel kernel = inner.keep(inner.compile(SAMPLE)).kernel("k");
    Stream stream = inner.keep(inner.newStream());
    image.copyFrom(scratch);
    inner.close();
    assertFalse(scratch.isOpen());

    kernel.prepare(Grid.of(1), image.texture(Sampler.NEAREST), out).run(stream);
    stream.record().synchronize();
    assertSame(outer, out.asInts().gpu());
    assertSame(gpu, outer.keep(out).gpu());
    outer.close();
    assertEquals(List.of(false, false), List.of(image.isOpen(), stream.isOpen()));
    assertArrayEquals(new float[] {5}, out.download());
    assertEquals(1, gpu.openResources());

    String message =
        assertThrows(
                IllegalArgumentException.class,
                () ->
                    gpu.compile(SAMPLE)
                        .kernel("k")
                        .launch(Grid.of(1), gpu.image(image.shape()), out))
            .getMessage();
    assertTrue(message.contains("needs a Texture") && message.contains("image.texture("), message);
  }

  @OnEachDevice
  void keepingLeavesWhatBelongsFurtherOutAndRefusesAStrangers(Gpu gpu) {
    IntMemory outside = gpu.keep(gpu.ints(1));
    try (Gpu scope = gpu.scope();
        Gpu other = gpu.scope()) {
      assertSame(gpu, scope.keep(outside).gpu());
      assertSame(scope, scope.keep(scope.stream()).gpu());
      assertThrows(IllegalArgumentException.class, () -> scope.keep(other.ints(1)));
      IntMemory closed = scope.ints(1);
      closed.close();
      assertThrows(IllegalStateException.class, () -> scope.keep(closed));
    }
    assertEquals(1, gpu.openResources());
  }
}
