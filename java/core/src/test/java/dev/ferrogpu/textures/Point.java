package dev.ferrogpu.textures;

import dev.ferrogpu.ImageShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Where one fetch samples.
 *
 * @param level for a fetch at a given mipmap level
 * @param dx for a fetch with gradients, the step along x from one pixel to the next
 * @param dy the step along y from one row to the next
 */
record Point(float x, float y, float z, int layer, float level, float dx, float dy) {
  static final int FLOATS = 7;

  static Point at(double x, double y, double z) {
    return new Point((float) x, (float) y, (float) z, 0, 0, 0, 0);
  }

  /** Points within an image and up to {@code reach} images beyond it, none on a texel's edge. */
  static List<Point> around(ImageShape shape, int reach, boolean normalized) {
    Random random = new Random(7);
    int[] size = {shape.width(), shape.height(), shape.depth()};
    List<Point> points = new ArrayList<>();
    for (int i = 0; i < 256; i++) {
      double[] at = new double[3];
      for (int axis = 0; axis < 3; axis++) {
        // Half stay inside, or a border would be nearly all that three axes meet.
        int beyond = random.nextBoolean() ? reach * size[axis] : 0;
        at[axis] = random.nextInt(4 * (size[axis] + 2 * beyond)) / 4.0 + 0.125 - beyond;
        at[axis] /= normalized ? size[axis] : 1;
      }
      points.add(at(at[0], at[1], at[2]).inLayer(random.nextInt(shape.depth())));
    }
    return points;
  }

  Point inLayer(int index) {
    return new Point(x, y, z, index, level, dx, dy);
  }

  Point atLevel(double index) {
    return new Point(x, y, z, layer, (float) index, dx, dy);
  }

  Point withSteps(double alongX, double alongY) {
    return new Point(x, y, z, layer, level, (float) alongX, (float) alongY);
  }

  static float[] flatten(List<Point> points) {
    float[] flat = new float[points.size() * FLOATS];
    for (int i = 0; i < points.size(); i++) {
      Point p = points.get(i);
      float[] one = {p.x, p.y, p.z, (float) p.layer, p.level, p.dx, p.dy};
      System.arraycopy(one, 0, flat, i * FLOATS, FLOATS);
    }
    return flat;
  }
}
