package dev.ferrogpu.examples;

import static dev.ferrogpu.array.DType.FLOAT32;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.ArrayImages;
import dev.ferrogpu.array.Edge;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.GpuArrays;
import dev.ferrogpu.array.Index;
import java.io.File;
import java.io.IOException;
import javax.imageio.ImageIO;

/** Finds where a blurred picture's brightness changes steeply. */
public final class EdgeDetection {
  private static final float[] BRIGHTNESS = {0.299f, 0.587f, 0.114f};

  private EdgeDetection() {}

  /** Takes the file of a picture in colour, and that of the PNG to write. */
  public static void main(String[] args) throws IOException {
    try (Gpu gpu = Gpu.open()) {
      GpuArray rgba = ArrayImages.upload(GpuArrays.of(gpu), ImageIO.read(new File(args[0])));
      GpuArray edges = thumbnail(rgba.get(Index.REST, Index.until(3)));
      ImageIO.write(ArrayImages.download(edges), "png", new File(args[1]));
    }
  }

  /** The edges as ones among zeros, at a third of the size. The colours run from 0 to 255. */
  public static GpuArray thumbnail(GpuArray rgb) {
    GpuArray grey = rgb.astype(FLOAT32).matmul(rgb.arrays().array(BRIGHTNESS));
    GpuArray blur = grey.gaussianFilter(2, Edge.NEAREST);
    GpuArray edges = blur.sobel(1, Edge.NEAREST).hypot(blur.sobel(0, Edge.NEAREST)).greater(20);
    return edges.astype(FLOAT32).resize(rgb.shape()[0] / 3, rgb.shape()[1] / 3);
  }
}
