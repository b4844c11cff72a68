// Every fetch function. A kernel writes the plain fetch, then the one at level 1, then the one
// whose gradient spans four texels of an 8-texel side, which is level 2.
texture<float> linear;
texture<float, cudaTextureType1D> line;
texture<float, cudaTextureType2D> plane;
texture<float, cudaTextureType3D> volume;
texture<float, cudaTextureType1DLayered> lines;
texture<float, cudaTextureType2DLayered> planes;
texture<float, cudaTextureTypeCubemap> cube;
texture<float, cudaTextureTypeCubemapLayered> cubes;
texture<float2, 2> pairs;
texture<uchar4, 2, cudaReadModeNormalizedFloat> colors;

#define KERNEL(name) extern "C" __global__ void name(float *out, float x, float y, float z, int layer)
#define DX2 make_float2(0.5f, 0)
#define DY2 make_float2(0, 0.5f)
#define DX4 make_float4(0.5f, 0, 0, 0)
#define DY4 make_float4(0, 0.5f, 0, 0)
// A face spans two units of direction.
#define CUBE_DX make_float4(1, 0, 0, 0)
#define CUBE_DY make_float4(0, 1, 0, 0)

KERNEL(read_linear) { out[0] = tex1Dfetch(linear, layer); }

KERNEL(read_line) {
  out[0] = tex1D(line, x);
  out[1] = tex1DLod(line, x, 1);
  out[2] = tex1DGrad(line, x, 0.5f, 0.5f);
}

KERNEL(read_plane) {
  out[0] = tex2D(plane, x, y);
  out[1] = tex2DLod(plane, x, y, 1);
  out[2] = tex2DGrad(plane, x, y, DX2, DY2);
}

KERNEL(read_volume) {
  out[0] = tex3D(volume, x, y, z);
  out[1] = tex3DLod(volume, x, y, z, 1);
  out[2] = tex3DGrad(volume, x, y, z, DX4, DY4);
}

KERNEL(read_lines) {
  out[0] = tex1DLayered(lines, x, layer);
  out[1] = tex1DLayeredLod(lines, x, layer, 1);
  out[2] = tex1DLayeredGrad(lines, x, layer, 0.5f, 0.5f);
}

KERNEL(read_planes) {
  out[0] = tex2DLayered(planes, x, y, layer);
  out[1] = tex2DLayeredLod(planes, x, y, layer, 1);
  out[2] = tex2DLayeredGrad(planes, x, y, layer, DX2, DY2);
}

KERNEL(read_cube) {
  out[0] = texCubemap(cube, x, y, z);
  out[1] = texCubemapLod(cube, x, y, z, 1);
  out[2] = texCubemapGrad(cube, x, y, z, CUBE_DX, CUBE_DY);
}

KERNEL(read_cubes) {
  out[0] = texCubemapLayered(cubes, x, y, z, layer);
  out[1] = texCubemapLayeredLod(cubes, x, y, z, layer, 1);
  out[2] = texCubemapLayeredGrad(cubes, x, y, z, layer, CUBE_DX, CUBE_DY);
}

KERNEL(read_pairs) {
  ((float4 *)out)[0] = tex2Dgather(pairs, x, y);
  ((float4 *)out)[1] = tex2Dgather(pairs, x, y, 1);
}

KERNEL(read_colors) { *(float4 *)out = tex2Dgather(colors, x, y, 2); }
