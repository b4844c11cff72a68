package jcuda.jcusparse;

import static jcuda.jcusparse.Failure.check;
import static jcuda.jcusparse.Failure.require;
import static jcuda.jcusparse.cusparseIndexType.CUSPARSE_INDEX_32I;
import static jcuda.jcusparse.cusparseMatrixType.CUSPARSE_MATRIX_TYPE_GENERAL;
import static jcuda.jcusparse.cusparseOperation.CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
import static jcuda.jcusparse.cusparseOperation.CUSPARSE_OPERATION_TRANSPOSE;
import static jcuda.jcusparse.cusparseOrder.CUSPARSE_ORDER_COL;
import static jcuda.jcusparse.cusparseOrder.CUSPARSE_ORDER_ROW;
import static jcuda.jcusparse.cusparseStatus.CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED;
import static jcuda.jcusparse.cusparseStatus.CUSPARSE_STATUS_NOT_SUPPORTED;
import static jcuda.jcusparse.cusparseStatus.CUSPARSE_STATUS_SUCCESS;

import dev.ferrogpu.jcuda.internal.HostPointers;
import dev.ferrogpu.jcuda.libraries.PointerModes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.Sizeof;
import jcuda.runtime.cudaStream_t;

/**
 * One call of a function that cuSPARSE has dropped, made of the calls that it has today. This owns
 * the descriptors and the temporary memory of those, and bridges what they ask of their operands.
 */
final class Emulation implements AutoCloseable {
  /**
   * The old functions took any address of an element. Some of the present kernels load 16 bytes at
   * a time, and ruin the context if that is misaligned, so such operands pass through a copy.
   */
  private static final int ALIGNMENT = 16;

  final cusparseHandle handle;
  final Element element;
  final StreamMemory memory;

  /** Whether the program has put the handle's scalars in device memory. */
  final boolean deviceMode;

  private final List<Runnable> copiesBack = new ArrayList<>();
  private final Deque<Runnable> cleanUps = new ArrayDeque<>();

  private Emulation(String name, cusparseHandle handle) {
    cudaStream_t stream = new cudaStream_t();
    check(JCusparse.cusparseGetStream(handle, stream));
    this.handle = handle;
    element = Element.of(name);
    memory = new StreamMemory(stream);
    deviceMode = PointerModes.isOnDevice(handle);
  }

  /** Runs the steps of the function {@code name}, and returns or throws its status. */
  static int run(String name, cusparseHandle handle, Consumer<Emulation> steps) {
    try (Emulation call = new Emulation(name, handle)) {
      steps.accept(call);
      call.copiesBack.forEach(Runnable::run);
      return CUSPARSE_STATUS_SUCCESS;
    } catch (Failure failure) {
      return JCusparse.LIBRARY.check(name, failure.status, failure.getMessage());
    }
  }

  /** Adds a step for the end of the call, whether or not that succeeds. The last runs first. */
  void onClose(Runnable cleanUp) {
    cleanUps.push(cleanUp);
  }

  @Override
  public void close() {
    try (memory) {
      cleanUps.forEach(Runnable::run);
    }
  }

  /** The present calls refuse to conjugate real numbers, where the old ones only transposed. */
  int operation(int given) {
    require(
        given >= 0 && given <= CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, "no operation is " + given);
    return element.isComplex() ? given : Math.min(given, CUSPARSE_OPERATION_TRANSPOSE);
  }

  /** Returns the index base of a general matrix, and refuses any other. */
  static int base(cusparseMatDescr descriptor) {
    require(PointerAccess.value(descriptor) != 0, "a cusparseMatDescr has not been created");
    if (JCusparse.cusparseGetMatType(descriptor) != CUSPARSE_MATRIX_TYPE_GENERAL) {
      throw new Failure(
          CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED,
          "today's cuSPARSE does this for general matrices only; store both triangles");
    }
    return JCusparse.cusparseGetMatIndexBase(descriptor);
  }

