package dev.ferrogpu;

import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.ImageNatives;
import dev.ferrogpu.internal.Region;
import java.util.Arrays;
import java.util.Objects;

/**
 * Texels in the layout that the texture hardware reads fastest.
 *
 * <p>A kernel samples it through a {@link #texture}. Given the image itself, an OpenCL kernel gets
 * an {@code image2d_t} or its kin, and a CUDA kernel a surface object. Copies go to the first
 * mipmap level, unless this is a view of another. {@link BufferedImages} copies pictures.
 */
public final class Image extends Raster {
  private static final int ALL_LEVELS = -1;

  private final ImageShape shape;
  private final Stream stream;
  private final int level;
  private final int[] origin;

  Image(Gpu gpu, Handle handle, ImageShape shape) {
    super(gpu, handle, true, shape.format(), shape.size(0));
    this.shape = shape;
    stream = gpu.stream();
    level = ALL_LEVELS;
    origin = new int[3];
  }

  private Image(Image of, boolean owner, Stream stream, int level, int[] origin, int[] size) {
    super(of.gpu, of.handle, owner, of.format(), size);
    shape = of.shape;
    this.stream = stream;
    this.level = level;
    this.origin = origin;
  }

  /** The shape of the whole image, also if this is a view of part of it. */
  public ImageShape shape() {
    return shape;
  }

  /** A view of one whole mipmap level; 0 is the largest. */
  public Image level(int index) {
    Objects.checkIndex(index, shape.levels());
    return new Image(this, false, stream, index, new int[3], shape.size(index));
  }

  /** A view, for copies, of one slice, layer or face. */
  public Image layer(int index) {
    return region(0, 0, index, width(), height(), 1);
  }

  /** A view, for copies, of a rectangle in each slice. */
  public Image region(int x, int y, int width, int height) {
    return region(x, y, 0, width, height, depth());
  }

  /**
   * A view, for copies, of a box of texels.
   *
   * @throws IndexOutOfBoundsException if it doesn't lie within this image
   */
  public Image region(int x, int y, int z, int width, int height, int depth) {
    int[] at = {x, y, z};
    int[] box = {width, height, depth};
    Arrays.setAll(at, i -> origin[i] + Objects.checkFromIndexSize(at[i], box[i], size[i]));
    return new Image(this, false, stream, level, at, box);
  }

  /** The same image, with its copies going to {@code other}. */
  public Image on(Stream other) {
    return new Image(this, owner, Objects.requireNonNull(other, "stream"), level, origin, size);
  }

  /**
   * The {@code CUarray}, {@code CUmipmappedArray} or {@code cl_mem}. Waits for the work queued on
   * the image. Nothing checks or orders what is done with the result, and it dangles once the image
   * is closed.
   */
  public long nativeHandle() {
    return ImageNatives.expose(handle, level, stream.handle);
  }

  @Override
  Region region() {
    return Region.ofImage(stream, handle, Math.max(level, 0), origin, size);
  }

  @Override
  long[] texels() {
    return new long[] {wholeLevel()};
  }

  /** The level, or -1 for all of them. */
  int wholeLevel() {
    if (!Arrays.equals(size, shape.size(Math.max(level, 0)))) {
      throw new IllegalArgumentException("a kernel takes a whole image or level, not part of one");
    }
    return level;
  }
}
