package jcuda.driver;

/** A kernel's need of dynamic shared memory, where that depends on the size of its blocks. */
public interface CUoccupancyB2DSize {
  /** Returns the bytes for a block of {@code blockSize} threads. */
  long call(int blockSize);
}
