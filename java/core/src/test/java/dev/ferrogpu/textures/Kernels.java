package dev.ferrogpu.textures;

import dev.ferrogpu.ChannelType;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;

/** Kernels that sample at each {@link Point}, and write four floats for it. */
final class Kernels {
  /** Has {@code sample1}, {@code sample2} and {@code sample3}, by the number of axes. */
  static final Source PORTABLE =
      Source.portable(
          """
          #define SAMPLE(read) {                            \\
            int i = GLOBAL_ID(0);                           \\
            if (i >= count) return;                         \\
            GLOBAL const float *p = points + 7 * i;         \\
            float4 v = read;                                \\
            out += 4 * i;                                   \\
            out[0] = v.x, out[1] = v.y, out[2] = v.z, out[3] = v.w; \\
          }
          KERNEL void sample1(int count, GLOBAL const float *points, GLOBAL float *out, IMAGE1D(t))
            SAMPLE(READ_IMAGE1D(t, p[0]))
          KERNEL void sample2(int count, GLOBAL const float *points, GLOBAL float *out, IMAGE2D(t))
            SAMPLE(READ_IMAGE2D(t, p[0], p[1]))
          KERNEL void sample3(int count, GLOBAL const float *points, GLOBAL float *out, IMAGE3D(t))
            SAMPLE(READ_IMAGE3D(t, p[0], p[1], p[2]))
          """);

  private static final String CUDA =
      """
      texture<%1$s, cudaTextureType%2$s, cudaReadMode%3$s> image;

      #define SAMPLE(read) {                                       \\
        int i = blockIdx.x * blockDim.x + threadIdx.x;             \\
        if (i >= count) return;                                    \\
        const float *p = points + 7 * i;                           \\
        %4$s v = read;                                             \\
        for (int c = 0; c < %6$d; c++) out[4 * i + c] = ((%5$s *)&v)[c]; \\
      }
      __global__ void byReference(int count, const float *points, float *out)
        SAMPLE(%7$s(image, %8$s))
      __global__ void byObject(int count, const float *points, float *out, cudaTextureObject_t t)
        SAMPLE(%7$s<%4$s>(t, %8$s))
      """;

  private Kernels() {}

  /** Has {@code byObject}, and {@code byReference}, which samples the reference {@code image}. */
  static Source cuda(ImageShape shape, Fetch fetch) {
    String dimension =
        switch (shape.kind()) {
          case IMAGE_1D -> "1D";
          case IMAGE_2D -> "2D";
          case IMAGE_3D -> "3D";
          case LAYERED_1D -> "1DLayered";
          case LAYERED_2D -> "2DLayered";
          case CUBEMAP -> "Cubemap";
          case LAYERED_CUBEMAP -> "CubemapLayered";
        };
    String place =
        dimension.startsWith("1D")
            ? "p[0]"
            : dimension.startsWith("2D") ? "p[0], p[1]" : "p[0], p[1], p[2]";
    place += dimension.endsWith("Layered") ? ", (int)p[3]" : "";
    String[] call =
        switch (fetch) {
          case PLAIN -> new String[] {"", place};
          case LEVEL -> new String[] {"Lod", place + ", p[4]"};
          case GRADIENT ->
              new String[] {"Grad", place + ", make_float2(p[5], 0), make_float2(0, p[6])"};
          case INDEX -> new String[] {"fetch", "(int)p[0]"};
        };
    TexelFormat format = shape.format();
    boolean normalized = format.type().name().contains("NORM");
    ChannelType read = normalized ? ChannelType.FLOAT32 : format.type();
    return Source.cuda(
        CUDA.formatted(
            typeName(format.type(), format.channels()),
            dimension,
            normalized ? "NormalizedFloat" : "ElementType",
            typeName(read, format.channels()),
            typeName(read, 1),
            format.channels(),
            "tex" + dimension + call[0],
            call[1]));
  }

  private static String typeName(ChannelType type, int channels) {
    String scalar =
        switch (type) {
          case UNORM8, UINT8 -> "unsigned char";
          case SNORM8, INT8 -> "signed char";
          case UNORM16, UINT16 -> "unsigned short";
          case SNORM16, INT16 -> "short";
          case UINT32 -> "unsigned int";
          case INT32 -> "int";
          case FLOAT16, FLOAT32 -> "float";
        };
    return channels == 1
        ? scalar
        : scalar.replace("unsigned ", "u").replace("signed ", "") + channels;
  }
}
