package jcuda.jcusparse;

import static jcuda.jcusparse.Failure.check;
import static jcuda.jcusparse.Failure.require;
import static jcuda.jcusparse.cusparseAction.CUSPARSE_ACTION_NUMERIC;
import static jcuda.jcusparse.cusparseAction.CUSPARSE_ACTION_SYMBOLIC;

import jcuda.Pointer;

/**
 * Conversions between dense matrices and the two compressed forms. A matrix in column form is
 * treated as its transpose in row form.
 */
final class OldConversions {
  private OldConversions() {}

  static int csr2csc(
      String name,
      cusparseHandle handle,
      int m,
      int n,
      int nnz,
      Pointer csrValues,
      Pointer csrOffsets,
      Pointer csrColumns,
      Pointer cscValues,
      Pointer cscRows,
      Pointer cscOffsets,
      int action,
      int base) {
    return Emulation.run(
        name,
        handle,
        call -> {
          boolean numeric = action == CUSPARSE_ACTION_NUMERIC;
          require(numeric || action == CUSPARSE_ACTION_SYMBOLIC, "no action is " + action);
          // A program that wants only the pattern may pass anything for the values.
          long bytes = (long) nnz * call.element.bytes;
          Pointer from = numeric ? csrValues : call.memory.allocate(bytes);
          Pointer to = numeric ? cscValues : call.memory.allocate(bytes);
          transpose(
              call,
              Emulation.csr(m, n, nnz, base, from, csrOffsets, csrColumns),
              Emulation.csr(n, m, nnz, base, to, cscOffsets, cscRows),
              action);
        });
  }

  static void transpose(Emulation call, Csr source, Csr target, int action) {
    if (source.isEmpty()) {
      call.makeEmpty(target);
      return;
    }
    Csr a = call.toRead(source);
    Csr t = call.toWrite(target);
    int type = call.element.dataType;
    int algorithm = cusparseCsr2CscAlg.CUSPARSE_CSR2CSC_ALG1;
    Pointer workspace =
        call.workspace(
            bytes ->
                JCusparse.cusparseCsr2cscEx2_bufferSize(
                    call.handle,
                    a.rows(),
                    a.cols(),
                    a.count(),
                    a.values(),
                    a.offsets(),
                    a.columns(),
                    t.values(),
                    t.offsets(),
                    t.columns(),
                    type,
                    action,
                    a.base(),
                    algorithm,
                    bytes));
    check(
        JCusparse.cusparseCsr2cscEx2(
            call.handle,
            a.rows(),
            a.cols(),
            a.count(),
            a.values(),
            a.offsets(),
            a.columns(),
            t.values(),
            t.offsets(),
            t.columns(),
            type,
            action,
            a.base(),
            algorithm,
            workspace));
  }

  /** The present call counts for itself, so the counts of the rows go unused. */
  static int dense2csr(
      String name,
      cusparseHandle handle,
      int m,
      int n,
      cusparseMatDescr descrA,
      Pointer a,
      int lda,
      Pointer unusedCounts,
      Pointer values,
      Pointer offsets,
      Pointer columns) {
    return Emulation.run(
        name,
        handle,
        call ->
            compress(
                call,
                Emulation.dense(m, n, lda, a),
                false,
                Emulation.csr(m, n, 0, Emulation.base(descrA), values, offsets, columns)));
  }

  static int dense2csc(
      String name,
      cusparseHandle handle,
      int m,
      int n,
      cusparseMatDescr descrA,
      Pointer a,
      int lda,
      Pointer unusedCounts,
      Pointer values,
      Pointer rows,
      Pointer offsets) {
    return Emulation.run(
        name,
        handle,
        call ->
            compress(
                call,
                Emulation.dense(m, n, lda, a),
                true,
                Emulation.csr(n, m, 0, Emulation.base(descrA), values, offsets, rows)));
  }

  static int csr2dense(
      String name,
      cusparseHandle handle,
      int m,
      int n,
      cusparseMatDescr descrA,
      Pointer values,
      Pointer offsets,
      Pointer columns,
      Pointer a,
      int lda) {
    return Emulation.run(
        name,
        handle,
        call ->
            expand(
                call,
                Emulation.csr(m, n, 0, Emulation.base(descrA), values, offsets, columns),
                Emulation.dense(m, n, lda, a),
                false));
  }

  static int csc2dense(
      String name,
      cusparseHandle handle,
      int m,
      int n,
      cusparseMatDescr descrA,
      Pointer values,
      Pointer rows,
      Pointer offsets,
      Pointer a,
      int lda) {
    return Emulation.run(
        name,
        handle,
        call ->
            expand(
                call,
                Emulation.csr(n, m, 0, Emulation.base(descrA), values, offsets, rows),
                Emulation.dense(m, n, lda, a),
                true));
  }

  /**
   * The present call leaves the indices of a row in any order, where the old ones sorted them. So
   * this compresses the other way round, and then transposes, which sorts.
   */
  private static void compress(Emulation call, Dense source, boolean transposed, Csr target) {
    if (source.isEmpty()) {
      call.makeEmpty(target);
      return;
    }
    Csr turned =
        call.temporary(/* rows= */ target.cols(), /* cols= */ target.rows(), 0, target.base());
    cusparseDnMatDescr from = call.describe(call.toRead(source), !transposed);
    cusparseSpMatDescr to = call.describeUncounted(turned, turned.offsets());
    int algorithm = cusparseDenseToSparseAlg.CUSPARSE_DENSETOSPARSE_ALG_DEFAULT;
    Pointer workspace =
        call.workspace(
            bytes ->
                JCusparse.cusparseDenseToSparse_bufferSize(
                    call.handle, from, to, algorithm, bytes));
    check(JCusparse.cusparseDenseToSparse_analysis(call.handle, from, to, algorithm, workspace));
    int count = Emulation.count(to);
    Csr room =
        call.temporary(turned.rows(), turned.cols(), count, turned.base())
            .withOffsets(turned.offsets());
    if (count > 0) {
      check(JCusparse.cusparseCsrSetPointers(to, room.offsets(), room.columns(), room.values()));
      check(JCusparse.cusparseDenseToSparse_convert(call.handle, from, to, algorithm, workspace));
    }
    transpose(call, room, target.withCount(count), CUSPARSE_ACTION_NUMERIC);
  }

  private static void expand(Emulation call, Csr uncounted, Dense target, boolean transposed) {
    if (target.isEmpty()) {
      return;
    }
    // The present call needs the count, which the old one found in the last offset.
    int count = call.memory.read(uncounted.offsets(), uncounted.rows()) - uncounted.base();
    require(count >= 0, "the last offset is less than the index base");
    if (count == 0) {
      call.memory.clear(target, call.element);
      return;
    }
    cusparseSpMatDescr from = call.describe(call.toRead(uncounted.withCount(count)));
    cusparseDnMatDescr to = call.describe(call.toWrite(target), transposed);
    int algorithm = cusparseSparseToDenseAlg.CUSPARSE_SPARSETODENSE_ALG_DEFAULT;
    Pointer workspace =
        call.workspace(
            bytes ->
                JCusparse.cusparseSparseToDense_bufferSize(
                    call.handle, from, to, algorithm, bytes));
    check(JCusparse.cusparseSparseToDense(call.handle, from, to, algorithm, workspace));
  }
}
