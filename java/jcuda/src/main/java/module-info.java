/** A drop-in for JCuda, over ferrogpu's native library. */
module dev.ferrogpu.jcuda {
  requires transitive dev.ferrogpu;
  requires static org.jspecify;

  exports dev.ferrogpu.jcuda;
  exports jcuda;
  exports jcuda.driver;
  exports jcuda.nvrtc;
  exports jcuda.runtime;
}
