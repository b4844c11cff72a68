package jcuda.jcufft;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A handle to a cuFFT plan. */
public class cufftHandle {
  int id;

  /** What the plan transforms, once it has been made. */
  @Nullable Layout layout;

  /** Makes a null handle, for a call to fill in. */
  public cufftHandle() {}

  void setId(int id) {
    this.id = id;
    layout = null;
  }

  void planned(int type, int batch, long... size) {
    layout = Layout.packed(type, batch, size);
  }

  void planned(
      int rank,
      int[] n,
      int @Nullable [] inembed,
      int istride,
      int idist,
      int @Nullable [] onembed,
      int ostride,
      int odist,
      int type,
      int batch) {
    planned(
        rank,
        Arrays.stream(n).asLongStream().toArray(),
        longs(inembed),
        istride,
        idist,
        longs(onembed),
        ostride,
        odist,
        type,
        batch);
  }

  void planned(
      int rank,
      long[] n,
      long @Nullable [] inembed,
      long istride,
      long idist,
      long @Nullable [] onembed,
      long ostride,
      long odist,
      int type,
      long batch) {
    long[] size = Arrays.copyOf(n, rank);
    layout =
        inembed == null || onembed == null
            ? Layout.packed(type, batch, size)
            : Layout.strided(
                type,
                batch,
                size,
                new Layout.Strides(inembed, istride, idist),
                new Layout.Strides(onembed, ostride, odist));
  }

  private static long @Nullable [] longs(int @Nullable [] values) {
    return values == null ? null : Arrays.stream(values).asLongStream().toArray();
  }

  @Override
  public String toString() {
    return layout == null
        ? "cufftHandle[uninitialized]"
        : "cufftHandle[id=" + id + ",type=" + cufftType.stringFor(layout.type()) + "]";
  }
}
