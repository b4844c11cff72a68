package dev.ferrogpu.array;

import java.util.Arrays;
import java.util.List;

/**
 * A matrix that stores only some of its elements, row by row: the compressed sparse row format. All
 * others are zero. It never changes, and any thread may use it.
 *
 * <p>It has copies of the arrays that it was made from. Those belong to a scope, or to a call of
 * {@link GpuArrays#compute}, as any array that its values' methods make would.
 */
public final class SparseMatrix {
  private final long rows;
  private final long columns;
  private final DType dtype;
  private final long entryCount;
  private final GpuArray rowOffsets;
  private final GpuArray columnIndices;
  private final GpuArray values;

  /** Where the groups of a product start. */
  private final GpuArray splits;

  private SparseMatrix(long rows, long columns, List<GpuArray> parts) {
    parts.forEach(GpuArray::eval);
    this.rows = rows;
    this.columns = columns;
    values = parts.get(0);
    rowOffsets = parts.get(1);
    columnIndices = parts.get(2);
    splits = parts.get(3);
    dtype = values.dtype();
    entryCount = values.size();
  }

  /**
   * The matrix whose row {@code r} has the entries from {@code rowOffsets[r]} up to {@code
   * rowOffsets[r + 1]}. A row's columns may come in any order, and those that repeat add up. This
   * waits for the device to check the indices.
   *
   * @throws IllegalArgumentException if the offsets don't rise from 0 to the number of values, or a
   *     column is out of range
   */
  public static SparseMatrix csr(
      long rows, long columns, GpuArray rowOffsets, GpuArray columnIndices, GpuArray values) {
    return new SparseMatrix(
        rows, columns, values.sparseFromRows(rowOffsets, columnIndices, rows, columns));
  }

  /** As {@link #csr(long, long, GpuArray, GpuArray, GpuArray)}. */
  public static SparseMatrix csr(
      int rows, int columns, GpuArray rowOffsets, GpuArray columnIndices, GpuArray values) {
    return csr((long) rows, columns, rowOffsets, columnIndices, values);
  }

  /**
   * The matrix that has each value at its row and column, in any order. The values of one place
   * become one entry, their sum. This waits for the device.
   *
   * @throws IllegalArgumentException if an index is out of range
   */
  public static SparseMatrix fromTriplets(
      long rows, long columns, GpuArray rowIndices, GpuArray columnIndices, GpuArray values) {
    return new SparseMatrix(
        rows, columns, values.sparseFromTriplets(rowIndices, columnIndices, rows, columns));
  }

  /** As {@link #fromTriplets(long, long, GpuArray, GpuArray, GpuArray)}. */
  public static SparseMatrix fromTriplets(
      int rows, int columns, GpuArray rowIndices, GpuArray columnIndices, GpuArray values) {
    return fromTriplets((long) rows, columns, rowIndices, columnIndices, values);
  }

  /** The elements of an array of two axes that are not zero. This waits for the device. */
  public static SparseMatrix fromDense(GpuArray dense) {
    List<GpuArray> parts = dense.sparseFromDense();
    return new SparseMatrix(dense.shape()[0], dense.shape()[1], parts);
  }

  /**
   * The product with a vector or a dense matrix, which has the same bits at each run on one device.
   *
   * @throws IllegalArgumentException if the other's first axis is not as long as a row
   */
  public GpuArray matmul(GpuArray dense) {
    return values.sparseMatmul(rowOffsets, columnIndices, splits, dense, columns);
  }

