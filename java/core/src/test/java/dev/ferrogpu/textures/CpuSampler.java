package dev.ferrogpu.textures;

import dev.ferrogpu.Filter;
import dev.ferrogpu.Sampler;

/** What texture hardware should give, by the formulas of the CUDA, OpenCL and OpenGL manuals. */
record CpuSampler(Texels texels, Sampler sampler) {
  double sample(Fetch fetch, Point point, int channel) {
    if (fetch == Fetch.INDEX) {
      int index = (int) point.x();
      boolean inside = index >= 0 && index < texels.shape.width();
      return inside ? texels.value(0, new int[] {index, 0, 0}, channel) : 0;
    }
    double level = fetch == Fetch.GRADIENT ? levelOfSteps(point) : point.level();
    level = Math.max(sampler.minLevel(), Math.min(sampler.maxLevel(), level + sampler.levelBias()));
    level = Math.min(level, texels.shape.levels() - 1);
    if (sampler.mipmapFilter() == Filter.NEAREST) {
      return inLevel((int) Math.round(level), point, channel);
    }
    double finer = inLevel((int) level, point, channel);
    return finer + (inLevel((int) Math.ceil(level), point, channel) - finer) * (level % 1);
  }

  /** Several samples along the longer step let each come from a finer level. */
  private double levelOfSteps(Point point) {
    double alongX = point.dx() * texels.shape.width();
    double alongY = point.dy() * texels.shape.height();
    double longer = Math.max(alongX, alongY);
    double samples = Math.min(sampler.maxAnisotropy(), longer / Math.min(alongX, alongY));
    return Math.log(longer / samples) / Math.log(2);
  }

  private double inLevel(int level, Point point, int channel) {
    return switch (texels.shape.kind()) {
      case CUBEMAP -> onCube(level, point, 0, channel);
      case LAYERED_CUBEMAP -> onCube(level, point, point.layer(), channel);
      default -> {
        double[] at = {point.x(), point.y(), point.z()};
        for (int axis = 0; axis < 3 && sampler.normalizedCoordinates(); axis++) {
          at[axis] *= texels.size(level, axis);
        }
        yield filtered(level, at, new int[] {0, 0, point.layer()}, 0, channel);
      }
    };
  }

  private double onCube(int level, Point point, int cube, int channel) {
    double x = point.x();
    double y = point.y();
    double z = point.z();
    // For each face: the distance towards it, then along its rows, then down its columns.
    double[][] faces = {{x, -z, -y}, {-x, z, -y}, {y, x, z}, {-y, x, -z}, {z, x, -y}, {-z, -x, -y}};
    int face = 0;
    for (int other = 1; other < 6; other++) {
      face = faces[other][0] > faces[face][0] ? other : face;
    }
    double half = texels.size(level, 0) / 2.0;
    double[] on = faces[face];
    double[] at = {(on[1] / on[0] + 1) * half, (on[2] / on[0] + 1) * half};
    return filtered(level, at, new int[] {0, 0, 6 * cube + face}, 0, channel);
  }

  /** Filters along {@code axis} and those after it; {@code texel} holds the earlier ones. */
  private double filtered(int level, double[] at, int[] texel, int axis, int channel) {
    if (axis == texels.axes()) {
      return addressed(level, texel.clone(), channel);
    }
    boolean linear = sampler.filter() == Filter.LINEAR;
    double position = linear ? at[axis] - 0.5 : Math.floor(at[axis]);
    texel[axis] = (int) Math.floor(position);
    double share = position - texel[axis];
    double first = filtered(level, at, texel, axis + 1, channel);
    texel[axis]++;
    return first + (filtered(level, at, texel, axis + 1, channel) - first) * share;
  }

  private double addressed(int level, int[] texel, int channel) {
    for (int axis = 0; axis < texels.axes(); axis++) {
      int size = texels.size(level, axis);
      int inPair = Math.floorMod(texel[axis], 2 * size);
      texel[axis] =
          switch (sampler.address(axis)) {
            case CLAMP -> Math.max(0, Math.min(size - 1, texel[axis]));
            case WRAP -> inPair % size;
            case MIRROR -> Math.min(inPair, 2 * size - 1 - inPair);
            case BORDER -> texel[axis];
          };
      if (texel[axis] < 0 || texel[axis] >= size) {
        return sampler.borderColor()[channel];
      }
    }
    double value = texels.value(level, texel, channel);
    boolean alpha = channel > 0 && channel == texels.shape.format().channels() - 1;
    if (!sampler.srgb() || alpha) {
      return value;
    }
    return value <= 0.04045 ? value / 12.92 : Math.pow((value + 0.055) / 1.055, 2.4);
  }
}
