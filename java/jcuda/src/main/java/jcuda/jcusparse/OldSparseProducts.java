package jcuda.jcusparse;

import static jcuda.jcusparse.Failure.check;
import static jcuda.jcusparse.cusparseOperation.CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
import static jcuda.jcusparse.cusparsePointerMode.CUSPARSE_POINTER_MODE_DEVICE;
import static jcuda.jcusparse.cusparsePointerMode.CUSPARSE_POINTER_MODE_HOST;
import static jcuda.jcusparse.cusparseStatus.CUSPARSE_STATUS_NOT_SUPPORTED;

import java.util.function.IntFunction;
import java.util.function.ToIntBiFunction;
import jcuda.Pointer;

/**
 * The product of two sparse matrices, over {@code cusparseSpGEMM}. A program first asks for the
 * result's offsets and count, then allocates, and then asks for the rest. The present call can't
 * count without multiplying, so each of the two steps computes the product.
 */
final class OldSparseProducts {
  private static final int PLAIN = cusparseOperation.CUSPARSE_OPERATION_NON_TRANSPOSE;

  private OldSparseProducts() {}

  /** After their operations, A is {@code m} by {@code k}, and B is {@code k} by {@code n}. */
  static int csrgemmNnz(
      String name,
      cusparseHandle handle,
      int transA,
      int transB,
      int m,
      int n,
      int k,
      cusparseMatDescr descrA,
      int nnzA,
      Pointer offsetsA,
      Pointer columnsA,
      cusparseMatDescr descrB,
      int nnzB,
      Pointer offsetsB,
      Pointer columnsB,
      cusparseMatDescr descrC,
      Pointer offsetsC,
      Pointer total) {
    return Emulation.run(
        name,
        handle,
        call -> {
          Csr a = factor(call, transA, m, k, descrA, nnzA, ones(call, nnzA), offsetsA, columnsA);
          Csr b = factor(call, transB, k, n, descrB, nnzB, ones(call, nnzB), offsetsB, columnsB);
          Csr c =
              Emulation.csr(
                  m, n, 0, Emulation.base(descrC), new Pointer(), offsetsC, new Pointer());
          call.giveCount(
              total, multiply(call, a, b, c, count -> call.temporary(m, n, count, c.base())));
        });
  }

  static int csrgemm(
      String name,
      cusparseHandle handle,
      int transA,
      int transB,
      int m,
      int n,
      int k,
      cusparseMatDescr descrA,
      int nnzA,
      Pointer valuesA,
      Pointer offsetsA,
      Pointer columnsA,
      cusparseMatDescr descrB,
      int nnzB,
      Pointer valuesB,
      Pointer offsetsB,
      Pointer columnsB,
      cusparseMatDescr descrC,
      Pointer valuesC,
      Pointer offsetsC,
      Pointer columnsC) {
    return Emulation.run(
        name,
        handle,
        call -> {
          Csr a = factor(call, transA, m, k, descrA, nnzA, valuesA, offsetsA, columnsA);
          Csr b = factor(call, transB, k, n, descrB, nnzB, valuesB, offsetsB, columnsB);
          Csr c = Emulation.csr(m, n, 0, Emulation.base(descrC), valuesC, offsetsC, columnsC);
          multiply(call, a, b, c, c::withCount);
        });
  }

  /** Returns values for a matrix of which only the pattern is given. No sum of them is zero. */
  private static Pointer ones(Emulation call, int count) {
    Pointer values = call.memory.allocate((long) count * Float.BYTES);
    if (count > 0) {
      call.memory.fill(values, count, Float.floatToIntBits(1));
    }
    return values;
  }

  /** Returns a factor after its operation, since the present call applies none. */
  private static Csr factor(
      Emulation call,
      int operation,
      int rows,
      int cols,
      cusparseMatDescr descriptor,
      int count,
      Pointer values,
      Pointer offsets,
      Pointer columns) {
    int op = call.operation(operation);
    int base = Emulation.base(descriptor);
    if (op == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE) {
      throw new Failure(
          CUSPARSE_STATUS_NOT_SUPPORTED,
          "today's cuSPARSE can't conjugate a factor of a sparse product");
    }
    if (op == PLAIN) {
      return Emulation.csr(rows, cols, count, base, values, offsets, columns);
    }
    Csr stored =
        Emulation.csr(/* rows= */ cols, /* cols= */ rows, count, base, values, offsets, columns);
    Csr transposed = call.temporary(rows, cols, count, base);
    OldConversions.transpose(call, stored, transposed, cusparseAction.CUSPARSE_ACTION_NUMERIC);
    return transposed;
  }

  /**
   * Writes the offsets of {@code c}, and returns its count.
   *
   * @param room gives the matrix that takes so many values and their columns
   */
  private static int multiply(Emulation call, Csr a, Csr b, Csr c, IntFunction<Csr> room) {
    Emulation.requireOneBase(a, b, c);
    if (a.isEmpty() || b.isEmpty()) {
      call.makeEmpty(c);
      return 0;
    }
    cusparseHandle handle = call.handle;
    // The old function had no scalars, so it worked in either pointer mode.
    if (call.deviceMode) {
      check(JCusparse.cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_HOST));
      call.onClose(() -> JCusparse.cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
    }
    boolean single = call.element == Element.S || call.element == Element.C;
    Pointer one = single ? Pointer.to(new float[] {1, 0}) : Pointer.to(new double[] {1, 0});
    Pointer zero = Pointer.to(new double[2]);
    Pointer offsets = call.toWrite(c.offsets(), Emulation.offsetBytes(c));
    cusparseSpMatDescr left = call.describe(call.toRead(a));
    cusparseSpMatDescr right = call.describe(call.toRead(b));
    cusparseSpMatDescr result = call.describeUncounted(c, offsets);
    cusparseSpGEMMDescr state = new cusparseSpGEMMDescr();
    check(JCusparse.cusparseSpGEMM_createDescr(state));
    call.onClose(() -> JCusparse.cusparseSpGEMM_destroyDescr(state));
    int type = call.element.dataType;
    int algorithm = cusparseSpGEMMAlg.CUSPARSE_SPGEMM_DEFAULT;
    runStage(
        call,
        (bytes, buffer) ->
            JCusparse.cusparseSpGEMM_workEstimation(
                handle, PLAIN, PLAIN, one, left, right, zero, result, type, algorithm, state, bytes,
                buffer));
    runStage(
        call,
        (bytes, buffer) ->
            JCusparse.cusparseSpGEMM_compute(
                handle, PLAIN, PLAIN, one, left, right, zero, result, type, algorithm, state, bytes,
                buffer));
    int count = Emulation.count(result);
    if (count == 0) {
      call.makeEmpty(c.withOffsets(offsets));
      return 0;
    }
    Csr target = call.toWrite(room.apply(count).withOffsets(offsets));
    check(JCusparse.cusparseCsrSetPointers(result, offsets, target.columns(), target.values()));
    check(
        JCusparse.cusparseSpGEMM_copy(
            handle, PLAIN, PLAIN, one, left, right, zero, result, type, algorithm, state));
    return count;
  }

  /** Each stage is called first without a buffer, and then says how large it must be. */
  private static void runStage(Emulation call, ToIntBiFunction<long[], Pointer> stage) {
    long[] bytes = new long[1];
    check(stage.applyAsInt(bytes, new Pointer()));
    check(stage.applyAsInt(bytes, call.memory.allocate(bytes[0])));
  }
}
