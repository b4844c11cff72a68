// Every surface function. A kernel adds 1000 to the texel at x = 1, y = 2, in slice or layer 3, and
// copies its old value to x = 0.
surface<void> line;
surface<void, 2> plane;
surface<void, cudaSurfaceType3D> volume;
surface<void, cudaSurfaceType1DLayered> lines;
surface<void, cudaSurfaceType2DLayered> planes;
surface<void, cudaSurfaceTypeCubemap> cube;
surface<void, cudaSurfaceTypeCubemapLayered> cubes;

#define UPDATE(name, SHAPE, ...)                                                 \
  extern "C" __global__ void update_##name() {                                   \
    float old;                                                                   \
    surf##SHAPE##read(&old, name, 4, __VA_ARGS__);                               \
    surf##SHAPE##write(old, name, 0, __VA_ARGS__);                               \
    surf##SHAPE##write(surf##SHAPE##read<float>(name, 4, __VA_ARGS__) + 1000, name, 4, __VA_ARGS__); \
  }

UPDATE(line, 1D, cudaBoundaryModeTrap)
UPDATE(plane, 2D, 2)
UPDATE(volume, 3D, 2, 3)
UPDATE(lines, 1DLayered, 3)
UPDATE(planes, 2DLayered, 2, 3)
UPDATE(cube, Cubemap, 2, 3)
UPDATE(cubes, CubemapLayered, 2, 3)

// Copies the first texel to the second, as a type of the texel's size.
surface<void, 2> sized;
template <class T> __device__ void copy(surface<void, 2> s) { surf2Dwrite(surf2Dread<T>(s, 0, 0), s, sizeof(T), 0); }
extern "C" __global__ void copy1() { copy<char>(sized); }
extern "C" __global__ void copy2() { copy<uchar2>(sized); }
extern "C" __global__ void copy4() { copy<uchar4>(sized); }
extern "C" __global__ void copy8() { copy<double>(sized); }
extern "C" __global__ void copy16() { copy<float4>(sized); }

extern "C" __global__ void read_outside(float *out) {
  out[0] = surf2Dread<float>(plane, 4000, 0, cudaBoundaryModeClamp);
  out[1] = surf2Dread<float>(plane, 4000, 0, cudaBoundaryModeZero);
}
