package dev.ferrogpu.cli.demo;

/**
 * A rotation and rescaling, from the result's side: its point (x, y) shows the input at ({@code
 * cos} x - {@code sin} y + {@code left}, {@code sin} x + {@code cos} y + {@code top}).
 *
 * @param width of the result, in pixels
 * @param height of the result, in pixels
 */
record Warp(int width, int height, float cos, float sin, float left, float top) {
  /** Turns {@code input} anticlockwise, into a result just large enough for all of it. */
  static Warp of(Picture input, double degrees, double scale) {
    double cos = Math.cos(Math.toRadians(degrees));
    double sin = Math.sin(Math.toRadians(degrees));
    double width = Math.ceil(scale * (Math.abs(cos) * input.width + Math.abs(sin) * input.height));
    double height = Math.ceil(scale * (Math.abs(sin) * input.width + Math.abs(cos) * input.height));
    return new Warp(
        (int) width,
        (int) height,
        (float) (cos / scale),
        (float) (sin / scale),
        (float) ((input.width - (cos * width - sin * height) / scale) / 2),
        (float) ((input.height - (sin * width + cos * height) / scale) / 2));
  }

  /** How far {@code result} strays from bilinear sampling on the CPU at worst, from 0 to 1. */
  double worstDifference(Picture input, Picture result) {
    double worst = 0;
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        // The centre of a pixel lies half way through it.
        double u = cos * (x + 0.5) - sin * (y + 0.5) + left - 0.5;
        double v = sin * (x + 0.5) + cos * (y + 0.5) + top - 0.5;
        int i = (int) Math.floor(u);
        int j = (int) Math.floor(v);
        for (int c = 0; c < Picture.CHANNELS; c++) {
          double above = mix(input.sample(i, j, c), input.sample(i + 1, j, c), u - i);
          double below = mix(input.sample(i, j + 1, c), input.sample(i + 1, j + 1, c), u - i);
          worst = Math.max(worst, Math.abs(mix(above, below, v - j) - result.sample(x, y, c)));
        }
      }
    }
    return worst / Picture.FULL;
  }

  private static double mix(double from, double to, double share) {
    return from + (to - from) * share;
  }
}
