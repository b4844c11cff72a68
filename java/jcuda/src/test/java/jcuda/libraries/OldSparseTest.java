package jcuda.libraries;

import static jcuda.jcusparse.cusparseAction.CUSPARSE_ACTION_NUMERIC;
import static jcuda.jcusparse.cusparseAction.CUSPARSE_ACTION_SYMBOLIC;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.cusparseMatrixType;
import jcuda.jcusparse.cusparsePointerMode;
import jcuda.jcusparse.cusparseStatus;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The functions that cuSPARSE has dropped, beside plain Java. {@link OnTheModelsTest} runs this
 * without a device.
 */
@SuppressWarnings("deprecation")
class OldSparseTest extends OnLibrary {
  private static final int PLAIN = 0;
  private static final int TRANSPOSED = 1;
  private static final int ADJOINT = 2;

  /** What a case has beyond the plain one. */
  enum Twist {
    NONE,
    BASE_ONE,
    /** Each array starts one element after an aligned address. */
    MISALIGNED,
    /** Dense matrices have rows between their columns that must stay as they are. */
    GAPS,
    DEVICE_MODE,
    /** The handle's stream doesn't wait for the default one. */
    OWN_STREAM,
    /** The first sparse matrix stores no value, and has null pointers for its arrays. */
    NO_VALUES,
    NO_ROWS,
    LARGE
  }

  private final cusparseHandle handle = new cusparseHandle();
  private final cusparseMatDescr general = new cusparseMatDescr();
  private Precision p = Precision.S;
  private Twist twist = Twist.NONE;
  private int base;
  private int m = 13;
  private int n = 7;
  private int k = 9;

  private record OnDevice(int count, Pointer values, Pointer offsets, Pointer columns) {}

  record Case(Precision precision, Twist twist) {}

  static Stream<Case> cases() {
    return Stream.of(Twist.values())
        .flatMap(twist -> Stream.of(Precision.values()).map(p -> new Case(p, twist)));
  }

  @Override
  void start() {
    JCusparse.setExceptionsEnabled(true);
    made(handle, JCusparse::cusparseCreate, JCusparse::cusparseDestroy);
    made(general, JCusparse::cusparseCreateMatDescr, JCusparse::cusparseDestroyMatDescr);
  }

  private void use(Case chosen) {
    p = chosen.precision();
    twist = chosen.twist();
    switch (twist) {
      case BASE_ONE -> {
        base = 1;
        JCusparse.cusparseSetMatIndexBase(general, base);
      }
      case DEVICE_MODE ->
          JCusparse.cusparseSetPointerMode(
              handle, cusparsePointerMode.CUSPARSE_POINTER_MODE_DEVICE);
      case OWN_STREAM ->
          JCusparse.cusparseSetStream(
              handle,
              made(
                  new cudaStream_t(),
                  it -> JCuda.cudaStreamCreateWithFlags(it, JCuda.cudaStreamNonBlocking),
                  JCuda::cudaStreamDestroy));
      case NO_ROWS -> m = 0;
      case LARGE -> {
        m = 130;
        n = 70;
        k = 90;
      }
      default -> {}
    }
  }

  /** Calls the function of the present precision, and waits for it. */
  private void run(String function, Object... arguments) {
    JCuda.cudaDeviceSynchronize();
    String name = "cusparse" + (function.endsWith("Nnz") ? "X" : p) + function;
    assertEquals(
        0,
        call(
            JCusparse.class,
            name,
            Stream.concat(Stream.of(handle), Stream.of(arguments)).toArray()));
    JCuda.cudaDeviceSynchronize();
  }

  /** Returns a copy on the device of an array with elements of so many bytes. */
  private Pointer place(Pointer host, int elementBytes) {
    long bytes = PointerAccess.capacity(host);
    if (bytes == 0) {
      return new Pointer();
    }
    int shift = twist == Twist.MISALIGNED ? elementBytes : 0;
    Pointer device = allocate(bytes + shift).withByteOffset(shift);
    JCuda.cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    return device;
  }

  private Pointer place(Matrix matrix) {
    return place(p.inArray(matrix), p.bytes);
  }

