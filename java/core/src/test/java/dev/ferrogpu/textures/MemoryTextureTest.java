package dev.ferrogpu.textures;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.Backend;
import dev.ferrogpu.ByteMemory;
import dev.ferrogpu.ChannelType;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.cuda.PitchedMemory;
import dev.ferrogpu.junit.GpuTest;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** Textures over linear and pitched memory. */
class MemoryTextureTest {
  private static final List<TexelFormat> FORMATS =
      List.of(TexelFormat.FLOAT, TexelFormat.RGBA8, new TexelFormat(ChannelType.INT16, 2));
  private static final List<Point> INDICES =
      IntStream.range(-2, 103).mapToObj(i -> Point.at(i, 0, 0)).toList();

  @GpuTest(backends = Backend.CUDA)
  void linearMemoryIsFetchedByIndexAndIsZeroBeyondItsEnds(Gpu gpu) {
    try (Sampling sampling = new Sampling(gpu)) {
      for (TexelFormat format : FORMATS) {
        Texels texels = Texels.random(ImageShape.of(format, 100));
        sampling.check(sampling.gpu.upload(texels.bytes(0)), texels, INDICES);
      }
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void aSliceIsFetchedFromItsOwnStart(Gpu gpu) {
    Texels texels = Texels.random(ImageShape.of(TexelFormat.FLOAT, 100));
    try (Sampling sampling = new Sampling(gpu)) {
      ByteMemory whole = sampling.gpu.bytes(4096);
      whole.fill((byte) 0x41);
      ByteMemory slice = whole.slice(1024, 400);
      slice.upload(texels.bytes(0));
      sampling.check(slice, texels, INDICES);

      Executable misaligned = () -> Cuda.of(gpu).texture(whole.slice(4, 400), TexelFormat.FLOAT);
      String message = assertThrows(IllegalArgumentException.class, misaligned).getMessage();
      assertTrue(message.contains("multiple of"), message);
    }
  }

  @GpuTest(backends = Backend.CUDA)
  void pitchedMemoryIsSampledAsAnImageWithoutItsPadding(Gpu gpu) {
    try (Sampling sampling = new Sampling(gpu)) {
      for (TexelFormat format : FORMATS) {
        Texels texels = Texels.random(ImageShape.of(format, 131, 5));
        PitchedMemory memory = Cuda.of(sampling.gpu).pitched(format, 131, 5);
        memory.memory().fill((byte) 0x41);
        memory.upload(texels.bytes(0));
        Sampler filter = format.type() == ChannelType.INT16 ? Sampler.NEAREST : Sampler.LINEAR;
        sampling.check(memory, texels, filter, Fetch.PLAIN, Point.around(texels.shape, 1, false));
        for (AddressMode mode : AddressMode.values()) {
          Sampler sampler = filter.withNormalizedCoordinates(true).withAddress(mode);
          sampling.check(memory, texels, sampler, Fetch.PLAIN, Point.around(texels.shape, 1, true));
        }
      }
    }
  }
}
