package dev.ferrogpu;

/** What a kernel reads between the centres of texels, or between mipmap levels. */
public enum Filter {
  /** The nearest one. */
  NEAREST(0),
  /** A blend of the neighbours. NVIDIA's hardware weighs them in steps of 1/256. */
  LINEAR(1);

  final int code;

  Filter(int code) {
    this.code = code;
  }
}
