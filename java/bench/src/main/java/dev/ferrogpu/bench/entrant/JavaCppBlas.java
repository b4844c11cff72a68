package dev.ferrogpu.bench.entrant;

import static dev.ferrogpu.bench.entrant.BlasCalls.FLOATS;
import static dev.ferrogpu.bench.entrant.BlasCalls.SIDE;
import static dev.ferrogpu.bench.entrant.JavaCppCuda.check;
import static org.bytedeco.cuda.global.cublas.CUBLAS_OP_N;

import org.bytedeco.cuda.cublas.cublasContext;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.FloatPointer;

/** cuBLAS through JavaCPP, with scalars in native memory that is kept. */
public final class JavaCppBlas {
  private JavaCppBlas() {}

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    Meter meter = new Meter(args);
    FloatPointer x = new FloatPointer();
    FloatPointer y = new FloatPointer();
    FloatPointer one = new FloatPointer(1).put(1f);
    FloatPointer zero = new FloatPointer(1).put(0f);
    FloatPointer host = new FloatPointer(BlasCalls.filled(1));
    cublasContext handle = new cublasContext();
    check(cudart.cudaMalloc(x, (long) FLOATS * Float.BYTES));
    check(cudart.cudaMalloc(y, (long) FLOATS * Float.BYTES));
    check(cublas.cublasCreate_v2(handle));
    check(cublas.cublasSetVector(FLOATS, Float.BYTES, host, 1, x, 1));
    new BlasCalls(
            n -> check(cublas.cublasSaxpy_v2(handle, n, one, x, 1, y, 1)),
            () ->
                check(
                    cublas.cublasSgemm_v2(
                        handle,
                        CUBLAS_OP_N,
                        CUBLAS_OP_N,
                        SIDE,
                        SIDE,
                        SIDE,
                        one,
                        x,
                        SIDE,
                        x,
                        SIDE,
                        zero,
                        y,
                        SIDE)),
            () -> {
              float[] values = new float[FLOATS];
              check(cublas.cublasGetVector(FLOATS, Float.BYTES, y, 1, host, 1));
              host.get(values);
              return values;
            })
        .time(meter, () -> check(cudart.cudaDeviceSynchronize()));
  }
}
