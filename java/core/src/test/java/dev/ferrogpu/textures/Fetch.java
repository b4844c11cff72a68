package dev.ferrogpu.textures;

/** How a kernel asks for a sample. */
enum Fetch {
  /** By coordinates. */
  PLAIN,
  /** By coordinates and a mipmap level. */
  LEVEL,
  /** By coordinates and gradients. */
  GRADIENT,
  /** By an index into linear memory. */
  INDEX
}
