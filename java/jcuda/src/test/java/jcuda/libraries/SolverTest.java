package jcuda.libraries;

import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcusolver.cusolverEigMode.CUSOLVER_EIG_MODE_VECTOR;
import static jcuda.libraries.Precision.D;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.jcusolver.JCusolver;
import jcuda.jcusolver.JCusolverDn;
import jcuda.jcusolver.JCusolverSp;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusolver.cusolverDnParams;
import jcuda.jcusolver.cusolverSpHandle;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseMatDescr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SolverTest extends OnLibrary {
  private static final int M = 11;
  private static final int N = 8;

  private final cusolverDnHandle handle = new cusolverDnHandle();
  private final int[] workSize = new int[1];
  private Pointer info = new Pointer();

  @Override
  void start() {
    JCusolver.setExceptionsEnabled(true);
    made(handle, JCusolverDn::cusolverDnCreate, JCusolverDn::cusolverDnDestroy);
    info = upload(Pointer.to(new int[1]));
  }

  private void solver(String name, Object... arguments) {
    call(
        JCusolverDn.class,
        "cusolverDn" + name,
        Stream.concat(Stream.of(handle), Stream.of(arguments)).toArray());
    assertEquals(0, ints(info, 1)[0], name);
  }

  private Pointer work(Precision p) {
    return allocate((long) workSize[0] * p.bytes);
  }

  private Matrix positiveDefinite(Precision p) {
    Matrix a = random(p, N, N);
    return a.plus(a.adjoint()).dominant().dominant();
  }

  @ParameterizedTest
  @EnumSource
  void lu(Precision p) {
    Matrix a = random(p, N, N).dominant();
    Matrix x = random(p, N, 2);
    Pointer da = upload(p, a);
    Pointer solved = upload(p, a.times(x));
    Pointer pivots = allocate(4 * N);
    solver(p + "getrf_bufferSize", N, N, da, N, workSize);
    solver(p + "getrf", N, N, da, N, work(p), pivots, info);
    solver(p + "getrs", CUBLAS_OP_N, N, 2, da, N, pivots, solved, N, info);
    assertHolds(p, x, solved);
  }

  @ParameterizedTest
  @EnumSource
  void qr(Precision p) {
    Matrix a = random(p, M, N);
    Pointer da = upload(p, a);
    Pointer tau = allocate((long) N * p.bytes);
    solver(p + "geqrf_bufferSize", M, N, da, M, workSize);
    solver(p + "geqrf", M, N, da, M, tau, work(p), workSize[0], info);
    Matrix r = download(p, da, M, N).transposed().lower().columns(0, N).transposed();
    String makeQ = p + (p.complex ? "ungqr" : "orgqr");
    solver(makeQ + "_bufferSize", M, N, N, da, M, tau, workSize);
    solver(makeQ, M, N, N, da, M, tau, work(p), workSize[0], info);
    Matrix q = download(p, da, M, N);
    p.assertClose(a, q.times(r));
    p.assertClose(Matrix.identity(N), q.adjoint().times(q));
  }

  @ParameterizedTest
  @EnumSource
  void cholesky(Precision p) {
    Matrix a = positiveDefinite(p);
    Pointer da = upload(p, a);
    solver(p + "potrf_bufferSize", CUBLAS_FILL_MODE_LOWER, N, da, N, workSize);
    solver(p + "potrf", CUBLAS_FILL_MODE_LOWER, N, da, N, work(p), workSize[0], info);
    Matrix l = download(p, da, N, N).lower();
    p.assertClose(a, l.times(l.adjoint()));
  }

  @ParameterizedTest
  @EnumSource
  void svd(Precision p) {
    Matrix a = random(p, M, N);
    Pointer s = allocate(8 * N);
    Pointer u = allocate((long) M * N * p.bytes);
    Pointer vt = allocate((long) N * N * p.bytes);
    solver(p + "gesvd_bufferSize", M, N, workSize);
    solver(
        p + "gesvd",
        'S',
        'S',
        M,
        N,
        upload(p, a),
        M,
        s,
        u,
        M,
        vt,
        N,
        work(p),
        workSize[0],
        Pointer.to(new double[5 * N]),
        info);
    Matrix values = download(p.real(), s, N, 1).diagonal();
    Matrix left = download(p, u, M, N);
    p.assertClose(a, left.times(values).times(download(p, vt, N, N)));
    p.assertClose(Matrix.identity(N), left.adjoint().times(left));
  }

  @ParameterizedTest
  @EnumSource
  void eigenvalues(Precision p) {
    Matrix a = positiveDefinite(p);
    Pointer da = upload(p, a);
    Pointer w = allocate(8 * N);
    String name = p + (p.complex ? "heevd" : "syevd");
    solver(
        name + "_bufferSize",
        CUSOLVER_EIG_MODE_VECTOR,
        CUBLAS_FILL_MODE_LOWER,
        N,
        da,
        N,
        w,
        workSize);
    solver(
        name,
        CUSOLVER_EIG_MODE_VECTOR,
        CUBLAS_FILL_MODE_LOWER,
        N,
        da,
        N,
        w,
        work(p),
        workSize[0],
        info);
    Matrix vectors = download(p, da, N, N);
    p.assertClose(
        a, vectors.times(download(p.real(), w, N, 1).diagonal()).times(vectors.adjoint()));
  }

  /** C wants these pivots in device memory, though JCuda's signatures have an array. */
  @Test
  void pivotsInAJavaArrayPassThroughTheDevice() {
    Matrix a = random(D, N, N);
    Matrix x = random(D, N, 1);
    Pointer da = upload(D, a);
    Pointer solved = upload(D, a.times(x));
    cusolverDnParams params =
        made(
            new cusolverDnParams(),
            JCusolverDn::cusolverDnCreateParams,
            JCusolverDn::cusolverDnDestroyParams);
    long[] pivots = new long[N];
    long[] onDevice = new long[1];
    long[] onHost = new long[1];
    int type = D.dataType;
    JCusolverDn.cusolverDnXgetrf_bufferSize(
        handle, params, N, N, type, da, N, type, onDevice, onHost);
    JCusolverDn.cusolverDnXgetrf(
        handle,
        params,
        N,
        N,
        type,
        da,
        N,
        pivots,
        type,
        allocate(onDevice[0]),
        onDevice[0],
        Pointer.to(ByteBuffer.allocateDirect((int) onHost[0] + 1)),
        onHost[0],
        info);
    assertEquals(N, pivots[N - 1]);
    JCusolverDn.cusolverDnXgetrs(
        handle, params, CUBLAS_OP_N, N, 1, type, da, N, pivots, type, solved, N, info);
    assertHolds(D, x, solved);
  }

  @ParameterizedTest
  @EnumSource
  void sparseSystemsOnTheDeviceAndInJavaArrays(Precision p) {
    Matrix dense = positiveDefinite(p).where((row, column) -> Math.abs(row - column) < 3);
    Csr a = Csr.of(dense);
    Matrix x = random(p, N, 1);
    cusolverSpHandle sp =
        made(new cusolverSpHandle(), JCusolverSp::cusolverSpCreate, JCusolverSp::cusolverSpDestroy);
    cusparseMatDescr general =
        made(
            new cusparseMatDescr(),
            JCusparse::cusparseCreateMatDescr,
            JCusparse::cusparseDestroyMatDescr);
    Object tolerance = p.real().byValue(Matrix.scalar(1e-6, 0));
    for (String name : List.of("qr", "chol", "luHost", "qrHost", "cholHost")) {
      Pointer[] in =
          Stream.of(
                  p.inArray(a.values()),
                  Pointer.to(a.offsets()),
                  Pointer.to(a.columns()),
                  p.inArray(dense.times(x)),
                  p.inArray(new Matrix(N, 1)))
              .map(it -> name.endsWith("Host") ? it : upload(it))
              .toArray(Pointer[]::new);
      int[] singularity = {7};
      call(
          JCusolverSp.class,
          "cusolverSp" + p + "csrlsv" + name,
          sp,
          N,
          a.count(),
          general,
          in[0],
          in[1],
          in[2],
          in[3],
          tolerance,
          0,
          in[4],
          singularity);
      assertEquals(-1, singularity[0], name);
      assertHolds(p, x, in[4]);
    }
    assertThrows(
        IllegalArgumentException.class,
        () ->
            JCusolverSp.cusolverSpXcsrsymrcmHost(
                sp,
                N,
                a.count(),
                general,
                Pointer.to(new int[N]),
                Pointer.to(a.columns()),
                Pointer.to(new int[N])));
  }
}