  /** The present sums get different index bases wrong, and the products refuse them. */
  static void requireOneBase(Csr a, Csr b, Csr c) {
    if (a.base() != c.base() || b.base() != c.base()) {
      throw new Failure(
          CUSPARSE_STATUS_NOT_SUPPORTED,
          "today's cuSPARSE needs the same index base for all three matrices");
    }
  }

  /** Returns a matrix of the program's, once its arguments are checked. */
  static Csr csr(
      int rows, int cols, int count, int base, Pointer values, Pointer offsets, Pointer columns) {
    require(rows >= 0 && cols >= 0 && count >= 0, "a size is negative");
    require(base == 0 || base == 1, "the index base must be 0 or 1");
    refuseJavaArrays(values, offsets, columns);
    return new Csr(rows, cols, count, base, values, offsets, columns);
  }

  /** Returns a matrix of the program's, once its arguments are checked. */
  static Dense dense(int rows, int cols, int stride, Pointer values) {
    require(rows >= 0 && cols >= 0, "a size is negative");
    require(stride >= rows, "a leading dimension is less than the number of rows");
    refuseJavaArrays(values);
    return new Dense(rows, cols, stride, values);
  }

  private static void refuseJavaArrays(Pointer... pointers) {
    for (Pointer pointer : pointers) {
      if (HostPointers.isMovable(pointer) && PointerAccess.capacity(pointer) > 0) {
        throw new IllegalArgumentException(
            "A matrix or vector is in a Java array, but must be in device memory");
      }
    }
  }

  /**
   * Returns the memory that a present call asks for through {@code size}, or a null pointer for
   * none.
   */
  Pointer workspace(ToIntFunction<long[]> size) {
    long[] bytes = new long[1];
    check(size.applyAsInt(bytes));
    return bytes[0] == 0 ? new Pointer() : memory.allocate(bytes[0]);
  }

  private static boolean isAligned(Pointer pointer) {
    return PointerAccess.value(pointer) % ALIGNMENT == 0;
  }

  private Pointer toRead(Pointer given, long bytes) {
    if (bytes > 0 && isAligned(given)) {
      return given;
    }
    Pointer copy = memory.allocate(bytes);
    if (bytes > 0) {
      memory.copy(copy, given, bytes);
    }
    return copy;
  }

  /** Returns the matrix, with aligned copies of those of its arrays that need one. */
  Csr toRead(Csr a) {
    return withEachArray(a, this::toRead);
  }

  /** Returns the matrix with each array replaced. The function gets an array and its bytes. */
  private Csr withEachArray(Csr a, BiFunction<Pointer, Long, Pointer> replacement) {
    return new Csr(
        a.rows(),
        a.cols(),
        a.count(),
        a.base(),
        replacement.apply(a.values(), valueBytes(a)),
        replacement.apply(a.offsets(), offsetBytes(a)),
        replacement.apply(a.columns(), columnBytes(a)));
  }

  /** Returns the matrix, or an aligned copy without gaps. */
  Dense toRead(Dense a) {
    if (isAligned(a.values())) {
      return a;
    }
    Dense copy = temporary(a.rows(), a.cols());
    memory.copy(copy, a, element);
    return copy;
  }

  /** As {@link #toRead(Dense)}, for a matrix that is then written too. */
  Dense toUpdate(Dense a) {
    Dense copy = toRead(a);
    if (!isAligned(a.values())) {
      copiesBack.add(() -> memory.copy(a, copy, element));
    }
    return copy;
  }

  /** Returns where to write the bytes that {@code given} has once the call has succeeded. */
  Pointer toWrite(Pointer given, long bytes) {
    if (isAligned(given)) {
      return given;
    }
    Pointer copy = memory.allocate(bytes);
    copiesBack.add(() -> memory.copy(given, copy, bytes));
    return copy;
  }