  private Pointer indices(int[] fromZero) {
    return place(Pointer.to(IntStream.of(fromZero).map(i -> i + base).toArray()), 4);
  }

  private OnDevice compressed(Matrix matrix) {
    Csr csr = Csr.of(matrix);
    return new OnDevice(
        csr.count(), place(csr.values()), indices(csr.offsets()), indices(csr.columns()));
  }

  /** Returns arrays for a result, which hold nonsense. */
  private OnDevice roomFor(int rows, int count) {
    int[] offsets = IntStream.generate(() -> -9).limit(rows + 1).toArray();
    int[] columns = IntStream.generate(() -> -9).limit(count).toArray();
    return new OnDevice(count, place(random(p, count, 1)), indices(offsets), indices(columns));
  }

  private Pointer scalar(Matrix value) {
    return twist == Twist.DEVICE_MODE ? place(value) : p.inArray(value);
  }

  private Pointer roomForACount() {
    return twist == Twist.DEVICE_MODE
        ? upload(Pointer.to(new int[] {-9}))
        : Pointer.to(new byte[] {9, 9, 9, 9});
  }

  private int stride(Matrix matrix) {
    return Math.max(1, matrix.rows + (twist == Twist.GAPS ? 3 : 0));
  }

  /** Returns the matrix as it lies in memory, with sevens in its gaps. */
  private Matrix laidOut(Matrix matrix) {
    Matrix all = new Matrix(stride(matrix), matrix.cols);
    Arrays.fill(all.re, 7);
    for (int column = 0; column < matrix.cols; column++) {
      System.arraycopy(matrix.re, column * matrix.rows, all.re, column * all.rows, matrix.rows);
      System.arraycopy(matrix.im, column * matrix.rows, all.im, column * all.rows, matrix.rows);
    }
    return all;
  }

  private Matrix sparse(int rows, int cols) {
    return random(p, rows, cols).where((row, column) -> random.nextInt(3) == 0);
  }

  private Matrix firstSparse(int rows, int cols) {
    return twist == Twist.NO_VALUES ? new Matrix(rows, cols) : sparse(rows, cols);
  }

  private static Matrix applied(int operation, Matrix matrix) {
    return operation == PLAIN
        ? matrix
        : operation == TRANSPOSED ? matrix.transposed() : matrix.adjoint();
  }

  /** Returns ones where the matrix stores a value. Products and sums of such never cancel. */
  private static Matrix pattern(Matrix matrix) {
    Matrix ones = new Matrix(matrix.rows, matrix.cols);
    Arrays.setAll(ones.re, i -> matrix.re[i] != 0 || matrix.im[i] != 0 ? 1 : 0);
    return ones;
  }

  private static Matrix scaled(Matrix matrix, Matrix scalar) {
    return matrix.shaped(matrix.re.length, 1).times(scalar).shaped(matrix.rows, matrix.cols);
  }

  private void assertIndices(int[] fromZero, Pointer actual) {
    assertArrayEquals(
        fromZero, IntStream.of(ints(actual, fromZero.length)).map(i -> i - base).toArray());
  }

  /** The result stores the values of {@code expected} at the places of {@code stored}. */
  private void assertStores(Matrix expected, Matrix stored, OnDevice actual) {
    Csr places = Csr.of(stored);
    assertIndices(places.offsets(), actual.offsets());
    assertIndices(places.columns(), actual.columns());
    Matrix values = new Matrix(places.count(), 1);
    for (int row = 0; row < stored.rows; row++) {
      for (int i = places.offsets()[row]; i < places.offsets()[row + 1]; i++) {
        values.re[i] = expected.re[places.columns()[i] * stored.rows + row];
        values.im[i] = expected.im[places.columns()[i] * stored.rows + row];
      }
    }
    assertHolds(p, values, actual.values());
  }

