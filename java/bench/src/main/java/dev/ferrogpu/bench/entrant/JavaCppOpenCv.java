package dev.ferrogpu.bench.entrant;

import java.util.function.IntSupplier;
import org.bytedeco.opencv.opencv_core.Device;

/** JavaCPP's binding of {@code cv::ocl::Device}. */
public final class JavaCppOpenCv {
  private JavaCppOpenCv() {}

  /** Measures the rows; see {@link Meter}. */
  public static void main(String[] args) {
    Device device = Device.getDefault();
    if (device.maxComputeUnits() == 0) {
      throw new IllegalStateException("OpenCV found no device");
    }
    IntSupplier four =
        () ->
            device.maxComputeUnits()
                + device.addressBits()
                + (int) device.maxWorkGroupSize()
                + (int) device.localMemSize();
    new Meter(args).timeTiny("accessor", four.getAsInt(), four);
  }
}
