package jcuda.jcusparse;

import static jcuda.jcusparse.Failure.check;

import jcuda.Pointer;

/** The sum of two sparse matrices, over {@code csrgeam2}, which differs by taking a workspace. */
final class OldSums {
  /** The signature that {@code csrgeam2} and its size query share, but for the last parameter. */
  private interface Function<T> {
    int call(
        cusparseHandle handle,
        int m,
        int n,
        Pointer alpha,
        cusparseMatDescr descrA,
        int nnzA,
        Pointer valuesA,
        Pointer offsetsA,
        Pointer columnsA,
        Pointer beta,
        cusparseMatDescr descrB,
        int nnzB,
        Pointer valuesB,
        Pointer offsetsB,
        Pointer columnsB,
        cusparseMatDescr descrC,
        Pointer valuesC,
        Pointer offsetsC,
        Pointer columnsC,
        T last);
  }

  private record Term(Pointer scale, cusparseMatDescr descriptor, Csr matrix) {}

  private record Sum(Emulation call, Term a, Term b, cusparseMatDescr descrC, Csr c) {
    Sum {
      Emulation.requireOneBase(a.matrix(), b.matrix(), c);
    }

    boolean isEmpty() {
      return a.matrix().isEmpty() && b.matrix().isEmpty();
    }

    <T> int pass(Function<T> function, T last) {
      Csr x = a.matrix();
      Csr y = b.matrix();
      return function.call(
          call.handle,
          c.rows(),
          c.cols(),
          a.scale(),
          a.descriptor(),
          x.count(),
          x.values(),
          x.offsets(),
          x.columns(),
          b.scale(),
          b.descriptor(),
          y.count(),
          y.values(),
          y.offsets(),
          y.columns(),
          descrC,
          c.values(),
          c.offsets(),
          c.columns(),
          last);
    }

    /** Writes the result's offsets and count, and returns the workspace that this has used. */
    Pointer count(Pointer total) {
      Function<long[]> size =
          switch (call.element) {
            case S -> JCusparse::cusparseScsrgeam2_bufferSizeExt;
            case D -> JCusparse::cusparseDcsrgeam2_bufferSizeExt;
            case C -> JCusparse::cusparseCcsrgeam2_bufferSizeExt;
            case Z -> JCusparse::cusparseZcsrgeam2_bufferSizeExt;
          };
      Pointer workspace = call.workspace(bytes -> pass(size, bytes));
      Csr x = a.matrix();
      Csr y = b.matrix();
      check(
          JCusparse.cusparseXcsrgeam2Nnz(
              call.handle,
              c.rows(),
              c.cols(),
              a.descriptor(),
              x.count(),
              x.offsets(),
              x.columns(),
              b.descriptor(),
              y.count(),
              y.offsets(),
              y.columns(),
              descrC,
              c.offsets(),
              total,
              workspace));
      return workspace;
    }
  }

  private OldSums() {}

  static int csrgeamNnz(
      String name,
      cusparseHandle handle,
      int m,
      int n,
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
          // The size query wants scalars and values, but reads none. The columns stand in for
          // floats.
          Pointer scale = scalar(call);
          Term a = term(call, m, n, scale, descrA, nnzA, columnsA, offsetsA, columnsA);
          Term b = term(call, m, n, scale, descrB, nnzB, columnsB, offsetsB, columnsB);
          Csr c =
              Emulation.csr(
                  m, n, 0, Emulation.base(descrC), new Pointer(), offsetsC, new Pointer());
          Sum sum = new Sum(call, a, b, descrC, c);
          if (sum.isEmpty()) {
            call.makeEmpty(c);
            call.giveCount(total, 0);
          } else {
            sum.count(total);
          }
        });
  }

  static int csrgeam(
      String name,
      cusparseHandle handle,
      int m,
      int n,
      Pointer alpha,
      cusparseMatDescr descrA,
      int nnzA,
      Pointer valuesA,
      Pointer offsetsA,
      Pointer columnsA,
      Pointer beta,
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
          Term a = term(call, m, n, alpha, descrA, nnzA, valuesA, offsetsA, columnsA);
          Term b = term(call, m, n, beta, descrB, nnzB, valuesB, offsetsB, columnsB);
          Csr c = Emulation.csr(m, n, 0, Emulation.base(descrC), valuesC, offsetsC, columnsC);
          Sum sum = new Sum(call, a, b, descrC, c);
          if (sum.isEmpty()) {
            return;
          }
          Function<Pointer> add =
              switch (call.element) {
                case S -> JCusparse::cusparseScsrgeam2;
                case D -> JCusparse::cusparseDcsrgeam2;
                case C -> JCusparse::cusparseCcsrgeam2;
                case Z -> JCusparse::cusparseZcsrgeam2;
              };
          // The addition may rely on what counting has left in the workspace, so that is done
          // again.
          check(sum.pass(add, sum.count(scalar(call))));
        });
  }

  private static Term term(
      Emulation call,
      int rows,
      int cols,
      Pointer scale,
      cusparseMatDescr descriptor,
      int count,
      Pointer values,
      Pointer offsets,
      Pointer columns) {
    Csr given =
        Emulation.csr(rows, cols, count, Emulation.base(descriptor), values, offsets, columns);
    if (!given.isEmpty()) {
      return new Term(scale, descriptor, given);
    }
    // A program has null pointers for the arrays of an empty matrix, which cuSPARSE may refuse.
    Csr empty = call.temporary(rows, cols, 0, given.base());
    call.makeEmpty(empty);
    return new Term(scale, descriptor, empty);
  }

  /** Returns room for a float or an int, where the handle's pointer mode wants it. */
  private static Pointer scalar(Emulation call) {
    return call.deviceMode ? call.memory.allocate(Integer.BYTES) : Pointer.to(new int[1]);
  }
}