  /** Returns where to write a matrix whose count is known. */
  Csr toWrite(Csr a) {
    return withEachArray(a, this::toWrite);
  }

  /**
   * Returns where to write a matrix. It has no gaps, since cuSPARSE may clear all that it is given.
   */
  Dense toWrite(Dense a) {
    if (isAligned(a.values()) && a.stride() == a.rows()) {
      return a;
    }
    Dense copy = temporary(a.rows(), a.cols());
    copiesBack.add(() -> memory.copy(a, copy, element));
    return copy;
  }

  Dense temporary(int rows, int cols) {
    return new Dense(rows, cols, rows, memory.allocate((long) rows * cols * element.bytes));
  }

  Csr temporary(int rows, int cols, int count, int base) {
    return new Csr(
        rows,
        cols,
        count,
        base,
        memory.allocate((long) count * element.bytes),
        memory.allocate((rows + 1L) * Sizeof.INT),
        memory.allocate((long) count * Sizeof.INT));
  }

  long valueBytes(Csr a) {
    return (long) a.count() * element.bytes;
  }

  static long offsetBytes(Csr a) {
    return (a.rows() + 1L) * Sizeof.INT;
  }

  static long columnBytes(Csr a) {
    return (long) a.count() * Sizeof.INT;
  }

  /** Writes the offsets of a matrix with no values, which some present calls leave unwritten. */
  void makeEmpty(Csr a) {
    if (a.rows() > 0 || PointerAccess.value(a.offsets()) != 0) {
      memory.fill(a.offsets(), a.rows() + 1L, a.base());
    }
  }

  /** Gives the program the number of values in a result, where its pointer mode says. */
  void giveCount(Pointer total, int count) {
    if (deviceMode) {
      refuseJavaArrays(total);
      memory.fill(total, 1, count);
    } else {
      StreamMemory.writeOnHost(total, count, "nnzTotalDevHostPtr");
    }
  }

  cusparseSpMatDescr describe(Csr a) {
    cusparseSpMatDescr made = new cusparseSpMatDescr();
    check(
        JCusparse.cusparseCreateCsr(
            made,
            a.rows(),
            a.cols(),
            a.count(),
            a.offsets(),
            a.columns(),
            a.values(),
            CUSPARSE_INDEX_32I,
            CUSPARSE_INDEX_32I,
            a.base(),
            element.dataType));
    onClose(() -> JCusparse.cusparseDestroySpMat(made));
    return made;
  }

  /** Describes the matrix or, over the same memory, its transpose. */
  cusparseDnMatDescr describe(Dense a, boolean transposed) {
    cusparseDnMatDescr made = new cusparseDnMatDescr();
    check(
        JCusparse.cusparseCreateDnMat(
            made,
            transposed ? a.cols() : a.rows(),
            transposed ? a.rows() : a.cols(),
            a.stride(),
            a.values(),
            element.dataType,
            transposed ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
    onClose(() -> JCusparse.cusparseDestroyDnMat(made));
    return made;
  }

  /** Describes a result whose count a present call is yet to find, and whose offsets it writes. */
  cusparseSpMatDescr describeUncounted(Csr a, Pointer offsets) {
    return describe(
        new Csr(a.rows(), a.cols(), 0, a.base(), new Pointer(), offsets, new Pointer()));
  }

  /** Returns the count that a present call has found for a result. */
  static int count(cusparseSpMatDescr result) {
    long[] count = new long[1];
    check(JCusparse.cusparseSpMatGetSize(result, new long[1], new long[1], count));
    require(count[0] < Integer.MAX_VALUE, "the result has too many values for 32-bit indices");
    return (int) count[0];
  }

  cusparseDnVecDescr describeVector(Dense a) {
    cusparseDnVecDescr made = new cusparseDnVecDescr();
    check(JCusparse.cusparseCreateDnVec(made, a.rows(), a.values(), element.dataType));
    onClose(() -> JCusparse.cusparseDestroyDnVec(made));
    return made;
  }
}
