/** Use a GPU from the JVM: CUDA and OpenCL behind one safe API. */
@SuppressWarnings("module") // The modules that get the internals are compiled after this one.
module dev.ferrogpu {
  requires java.management;
  requires static org.jspecify;
  requires static transitive java.desktop;

  exports dev.ferrogpu;
  exports dev.ferrogpu.array;
  exports dev.ferrogpu.cuda;
  exports dev.ferrogpu.hip;
  exports dev.ferrogpu.opencl;
  exports dev.ferrogpu.internal to
      dev.ferrogpu.jcuda,
      dev.ferrogpu.jupyter;
}
