package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.BlasCalls.FLOATS;
import static dev.ferrogpu.bench.entrant.BlasCalls.SIDE;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;

import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;

/** cuBLAS through JCuda's API, with each scalar in a new array, as programs write it. */
public final class JCublasApi {
  private static final int ROWS = 4096;

  private JCublasApi() {}

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    Meter meter = new Meter(args);
    JCuda.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    Pointer x = new Pointer();
    Pointer y = new Pointer();
    JCuda.cudaMalloc(x, (long) FLOATS * Sizeof.FLOAT);
    JCuda.cudaMalloc(y, Copies.SHAPED_BYTES);
    cublasHandle handle = new cublasHandle();
    JCublas2.cublasCreate(handle);
    JCublas2.cublasSetVector(FLOATS, Sizeof.FLOAT, Pointer.to(BlasCalls.filled(1)), 1, x, 1);
    new BlasCalls(
            n -> JCublas2.cublasSaxpy(handle, n, scalar(1), x, 1, y, 1),
            () ->
                JCublas2.cublasSgemm(
                    handle,
                    CUBLAS_OP_N,
                    CUBLAS_OP_N,
                    SIDE,
                    SIDE,
                    SIDE,
                    scalar(1),
                    x,
                    SIDE,
                    x,
                    SIDE,
                    scalar(0),
                    y,
                    SIDE),
            () -> {
              float[] values = new float[FLOATS];
              JCublas2.cublasGetVector(FLOATS, Sizeof.FLOAT, y, 1, Pointer.to(values), 1);
              return values;
            })
        .time(meter, JCuda::cudaDeviceSynchronize);
    new Copies(meter, JCuda::cudaDeviceSynchronize)
        .flat(
            "blas.",
            (from, to, floats) ->
                new Copies.Route(
                    () ->
                        JCublas2.cublasSetMatrix(
                            ROWS, floats / ROWS, Sizeof.FLOAT, Pointer.to(from), ROWS, y, ROWS),
                    () ->
                        JCublas2.cublasGetMatrix(
                            ROWS, floats / ROWS, Sizeof.FLOAT, y, ROWS, Pointer.to(to), ROWS)));
  }

  private static Pointer scalar(float value) {
    return Pointer.to(new float[] {value});
  }
}
