/** A drop-in for JCuda, over ferrogpu's native library. */
module dev.ferrogpu.jcuda {
  requires transitive dev.ferrogpu;
  requires static org.jspecify;

  exports dev.ferrogpu.jcuda;
  exports jcuda;
  exports jcuda.driver;
  exports jcuda.jcublas;
  exports jcuda.jcudnn;
  exports jcuda.jcufft;
  exports jcuda.jcurand;
  exports jcuda.jcusolver;
  exports jcuda.jcusparse;
  exports jcuda.nvrtc;
  exports jcuda.runtime;
}