  /**
   * The {@code x} for which this times {@code x} is {@code b}, as so many steps of the conjugate
   * gradient method find it, starting from zeros. The matrix must be symmetric, or Hermitian, and
   * positive definite. Steps change nothing once the residual has shrunk to the type's precision.
   *
   * @throws IllegalArgumentException unless the matrix is square, and {@code b} a vector to match
   */
  public GpuArray conjugateGradient(GpuArray b, int steps) {
    if (rows != columns || b.rank() != 1 || b.size() != rows) {
      throw new IllegalArgumentException(
          "conjugateGradient takes a square matrix and a vector to match, not a %s and the shape %s"
              .formatted(this, Arrays.toString(b.shape())));
    }
    GpuArrays arrays = values.arrays();
    return arrays.compute(
        () -> {
          DType type = matmul(b).times(1.0).dtype();
          GpuArray wide = b.astype(type.bytes() < 4 ? DType.FLOAT32 : type);
          // Scaled to 1, the squares neither overflow nor vanish. The padding serves an empty b.
          GpuArray greatest = wide.abs().pad(0, 1).max();
          GpuArray first = wide.div(greatest.equal(0).where(1, greatest));
          GpuArray size = dot(first, first);
          GpuArray enough = size.times(size.dtype() == DType.FLOAT32 ? 0x1p-48 : 0x1p-106);
          List<GpuArray> start = List.of(arrays.zeros(first.dtype(), rows), first, first, size);
          return arrays
              .repeat(steps, start, state -> descend(state, enough))
              .get(0)
              .times(greatest);
        });
  }

  /** The state is the solution, its residual, the direction, and the residual's squared length. */
  private List<GpuArray> descend(List<GpuArray> state, GpuArray enough) {
    GpuArray direction = state.get(2);
    GpuArray size = state.get(3);
    GpuArray isDone = size.lessEqual(enough);
    GpuArray image = matmul(direction);
    GpuArray step = isDone.where(0, size.div(dot(direction, image)));
    GpuArray residual = state.get(1).minus(image.times(step));
    GpuArray nextSize = dot(residual, residual);
    return List.of(
        state.get(0).plus(direction.times(step)),
        residual,
        residual.plus(direction.times(isDone.where(0, nextSize.div(size)))),
        nextSize);
  }

  private static GpuArray dot(GpuArray a, GpuArray b) {
    return a.conj().times(b).real().sum();
  }

  /** A new matrix whose rows are these columns. Making it takes a sort, so keep it for reuse. */
  public SparseMatrix transpose() {
    return new SparseMatrix(
        columns, rows, values.sparseTranspose(rowOffsets, columnIndices, columns));
  }

  /**
   * A new matrix that has other values in the same places, in the order of {@link #values}.
   *
   * @throws IllegalArgumentException unless there is one value for each entry
   */
  public SparseMatrix withValues(GpuArray others) {
    if (others.rank() != 1 || others.size() != entryCount) {
      throw new IllegalArgumentException(
          "a %s can't take values of shape %s".formatted(this, Arrays.toString(others.shape())));
    }
    return new SparseMatrix(
        rows, columns, List.of(others.copy(), rowOffsets(), columnIndices(), splits.copy()));
  }

  /** A new array with all elements. This waits for the device. */
  public GpuArray toDense() {
    GpuArrays arrays = values.arrays();
    return arrays.compute(
        () -> {
          List<GpuArray> cells = values.sparseCells(rowOffsets, columnIndices, columns);
          GpuArray dense = arrays.zeros(dtype(), rows, columns);
          dense.flatten().scatter(cells.get(0), cells.get(1));
          return dense;
        });
  }

  /** The numbers of rows and of columns. */
  public long[] shape() {
    return new long[] {rows, columns};
  }

  /** The type of the values. */
  public DType dtype() {
    return dtype;
  }

  /** How many values are stored, including any zeros among them. */
  public long entryCount() {
    return entryCount;
  }

  /** A copy of the int32 offset at which each row starts, and then the number of entries. */
  public GpuArray rowOffsets() {
    return rowOffsets.copy();
  }

  /** A copy of each entry's column, as int32. */
  public GpuArray columnIndices() {
    return columnIndices.copy();
  }

  /** A copy of each entry's value. */
  public GpuArray values() {
    return values.copy();
  }

  /** Frees the matrix at once, as {@link GpuArray#release} frees an array. */
  public void release() {
    parts().forEach(GpuArray::release);
  }

  List<GpuArray> parts() {
    return List.of(values, rowOffsets, columnIndices, splits);
  }

  @Override
  public String toString() {
    return "sparse %s [%d, %d] with %d entries".formatted(dtype(), rows, columns, entryCount());
  }
}
