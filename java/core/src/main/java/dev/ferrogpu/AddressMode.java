package dev.ferrogpu;

import dev.ferrogpu.internal.Wire;
import java.util.Arrays;

/** What a kernel reads outside an image. */
public enum AddressMode {
  /** The image again. Needs normalized coordinates. */
  WRAP(Wire.AddressMode.WRAP),
  /** The nearest texel on the edge. */
  CLAMP(Wire.AddressMode.CLAMP),
  /** The image again, every other copy reversed. Needs normalized coordinates. */
  MIRROR(Wire.AddressMode.MIRROR),
  /** The border color. */
  BORDER(Wire.AddressMode.BORDER);

  final int code;

  AddressMode(int code) {
    this.code = code;
  }

  static AddressMode of(long code) {
    return Arrays.stream(values()).filter(it -> it.code == code).findFirst().orElseThrow();
  }
}
