package dev.ferrogpu.bench.entrant;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Source;
import dev.ferrogpu.internal.NativeLibrary;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.JCudaDriver;

/** A program's first moments. The harness runs it twice: with empty caches, then with full ones. */
public final class FirstResult {
  private FirstResult() {}

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    Meter meter = new Meter(args);
    String text = meter.kernels("cu");

    long start = System.nanoTime();
    NativeLibrary.load();
    long loaded = System.nanoTime();
    startDriver();
    long started = System.nanoTime();
    try (Gpu gpu = Gpu.open()) {
      long opened = System.nanoTime();
      Kernel kernel = gpu.compile(Source.cuda(text)).kernel("args4");
      long compiled = System.nanoTime();
      FloatMemory y = gpu.upload(new float[1]);
      kernel.launch(Grid.of(1L), 1, 2f, y, y);
      boolean right = y.download()[0] == Launches.OF_4;
      long done = System.nanoTime();

      meter.report("compile.cold", (double) (compiled - opened));
      meter.report("compile.cached", (double) (compiled - opened));
      meter.report("start.total", (double) (done - start));
      meter.report("start.own", (double) (done - start - (started - loaded)));
      meter.rows().forEach(row -> meter.verify(row, right));
    }
  }

  /** What any CUDA program waits for, done apart so that it can be timed apart. */
  private static void startDriver() {
    CUdevice device = new CUdevice();
    JCudaDriver.cuInit(0);
    JCudaDriver.cuDeviceGet(device, 0);
    JCudaDriver.cuDevicePrimaryCtxRetain(new CUcontext(), device);
  }
}
