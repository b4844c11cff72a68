module app {
  requires dev.ferrogpu;
  requires dev.ferrogpu.jcuda;
}
