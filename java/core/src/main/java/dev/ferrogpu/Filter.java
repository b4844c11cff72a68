package dev.ferrogpu;

import dev.ferrogpu.internal.Wire;
import java.util.Arrays;

/** What a kernel reads between the centres of texels, or between mipmap levels. */
public enum Filter {
  /** The nearest one. */
  NEAREST(Wire.Filter.NEAREST),
  /** A blend of the neighbours. NVIDIA's hardware weighs them in steps of 1/256. */
  LINEAR(Wire.Filter.LINEAR);

  final int code;

  Filter(int code) {
    this.code = code;
  }

  static Filter of(long code) {
    return Arrays.stream(values()).filter(it -> it.code == code).findFirst().orElseThrow();
  }
}