  @ParameterizedTest
  @MethodSource("cases")
  void timesAVector(Case chosen) {
    use(chosen);
    Matrix a = firstSparse(m, n);
    OnDevice csr = compressed(a);
    Matrix alpha = random(p, 1, 1);
    Matrix beta = random(p, 1, 1);
    for (int op : new int[] {PLAIN, TRANSPOSED, ADJOINT}) {
      Matrix left = applied(op, a);
      Matrix x = random(p, left.cols, 1);
      Matrix y = random(p, left.rows, 1);
      Pointer result = place(y);
      run(
          op == TRANSPOSED ? "csrmv_mp" : "csrmv",
          op,
          m,
          n,
          csr.count(),
          scalar(alpha),
          general,
          csr.values(),
          csr.offsets(),
          csr.columns(),
          place(x),
          scalar(beta),
          result);
      assertHolds(p, scaled(left.times(x), alpha).plus(scaled(y, beta)), result);
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void timesADenseMatrix(Case chosen) {
    use(chosen);
    Matrix a = firstSparse(m, k);
    OnDevice csr = compressed(a);
    Matrix alpha = random(p, 1, 1);
    Matrix beta = random(p, 1, 1);
    for (int[] ops :
        new int[][] {{PLAIN, PLAIN}, {TRANSPOSED, PLAIN}, {ADJOINT, PLAIN}, {PLAIN, TRANSPOSED}}) {
      Matrix left = applied(ops[0], a);
      Matrix right = random(p, left.cols, n);
      Matrix b = applied(ops[1], right);
      Matrix c = random(p, left.rows, n);
      Pointer result = place(laidOut(c));
      Stream<Object> rest =
          Stream.of(
              m,
              n,
              k,
              csr.count(),
              scalar(alpha),
              general,
              csr.values(),
              csr.offsets(),
              csr.columns(),
              place(laidOut(b)),
              stride(b),
              scalar(beta),
              result,
              stride(c));
      boolean plain = ops[1] == PLAIN;
      run(
          plain ? "csrmm" : "csrmm2",
          Stream.concat(IntStream.of(ops).limit(plain ? 1 : 2).boxed(), rest).toArray());
      assertHolds(p, laidOut(scaled(left.times(right), alpha).plus(scaled(c, beta))), result);
    }
  }

  @Test
  void aResultThatIsScaledByZeroMayHoldAnything() {
    Matrix a = sparse(m, k);
    OnDevice csr = compressed(a);
    Matrix b = random(p, k, n);
    Matrix nonsense = new Matrix(m, n);
    Arrays.fill(nonsense.re, Double.NaN);
    Pointer one = scalar(Matrix.scalar(1, 0));
    Pointer zero = scalar(Matrix.scalar(0, 0));
    Pointer y = place(nonsense);
    run(
        "csrmv",
        PLAIN,
        m,
        k,
        csr.count(),
        one,
        general,
        csr.values(),
        csr.offsets(),
        csr.columns(),
        place(b),
        zero,
        y);
    assertHolds(p, a.times(b).columns(0, 1), y);
    Pointer c = place(nonsense);
    run(
        "csrmm",
        PLAIN,
        m,
        n,
        k,
        csr.count(),
        one,
        general,
        csr.values(),
        csr.offsets(),
        csr.columns(),
        place(b),
        k,
        zero,
        c,
        m);
    assertHolds(p, a.times(b), c);
  }

  private void assertProduct(int opA, Matrix left, int opB, Matrix right) {
    OnDevice a = compressed(applied(opA, left));
    OnDevice b = compressed(applied(opB, right));
    Matrix stored = pattern(left).times(pattern(right));
    OnDevice c = roomFor(left.rows, Csr.of(stored).count());
    Pointer total = roomForACount();
    run(
        "csrgemmNnz",
        opA,
        opB,
        left.rows,
        right.cols,
        left.cols,
        general,
        a.count(),
        a.offsets(),
        a.columns(),
        general,
        b.count(),
        b.offsets(),
        b.columns(),
        general,
        c.offsets(),
        total);
    assertEquals(c.count(), ints(total, 1)[0]);
    assertIndices(Csr.of(stored).offsets(), c.offsets());
    run(
        "csrgemm",
        opA,
        opB,
        left.rows,
        right.cols,
        left.cols,
        general,
        a.count(),
        a.values(),
        a.offsets(),
        a.columns(),
        general,
        b.count(),
        b.values(),
        b.offsets(),
        b.columns(),
        general,
        c.values(),
        c.offsets(),
        c.columns());
    assertStores(left.times(right), stored, c);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void timesASparseMatrix(Case chosen) {
    use(chosen);
    for (int ops = 0; ops < 4; ops++) {
      assertProduct(ops / 2, firstSparse(m, k), ops % 2, sparse(k, n));
    }
    int[] mode = new int[1];
    JCusparse.cusparseGetPointerMode(handle, mode);
    assertEquals(twist == Twist.DEVICE_MODE ? 1 : 0, mode[0]);
  }

  @Test
  void aSparseProductKeepsWhatCancelsAndMayBeEmpty() {
    Matrix ones = new Matrix(2, 2);
    Arrays.fill(ones.re, 1);
    Matrix signs = ones.plus(Matrix.identity(2).times(Matrix.scalar(-2, 0)));
    assertProduct(PLAIN, ones, PLAIN, signs);
    assertProduct(
        PLAIN,
        ones.where((row, column) -> column == 0),
        PLAIN,
        ones.where((row, column) -> row == 1));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void plusASparseMatrix(Case chosen) {
    use(chosen);
    Matrix alpha = Matrix.scalar(2, p.complex ? 1 : 0);
    Matrix beta = Matrix.scalar(-0.5, 0);
    Matrix left = firstSparse(m, n);
    for (Matrix right : new Matrix[] {sparse(m, n), new Matrix(m, n)}) {
      OnDevice a = compressed(left);
      OnDevice b = compressed(right);
      Matrix stored = pattern(left).plus(pattern(right));
      OnDevice c = roomFor(m, Csr.of(stored).count());
      Pointer total = roomForACount();
      run(
          "csrgeamNnz",
          m,
          n,
          general,
          a.count(),
          a.offsets(),
          a.columns(),
          general,
          b.count(),
          b.offsets(),
          b.columns(),
          general,
          c.offsets(),
          total);
      assertEquals(c.count(), ints(total, 1)[0]);
      run(
          "csrgeam",
          m,
          n,
          scalar(alpha),
          general,
          a.count(),
          a.values(),
          a.offsets(),
          a.columns(),
          scalar(beta),
          general,
          b.count(),
          b.values(),
          b.offsets(),
          b.columns(),
          general,
          c.values(),
          c.offsets(),
          c.columns());
      assertStores(scaled(left, alpha).plus(scaled(right, beta)), stored, c);
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void convertsBetweenAllThreeForms(Case chosen) {
    use(chosen);
    Matrix a = firstSparse(m, n);
    Matrix t = a.transposed();
    int count = Csr.of(a).count();
    Pointer dense = place(laidOut(a));
    Pointer counts = allocate(4L * (m + n));
    OnDevice csr = roomFor(m, count);
    run(
        "dense2csr",
        m,
        n,
        general,
        dense,
        stride(a),
        counts,
        csr.values(),
        csr.offsets(),
        csr.columns());
    assertStores(a, a, csr);
    OnDevice csc = roomFor(n, count);
    run(
        "dense2csc",
        m,
        n,
        general,
        dense,
        stride(a),
        counts,
        csc.values(),
        csc.columns(),
        csc.offsets());
    assertStores(t, t, csc);

    OnDevice turned = roomFor(n, count);
    run(
        "csr2csc",
        m,
        n,
        count,
        csr.values(),
        csr.offsets(),
        csr.columns(),
        turned.values(),
        turned.columns(),
        turned.offsets(),
        CUSPARSE_ACTION_NUMERIC,
        base);
    assertStores(t, t, turned);
    OnDevice bare = roomFor(n, count);
    run(
        "csr2csc",
        m,
        n,
        count,
        new Pointer(),
        csr.offsets(),
        csr.columns(),
        new Pointer(),
        bare.columns(),
        bare.offsets(),
        CUSPARSE_ACTION_SYMBOLIC,
        base);
    assertStores(t, t, new OnDevice(count, turned.values(), bare.offsets(), bare.columns()));

    Pointer fromRows = place(laidOut(random(p, m, n)));
    run(
        "csr2dense",
        m,
        n,
        general,
        csr.values(),
        csr.offsets(),
        csr.columns(),
        fromRows,
        stride(a));
    assertHolds(p, laidOut(a), fromRows);
    Pointer fromColumns = place(laidOut(random(p, m, n)));
    run(
        "csc2dense",
        m,
        n,
        general,
        csc.values(),
        csc.columns(),
        csc.offsets(),
        fromColumns,
        stride(a));
    assertHolds(p, laidOut(a), fromColumns);
  }

  @Test
  void threadsWithAHandleEachDoNotDisturbOneAnother() {
    Stream.of(Precision.values())
        .parallel()
        .forEach(
            precision -> {
              OldSparseTest own = new OldSparseTest();
              own.start();
              own.timesADenseMatrix(new Case(precision, Twist.MISALIGNED));
              own.cleanUp();
            });
  }

  @Test
  void whatCannotBeDoneIsRefusedWithTheReason() {
    OnDevice a = compressed(sparse(n, n));
    Pointer one = scalar(Matrix.scalar(1, 0));
    Pointer x = place(random(p, n, n));
    assertRefused(
        "INVALID_VALUE: a size is negative",
        () ->
            JCusparse.cusparseScsr2dense(
                handle, -1, n, general, a.values(), a.offsets(), a.columns(), x, n));
    assertRefused(
        "INVALID_VALUE: a leading dimension",
        () ->
            JCusparse.cusparseScsr2dense(
                handle, n, n, general, a.values(), a.offsets(), a.columns(), x, n - 1));
    assertRefused(
        "NOT_SUPPORTED: today's cuSPARSE can't conjugate",
        () ->
            JCusparse.cusparseCcsrgemm(
                handle,
                ADJOINT,
                PLAIN,
                n,
                n,
                n,
                general,
                a.count(),
                x,
                a.offsets(),
                a.columns(),
                general,
                a.count(),
                x,
                a.offsets(),
                a.columns(),
                general,
                x,
                x,
                x));
    assertThrows(
        IllegalArgumentException.class,
        () ->
            JCusparse.cusparseScsr2dense(
                handle,
                n,
                n,
                general,
                a.values(),
                a.offsets(),
                a.columns(),
                Pointer.to(new float[n * n]),
                n));

    cusparseMatDescr fromOne =
        made(
            new cusparseMatDescr(),
            JCusparse::cusparseCreateMatDescr,
            JCusparse::cusparseDestroyMatDescr);
    JCusparse.cusparseSetMatIndexBase(fromOne, 1);
    Pointer total = roomForACount();
    assertRefused(
        "the same index base",
        () ->
            JCusparse.cusparseXcsrgeamNnz(
                handle,
                n,
                n,
                general,
                a.count(),
                a.offsets(),
                a.columns(),
                general,
                a.count(),
                a.offsets(),
                a.columns(),
                fromOne,
                x,
                total));
    assertRefused(
        "the same index base",
        () ->
            JCusparse.cusparseXcsrgemmNnz(
                handle,
                PLAIN,
                PLAIN,
                n,
                n,
                n,
                general,
                a.count(),
                a.offsets(),
                a.columns(),
                general,
                a.count(),
                a.offsets(),
                a.columns(),
                fromOne,
                x,
                total));

    JCusparse.cusparseSetMatType(general, cusparseMatrixType.CUSPARSE_MATRIX_TYPE_SYMMETRIC);
    IntSupplier symmetric =
        () ->
            JCusparse.cusparseScsrmv(
                handle,
                PLAIN,
                n,
                n,
                a.count(),
                one,
                general,
                a.values(),
                a.offsets(),
                a.columns(),
                x,
                one,
                x);
    assertRefused("store both triangles", symmetric);
    JCusparse.setExceptionsEnabled(false);
    assertEquals(cusparseStatus.CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED, symmetric.getAsInt());
  }

  private static void assertRefused(String words, IntSupplier call) {
    String message = assertThrows(CudaException.class, call::getAsInt).getMessage();
    assertTrue(message.contains(words), message);
  }
}
