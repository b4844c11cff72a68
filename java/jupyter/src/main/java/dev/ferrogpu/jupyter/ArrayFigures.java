package dev.ferrogpu.jupyter;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.array.DType;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.Index;
import java.util.List;

/** Arrays as pictures. */
final class ArrayFigures {
  private ArrayFigures() {}

  /** Downloads only the elements that are shown. A complex number shows as its magnitude. */
  static String picture(GpuArray array, String caption) {
    long[] shape = array.shape();
    long channels = shape.length == 2 ? 1 : shape.length == 3 ? shape[2] : 0;
    if (channels < 1 || channels > 4 || array.size() == 0) {
      throw new IllegalArgumentException(
          "a picture is [height, width] or [height, width, 1 to 4 channels], not " + array);
    }
    int step = Math.toIntExact((Math.max(shape[0], shape[1]) - 1) / Slice.LONGEST_SIDE + 1);
    GpuArray thinned = array.get(Index.ALL.step(step), Index.ALL.step(step));
    float[] values = (array.dtype().isComplex() ? thinned.abs() : thinned).toFloats();
    long[] size = thinned.shape();
    Slice slice = new Slice((int) size[1], (int) size[0], (int) channels, step, values);
    ChannelType type = array.dtype() == DType.UINT8 ? ChannelType.UINT8 : ChannelType.FLOAT32;
    return Figures.of(List.of(slice), 1, type, caption);
  }
}
