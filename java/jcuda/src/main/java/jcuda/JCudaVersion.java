package jcuda;

import jcuda.driver.JCudaDriver;

/** The JCuda release that this library stands in for. */
public class JCudaVersion {
  private JCudaVersion() {}

  /** Returns that release's number. */
  public static String get() {
    return "12.6.0";
  }

  /** Returns whether {@code cuInit} can be called without an exception. */
  public static boolean isAvailable() {
    try {
      JCudaDriver.cuInit(0);
      return true;
    } catch (LinkageError | CudaException e) {
      return false;
    }
  }
}
