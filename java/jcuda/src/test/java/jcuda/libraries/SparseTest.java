package jcuda.libraries;

import static jcuda.jcusparse.cusparseIndexBase.CUSPARSE_INDEX_BASE_ZERO;
import static jcuda.jcusparse.cusparseIndexType.CUSPARSE_INDEX_32I;
import static jcuda.jcusparse.cusparseOperation.CUSPARSE_OPERATION_NON_TRANSPOSE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.driver.JCudaDriver;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseAction;
import jcuda.jcusparse.cusparseCsr2CscAlg;
import jcuda.jcusparse.cusparseDnMatDescr;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.cusparseOrder;
import jcuda.jcusparse.cusparseSpMVAlg;
import jcuda.jcusparse.cusparseSpMatDescr;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SparseTest extends OnLibrary {
  private static final int M = 13;
  private static final int N = 9;
  private static final int PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE;
  private static final int DEFAULT_ALGORITHM = 0;

  private final cusparseHandle handle = new cusparseHandle();
  private final long[] size = new long[1];

  @Override
  void start() {
    JCusparse.setExceptionsEnabled(true);
    made(handle, JCusparse::cusparseCreate, JCusparse::cusparseDestroy);
  }

  private Matrix sparse(Precision p) {
    return random(p, M, N).where((row, column) -> random.nextInt(3) == 0);
  }

  private cusparseSpMatDescr csr(
      Precision p, int count, Pointer offsets, Pointer columns, Pointer values) {
    return made(
        new cusparseSpMatDescr(),
        it ->
            JCusparse.cusparseCreateCsr(
                it,
                M,
                N,
                count,
                offsets,
                columns,
                values,
                CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_BASE_ZERO,
                p.dataType),
        it -> JCusparse.cusparseDestroySpMat(it.asConst()));
  }

  private cusparseSpMatDescr csr(Precision p, Csr a) {
    return csr(
        p,
        a.count(),
        upload(Pointer.to(a.offsets())),
        upload(Pointer.to(a.columns())),
        upload(p, a.values()));
  }

  private cusparseDnVecDescr vector(Precision p, int length, Pointer values) {
    return made(
        new cusparseDnVecDescr(),
        it -> JCusparse.cusparseCreateDnVec(it, length, values, p.dataType),
        it -> JCusparse.cusparseDestroyDnVec(it.asConst()));
  }

  private cusparseDnMatDescr dense(Precision p, int rows, int cols, Pointer values) {
    return made(
        new cusparseDnMatDescr(),
        it ->
            JCusparse.cusparseCreateDnMat(
                it, rows, cols, rows, values, p.dataType, cusparseOrder.CUSPARSE_ORDER_COL),
        it -> JCusparse.cusparseDestroyDnMat(it.asConst()));
  }

  /** The model of cuSPARSE can't be captured, so this is not in {@link OldSparseTest}. */
  @Test
  @SuppressWarnings("deprecation")
  void anOldProductCanBeCapturedInAGraph() {
    Precision p = Precision.S;
    Matrix a = sparse(p);
    Csr csr = Csr.of(a);
    Matrix b = random(p, N, 1);
    Pointer values = upload(p, csr.values());
    Pointer offsets = upload(Pointer.to(csr.offsets()));
    Pointer columns = upload(Pointer.to(csr.columns()));
    Pointer x = upload(p, b);
    Pointer y = upload(p, new Matrix(M, 1));
    Pointer one = Pointer.to(new float[] {1});
    cusparseMatDescr general =
        made(
            new cusparseMatDescr(),
            JCusparse::cusparseCreateMatDescr,
            JCusparse::cusparseDestroyMatDescr);
    CUstream stream =
        made(new CUstream(), it -> JCudaDriver.cuStreamCreate(it, 0), JCudaDriver::cuStreamDestroy);
    JCusparse.cusparseSetStream(handle, new cudaStream_t(stream));

    assertEquals(
        0,
        JCudaDriver.cuStreamBeginCapture(
            stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL));
    JCusparse.cusparseScsrmv(
        handle, PLAIN, M, N, csr.count(), one, general, values, offsets, columns, x, one, y);
    CUgraph graph =
        made(
            new CUgraph(),
            it -> assertEquals(0, JCudaDriver.cuStreamEndCapture(stream, it)),
            JCudaDriver::cuGraphDestroy);
    CUgraphExec twice =
        made(
            new CUgraphExec(),
            it -> JCudaDriver.cuGraphInstantiate(it, graph, 0),
            JCudaDriver::cuGraphExecDestroy);
    JCudaDriver.cuGraphLaunch(twice, stream);
    JCudaDriver.cuGraphLaunch(twice, stream);
    JCudaDriver.cuStreamSynchronize(stream);
    assertHolds(p, a.times(b).plus(a.times(b)), y);
  }

  @ParameterizedTest
  @EnumSource
  void timesAVectorAndAMatrix(Precision p) {
    Matrix a = sparse(p);
    Matrix alpha = random(p, 1, 1);
    Matrix beta = random(p, 1, 1);
    Matrix b = random(p, N, 4);
    Matrix c = random(p, M, 4);
    Matrix expected = a.times(b).times(alpha).plus(c.times(beta));
    var matA = csr(p, Csr.of(a)).asConst();
    Pointer pa = p.inArray(alpha);
    Pointer pb = p.inArray(beta);

    Pointer y = upload(p, c);
    var vecX = vector(p, N, upload(p, b)).asConst();
    var vecY = vector(p, M, y);
    JCusparse.cusparseSpMV_bufferSize(
        handle, PLAIN, pa, matA, vecX, pb, vecY, p.dataType, DEFAULT_ALGORITHM, size);
    JCusparse.cusparseSpMV(
        handle, PLAIN, pa, matA, vecX, pb, vecY, p.dataType, DEFAULT_ALGORITHM, allocate(size[0]));
    assertHolds(p, expected.columns(0, 1), y);

    Pointer product = upload(p, c);
    var matB = dense(p, N, 4, upload(p, b)).asConst();
    var matC = dense(p, M, 4, product);
    JCusparse.cusparseSpMM_bufferSize(
        handle, PLAIN, PLAIN, pa, matA, matB, pb, matC, p.dataType, DEFAULT_ALGORITHM, size);
    JCusparse.cusparseSpMM(
        handle,
        PLAIN,
        PLAIN,
        pa,
        matA,
        matB,
        pb,
        matC,
        p.dataType,
        DEFAULT_ALGORITHM,
        allocate(size[0]));
    assertHolds(p, expected, product);
  }

  @Test
  void aProgramForJCuda11NeedsNoConstantDescriptors() {
    Precision p = Precision.D;
    Matrix a = sparse(p);
    Matrix x = random(p, N, 1);
    Pointer one = Pointer.to(new double[] {1});
    Pointer y = upload(p, new Matrix(M, 1));
    cusparseSpMatDescr matA = csr(p, Csr.of(a));
    cusparseDnVecDescr vecX = vector(p, N, upload(p, x));
    cusparseDnVecDescr vecY = vector(p, M, y);
    int algorithm = cusparseSpMVAlg.CUSPARSE_CSRMV_ALG1;
    JCusparse.cusparseSpMV_bufferSize(
        handle, PLAIN, one, matA, vecX, one, vecY, p.dataType, algorithm, size);
    JCusparse.cusparseSpMV(
        handle, PLAIN, one, matA, vecX, one, vecY, p.dataType, algorithm, allocate(size[0]));
    assertHolds(p, a.times(x), y);
  }

  @ParameterizedTest
  @EnumSource
  void fromDenseToCsrAndOnToCooCscAndDense(Precision p) {
    Matrix a = sparse(p);
    Csr expected = Csr.of(a);
    int count = expected.count();
    Pointer offsets = allocate(4 * (M + 1));
    var from = dense(p, M, N, upload(p, a)).asConst();
    cusparseSpMatDescr to = csr(p, 0, offsets, null, null);
    JCusparse.cusparseDenseToSparse_bufferSize(handle, from, to, DEFAULT_ALGORITHM, size);
    Pointer buffer = allocate(size[0]);
    JCusparse.cusparseDenseToSparse_analysis(handle, from, to, DEFAULT_ALGORITHM, buffer);
    JCusparse.cusparseSpMatGetSize(to.asConst(), new long[1], new long[1], size);
    assertEquals(count, size[0]);
    JCusparse.cusparseCsrSetPointers(
        to, offsets, allocate(4L * count), allocate((long) p.bytes * count));
    JCusparse.cusparseDenseToSparse_convert(handle, from, to, DEFAULT_ALGORITHM, buffer);
    Pointer columns = new Pointer();
    Pointer values = new Pointer();
    int[] type = new int[1];
    JCusparse.cusparseCsrGet(
        to,
        size,
        size,
        size,
        new Pointer(),
        columns,
        values,
        new int[1],
        new int[1],
        new int[1],
        type);
    assertEquals(p.dataType, type[0]);
    assertArrayEquals(expected.offsets(), ints(offsets, M + 1));
    assertArrayEquals(expected.columns(), ints(columns, count));
    assertHolds(p, expected.values(), values);

    Pointer rows = allocate(4L * count);
    JCusparse.cusparseXcsr2coo(handle, offsets, count, M, rows, CUSPARSE_INDEX_BASE_ZERO);
    int[] expectedRows =
        IntStream.range(0, M)
            .flatMap(
                row ->
                    IntStream.range(expected.offsets()[row], expected.offsets()[row + 1])
                        .map(i -> row))
            .toArray();
    assertArrayEquals(expectedRows, ints(rows, count));

    Csr csc = Csr.of(a.transposed());
    Pointer cscValues = allocate((long) p.bytes * count);
    Pointer cscOffsets = allocate(4 * (N + 1));
    int numeric = cusparseAction.CUSPARSE_ACTION_NUMERIC;
    // Programs for CUDA 11 may ask for the second algorithm.
    int algorithm =
        p.complex
            ? cusparseCsr2CscAlg.CUSPARSE_CSR2CSC_ALG2
            : cusparseCsr2CscAlg.CUSPARSE_CSR2CSC_ALG1;
    JCusparse.cusparseCsr2cscEx2_bufferSize(
        handle,
        M,
        N,
        count,
        values,
        offsets,
        columns,
        cscValues,
        cscOffsets,
        rows,
        p.dataType,
        numeric,
        CUSPARSE_INDEX_BASE_ZERO,
        algorithm,
        size);
    JCusparse.cusparseCsr2cscEx2(
        handle,
        M,
        N,
        count,
        values,
        offsets,
        columns,
        cscValues,
        cscOffsets,
        rows,
        p.dataType,
        numeric,
        CUSPARSE_INDEX_BASE_ZERO,
        algorithm,
        allocate(size[0]));
    assertArrayEquals(csc.offsets(), ints(cscOffsets, N + 1));
    assertArrayEquals(csc.columns(), ints(rows, count));
    assertHolds(p, csc.values(), cscValues);

    Pointer back = upload(p, random(p, M, N));
    cusparseDnMatDescr backDense = dense(p, M, N, back);
    JCusparse.cusparseSparseToDense_bufferSize(
        handle, to.asConst(), backDense, DEFAULT_ALGORITHM, size);
    JCusparse.cusparseSparseToDense(
        handle, to.asConst(), backDense, DEFAULT_ALGORITHM, allocate(size[0]));
    assertHolds(p, a, back);
  }
}
