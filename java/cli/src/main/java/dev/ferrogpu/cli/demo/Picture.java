package dev.ferrogpu.cli.demo;

/**
 * Rows of 16-bit red, green, blue and alpha. The colours are multiplied by alpha, so that filtering
 * takes nothing from a transparent pixel.
 */
final class Picture {
  static final int CHANNELS = 4;
  static final int FULL = 0xffff;

  final int width;
  final int height;
  final short[] samples;

  /** A transparent picture. */
  Picture(int width, int height) {
    this.width = width;
    this.height = height;
    samples = new short[width * height * CHANNELS];
  }

  /** One channel as it is stored, or 0 outside the picture. */
  int sample(int x, int y, int channel) {
    boolean inside = x >= 0 && x < width && y >= 0 && y < height;
    return inside ? samples[(y * width + x) * CHANNELS + channel] & FULL : 0;
  }

  /** Sets a pixel from a plain colour and its alpha, each from 0 to 1. */
  void set(int x, int y, double red, double green, double blue, double alpha) {
    int at = (y * width + x) * CHANNELS;
    samples[at] = (short) Math.round(red * alpha * FULL);
    samples[at + 1] = (short) Math.round(green * alpha * FULL);
    samples[at + 2] = (short) Math.round(blue * alpha * FULL);
    samples[at + 3] = (short) Math.round(alpha * FULL);
  }

  /** One channel of the plain colour, or alpha, from 0 to 1. */
  double plain(int x, int y, int channel) {
    int whole = channel == 3 ? FULL : sample(x, y, 3);
    return whole == 0 ? 0 : Math.min(1, (double) sample(x, y, channel) / whole);
  }
}
