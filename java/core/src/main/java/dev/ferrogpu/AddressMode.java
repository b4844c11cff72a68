package dev.ferrogpu;

/** What a kernel reads outside an image. */
public enum AddressMode {
  /** The image again. Needs normalized coordinates. */
  WRAP(0),
  /** The nearest texel on the edge. */
  CLAMP(1),
  /** The image again, every other copy reversed. Needs normalized coordinates. */
  MIRROR(2),
  /** The border color. */
  BORDER(3);

  final int code;

  AddressMode(int code) {
    this.code = code;
  }
}
