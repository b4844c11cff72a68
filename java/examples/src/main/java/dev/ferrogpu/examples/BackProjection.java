package dev.ferrogpu.examples;

import static dev.ferrogpu.array.DType.FLOAT32;

import dev.ferrogpu.AddressMode;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.Texture;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;

/**
 * Filtered back-projection, which turns a CT scanner's projections into a picture. Arrays filter
 * each projection, and a kernel smears them back through a texture, which interpolates.
 */
public final class BackProjection {
  private static final Source SOURCE =
      Source.portable(
          """
          KERNEL void smear(IMAGE2D(rows), GLOBAL const float2 *turns, int angles, int size, GLOBAL float *out) {
            int x = GLOBAL_ID(0), y = GLOBAL_ID(1);
            if (x >= size || y >= size) return;
            float middle = size / 2.0f, u = x + 0.5f - middle, v = y + 0.5f - middle, sum = 0;
            for (int a = 0; a < angles; a++) {
              sum += READ_IMAGE2D(rows, middle + u * turns[a].x + v * turns[a].y, a + 0.5f).x;
            }
            out[y * size + x] = sum * M_PI_F / angles;
          }
          """);

  private final GpuArrays arrays;
  private final int angles;
  private final int size;
  private final Kernel smear;
  private final Image rows;
  private final Texture texture;

  /** For sinograms with a row of {@code size} for each of so many angles in half a turn. */
  public BackProjection(Gpu gpu, int angles, int size) {
    this.angles = angles;
    this.size = size;
    arrays = GpuArrays.of(gpu);
    smear = gpu.compile(SOURCE).kernel("smear");
    rows = gpu.image(ImageShape.of(TexelFormat.FLOAT, size, angles));
    texture = rows.texture(Sampler.LINEAR.withAddress(AddressMode.BORDER));
  }

  /** Fills a square picture. */
  public void reconstruct(float[] sinogram, float[] picture) {
    GpuArray ramp = arrays.arange(FLOAT32, size / 2 + 1).div(size);
    rows.copyFrom(
        arrays.array(sinogram).reshape(angles, size).rfft().times(ramp).irfft(size).memory());
    GpuArray theta = arrays.arange(FLOAT32, angles).times(Math.PI / angles);
    GpuArray out = arrays.zeros(FLOAT32, size, size);
    smear.launch(
        Grid.of(size, size), texture, arrays.complex(theta.cos(), theta.sin()), angles, size, out);
    out.copyTo(picture);
  }

  /** Prints the density in the middle of a disc, which is about 1. */
  public static void main(String[] args) {
    try (Gpu gpu = Gpu.open()) {
      GpuArray offsets = GpuArrays.of(gpu).linspace(FLOAT32, -127.5, 127.5, 256);
      GpuArray chords = offsets.square().reverseMinus(32 * 32).maximum(0).sqrt().times(2);
      float[] picture = new float[256 * 256];
      new BackProjection(gpu, 180, 256)
          .reconstruct(chords.broadcastTo(180, 256).toFloats(), picture);
      System.out.println(picture[128 * 256 + 128]);
    }
  }
}
